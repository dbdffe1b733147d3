// One answer on any number of ranks, with any pauses.
#include <map>

#include "quadriga/core/comm/traffic.hpp"
#include "quadriga/core/optimize/built_in.hpp"
#include "quadriga/core/optimize/formula.hpp"
#include "quadriga/core/optimize/lennard_jones.hpp"
#include "tests/optimize/support.hpp"

namespace quadriga::optimize {
namespace {

/// Holds whole arrays on each rank of a group.
class KeptState final : public StateWriter, public StateReader {
 public:
  void clear(Communicator const& writers) {
    writers_ = &writers;
    arrays_.clear();
  }

  /// Gives all ranks the first one's arrays.
  void spread() {
    auto next = arrays_.begin();
    for (Index count = comm().all_gather(std::ssize(arrays_))[0]; count > 0; --count) {
      std::string name = comm().rank() == 0 ? (next++)->first : "";
      comm().broadcast(name, 0);
      arrays_[name].resize(comm().all_gather(arrays_[name].size())[0]);
      comm().broadcast(std::span(arrays_[name]), 0);
    }
  }

  void write(std::string const& name, Index total, Index first, std::span<double const> part) override {
    write(name, total, first, std::span(reinterpret_cast<Index const*>(part.data()), part.size()));
  }
  void write(std::string const& name, Index total, Index first, std::span<Index const> part) override {
    std::vector<Index>& whole = arrays_[name] = std::vector<Index>(total + 1);
    std::memcpy(&whole[first], part.empty() ? &total : part.data(), part.size_bytes());
    whole.back() = std::ssize(part);
    writers_->all_reduce(std::span(whole), Reduce::sum);
    EXPECT_EQ(whole.back(), total) << name;
  }
  void read(std::string const& name, Index first, std::span<double> part) override { take(name, first, part); }
  void read(std::string const& name, Index first, std::span<Index> part) override { take(name, first, part); }

 private:
  template <class T>
  void take(std::string const& name, Index first, std::span<T> part) {
    if (!part.empty()) std::memcpy(part.data(), &arrays_.at(name).at(first), part.size_bytes());
  }

  Communicator const* writers_ = nullptr;
  std::map<std::string, std::vector<Index>> arrays_;
};

/// Runs in parts that are by turns on all ranks and on the first alone, each in a new optimiser.
template <class T>
Found minimise_in_parts(Objective<T> const& objective, Bounds const& bounds, OptimizeOptions const& options,
                        Objective<T> const* violation) {
  KeptState state;
  for (int part = 0;; ++part) {
    bool const shared = part % 2 == 0;
    if (shared || comm().rank() == 0) {
      Optimizer<T> optimizer(shared ? context() : alone(), objective, bounds, options, violation);
      if (part > 0) optimizer.restore(state);
      int steps = 0;
      if (optimizer.advance([&] { return ++steps > part * part; }) && shared) return Found(optimizer.result());
      state.clear(shared ? comm() : alone().comm());
      optimizer.save(state);
    }
    if (!shared) state.spread();
  }
}

template <class T>
void expect_one_answer(Objective<T> const& objective, Bounds const& bounds, OptimizeOptions const& options,
                       Objective<T> const* violation = nullptr) {
  SCOPED_TRACE(testing::Message() << "method " << int(options.method) << ", population "
                                  << options.population.value_or(0) << ", islands " << options.islands);
  Found const single = minimise(objective, bounds, options, alone(), violation);
  EXPECT_EQ(minimise(objective, bounds, options, context(), violation).essence(), single.essence());
  EXPECT_EQ(minimise_in_parts(objective, bounds, options, violation).essence(), single.essence());
  EXPECT_TRUE(std::is_sorted(single.history.rbegin(), single.history.rend()));
}

template <class T>
class OnAnyRanks : public testing::Test {};
using BothPrecisions = testing::Types<float, double>;
TYPED_TEST_SUITE(OnAnyRanks, BothPrecisions, );

TYPED_TEST(OnAnyRanks, ASeedGivesOneAnswer) {
  Bounds const bounds = usual_bounds(Function::rastrigin, 9);
  BuiltIn<TypeParam> const objective(context().exec(), make_landscape(Function::rastrigin, bounds, 1));
  for (Method const method : {Method::bees, Method::bees_simple, Method::de, Method::cmaes}) {
    for (auto const& [population, islands] : {std::pair<Index, Index>(1, 1), {5, 1}, {4501, 1}, {601, 2}, {103, 5}}) {
      if (method == Method::cmaes && population == 1) continue;
      OptimizeOptions options{
          .method = method, .population = population, .iterations = 7, .islands = islands, .migration_interval = 3};
      expect_one_answer(objective, bounds, options);
      Point const first = minimise(objective, bounds, options, alone()).point;
      options.seed = 1;
      EXPECT_NE(minimise(objective, bounds, options, alone()).point, first);
    }
  }
}

TEST(OnAnyRanks, RestartsTurnsAndPolishingGiveOneAnswer) {
  // Its plateaus make many ties and early restarts, and part of it is invalid.
  Formula<double> const objective(context().exec(),
                                  Expression::objective("floor(9 * sin(3 * x1) * x2) + 0 * sqrt(x1 + 1.9) + x3"));
  Formula<double> const violation(context().exec(), Expression::violation({"x1 + x2 <= 1"}, 3));
  Bounds bounds = cube(3, -2, 2);
  bounds.integers = {2};
  for (Index const islands : {1, 3}) {
    OptimizeOptions const options{
        .method = Method::automatic, .evaluations = 12'000, .islands = islands, .migration_interval = 20};
    expect_one_answer(objective, bounds, options, &violation);
    EXPECT_GE(minimise(objective, bounds, options, alone(), &violation).result.restarts, 1);
  }
}

TEST(OnAnyRanks, EqualitiesWideRangesAndGridsGiveOneAnswer) {
  Formula<double> const objective(context().exec(), Expression::objective("floor(3 * x1) + sin(x2) + x3^2"));
  Formula<double> const sphere(context().exec(), Expression::violation({"x1^2 + x2^2 + x3^2 == 2"}, 3));
  OptimizeOptions const options{.method = Method::automatic, .evaluations = 16'000, .start = {1, 1, 1}};
  expect_one_answer(objective, cube(3, -2, 2), options, &sphere);
  Formula<double> const well(context().exec(), Expression::objective("-exp(-sum(i=1:3, (x[i] - 9)^2))"));
  expect_one_answer(well, cube(3, -1e9, 1e9), options);
  expect_one_answer(objective, {Point(3, -5), Point(3, 5), {0, 1, 2}}, options);
}

TEST(OnAnyRanks, RelaxedCandidatesGiveOneAnswer) {
  LennardJones<double> const cluster(7);
  for (Method const method : all_methods) {
    OptimizeOptions options{
        .method = method, .population = 21, .iterations = 4, .islands = 2, .migration_interval = 2, .polish = true};
    options.bees.recruits = 2;
    expect_one_answer(cluster, cluster_bounds(7), options);
  }
  Formula<double> const ripples(context().exec(), Expression::objective("sin(9 * x1) + (x1 - x2)^2"));
  expect_one_answer(ripples, cube(2, -1, 1), {.method = Method::hopping, .population = 5, .evaluations = 1200});
}

TEST(OnAnyRanks, ALargePopulationSendsOnlyMeritsOrItsPanel) {
  constexpr Index population = 6000, dimension = 40;
  Bounds const bounds = usual_bounds(Function::sphere, dimension);
  BuiltIn<double> const objective(context().exec(), make_landscape(Function::sphere, bounds));
  auto const bytes_of = [&](Method method, Index islands) {
    Optimizer<double> optimizer(context(), objective, bounds,
                                {.method = method, .population = population, .iterations = 1, .islands = islands});
    Traffic const before = traffic_so_far();
    optimizer.run();
    Traffic const after = traffic_so_far();
    return double(after.bytes + after.collective_bytes - before.bytes - before.collective_bytes);
  };
  // As docs/optimize-methods.md has it: one look of 288 bytes, and two collections, of which one finds better points.
  Index const ranks = comm().size(), own = Partition::even(population, comm().size()).count(comm().rank());
  auto const with_looks = [&](Index bytes, Index islands) {
    return ranks == 1 ? 0 : double(bytes + 288 + islands * 8 * (dimension + 5));
  };
  EXPECT_EQ(bytes_of(Method::bees, 1), with_looks(8 * own, 1));
  EXPECT_EQ(bytes_of(Method::cmaes, 1), with_looks(8 * own, 1));
  EXPECT_EQ(bytes_of(Method::de, 1), with_looks(256 * (24 + 16 * dimension), 1));
  EXPECT_EQ(bytes_of(Method::bees_simple, 1), with_looks(8 * own + 16 * dimension * population / 10, 1));
  for (Method const method : {Method::bees, Method::de, Method::cmaes})
    EXPECT_EQ(bytes_of(method, 4), with_looks(0, 4));
}

}  // namespace
}  // namespace quadriga::optimize
