#include "quadriga/core/optimize/optimizer.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "quadriga/core/optimize/built_in.hpp"
#include "quadriga/core/optimize/detail/ranking.hpp"
#include "tests/support/harness.hpp"

namespace quadriga::optimize {
namespace {

using test::comm;
using test::context;
using Point = std::vector<double>;

constexpr std::array both_methods{Method::bees, Method::bees_simple};

struct Found {
  OptimizeResult result;
  Point point, history;
};

template <class T>
Found minimise(Objective<T> const& objective, Bounds const& bounds, OptimizeOptions const& options,
               Context const& place = context()) {
  Optimizer<T> optimizer(place, objective, bounds, options);
  OptimizeResult const result = optimizer.run();
  return {result, {result.best_point.begin(), result.best_point.end()}, {result.history.begin(), result.history.end()}};
}

/// Scores on the host with a plain function, and keeps every point that it was asked about.
template <class T>
class Watched final : public Objective<T> {
 public:
  explicit Watched(std::function<double(Point const&)> function) : function_(std::move(function)) {}

  void score(Exec const& exec, Points<T> const& points, Vector<T> const& values) const override {
    std::vector<T> coordinates = to_host(exec, Vector<T>(points.data, points.count * points.dimension)), scores;
    Points<T> on_host = points;
    on_host.data = coordinates.data();
    for (Index i = 0; i < points.count; ++i) {
      Point& point = seen.emplace_back();
      for (Index d = 0; d < points.dimension; ++d) point.push_back(on_host(i, d));
      scores.push_back(T(function_(point)));
    }
    copy(exec, values, scores);
    exec.fence();
  }

  /// Over all ranks.
  template <class Predicate>
  [[nodiscard]] Index count(Predicate const& predicate) const {
    return comm().all_reduce<Index>(std::count_if(seen.begin(), seen.end(), predicate), Reduce::sum);
  }

  mutable std::vector<Point> seen;

 private:
  std::function<double(Point const&)> function_;
};

template <class T>
class Optimizing : public testing::Test {};
using Precisions = testing::Types<float, double>;
TYPED_TEST_SUITE(Optimizing, Precisions, );

TYPED_TEST(Optimizing, RankingIsAStableSort) {
  std::mt19937 random(10);
  for (Index const count : {1, 2, 16, 17, 255, 256, 257, 1000, 5003}) {
    std::vector<TypeParam> merits(count);
    for (auto& merit : merits) merit = random() % 9 == 0 ? TypeParam(HUGE_VAL) : TypeParam(random() % 200) - 100;
    std::vector<int> expected(count), found;
    std::iota(expected.begin(), expected.end(), 0);
    std::stable_sort(expected.begin(), expected.end(), [&](int a, int b) { return merits[a] < merits[b]; });
    detail::Ranking<TypeParam> const ranking(count);
    copy(context().exec(), ranking.merits(), merits);
    for (auto const& entry : to_host(context().exec(), ranking.sort(context().exec()))) found.push_back(entry.index);
    EXPECT_EQ(found, expected) << count;
  }
}

TYPED_TEST(Optimizing, BuiltInFunctionsFollowTheTextbookAndVanishAtTheirOptimum) {
  using T = TypeParam;
  constexpr Index dimension = 7, count = 20;
  std::mt19937 random(11);
  for (int kind = 0; kind <= int(Function::schwefel); ++kind) {
    for (std::uint64_t const instance : {0, 3}) {
      Bounds const bounds = usual_bounds(Function(kind), dimension);
      Landscape const landscape = make_landscape(Function(kind), bounds, instance);
      std::vector<T> coordinates(dimension, T(plain_minimiser(Function(kind))));
      std::copy(landscape.optimum.begin(), landscape.optimum.end(), coordinates.begin());
      while (std::ssize(coordinates) < count * dimension) {
        coordinates.push_back(T(std::uniform_real_distribution<>(bounds.lower[0], bounds.upper[0])(random)));
      }
      Exec const& exec = context().exec();
      auto const points = to_device(exec, "points", coordinates);
      auto const values = allocate<T>("values", count);
      BuiltIn<T> const objective(exec, landscape);
      objective.score(exec, {points.data(), count, dimension, dimension, 1}, values);
      std::vector<T> const found = to_host(exec, values);
      double const epsilon = std::numeric_limits<T>::epsilon();
      EXPECT_NEAR(found[0], 0, 419 * dimension * epsilon) << kind;  // Schwefel's terms cancel from 419 each.
      for (Index i = 1; i < count; ++i) {
        Point const point(coordinates.begin() + i * dimension, coordinates.begin() + (i + 1) * dimension);
        EXPECT_GT(found[i], 0);
        EXPECT_TRUE(has_value(landscape, point, found[i], epsilon)) << kind << " " << instance;
        EXPECT_FALSE(has_value(landscape, point, found[i] * 1.01, epsilon)) << kind << " " << instance;
      }
    }
  }
}

TYPED_TEST(Optimizing, ASeedGivesOneAnswerOnAnyNumberOfRanks) {
  Context const alone(MPI_COMM_SELF);
  Bounds const bounds = usual_bounds(Function::rastrigin, 9);
  BuiltIn<TypeParam> const objective(context().exec(), make_landscape(Function::rastrigin, bounds, 1));
  for (Method const method : both_methods) {
    for (Index const population : {1, 3, 100, 1501}) {
      OptimizeOptions options{.method = method, .population = population, .iterations = population == 100 ? 70 : 6};
      Found const shared = minimise(objective, bounds, options), single = minimise(objective, bounds, options, alone);
      EXPECT_EQ(shared.point, single.point);
      EXPECT_EQ(shared.history, single.history);
      EXPECT_TRUE(std::is_sorted(shared.history.rbegin(), shared.history.rend()));
      options.seed = 1;
      EXPECT_NE(minimise(objective, bounds, options).point, shared.point);
    }
  }
}

TYPED_TEST(Optimizing, NoPointOutsideTheBoundsIsEverScoredAndTheBestIsTheBestScored) {
  Bounds const bounds{{100, -1e-9, 0.75, 0.1}, {101, 1e-9, 0.75, 0.3}};
  auto const function = [](Point const& x) { return x[3] - x[0] + 1e9 * x[1]; };
  for (Method const method : both_methods) {
    Watched<TypeParam> const objective(function);
    Found const found = minimise(objective, bounds, {.method = method, .evaluations = 5100});
    auto const inside = [&](Point const& x) {
      return std::equal(x.begin(), x.end(), bounds.lower.begin(), std::greater_equal()) &&
             std::equal(x.begin(), x.end(), bounds.upper.begin(), std::less_equal());
    };
    EXPECT_EQ(objective.count(inside), found.result.evaluations);
    EXPECT_EQ(objective.count([&](Point const& x) { return !inside(x); }), 0);
    EXPECT_EQ(found.result.evaluations, method == Method::bees ? 5100 : 5060);
    EXPECT_EQ(objective.count([&](Point const& x) { return TypeParam(function(x)) < found.result.best_value; }), 0);
    EXPECT_GE(objective.count([&](Point const& x) { return x == found.point; }), 1);
    EXPECT_EQ(TypeParam(function(found.point)), found.result.best_value);
    EXPECT_EQ(found.point[0], 101);
  }
}

TYPED_TEST(Optimizing, ARunAllocatesNothingAndRepeatsItself) {
  Bounds const bounds = usual_bounds(Function::ackley, 5);
  BuiltIn<TypeParam> const objective(context().exec(), make_landscape(Function::ackley, bounds));
  for (Method const method : both_methods) {
    Optimizer<TypeParam> optimizer(context(), objective, bounds,
                                   {.method = method, .population = 2000, .iterations = 9});
    double const first = optimizer.run().best_value;  // Makes the kernels' labels and the message buffers.
    double second = 0;
    EXPECT_EQ(test::count_allocations([&] { second = optimizer.run().best_value; }), 0);
    EXPECT_EQ(second, first);
  }
}

TEST(Optimizer, InvalidPointsRankLastAndAreCounted) {
  Bounds const bounds{{-1, -1}, {1, 1}};
  for (Method const method : both_methods) {
    Watched<double> const half([](Point const& x) { return std::sqrt(x[0]) + x[1] * x[1]; });
    Found const found = minimise(half, bounds, {.method = method, .iterations = 60});
    EXPECT_EQ(found.result.invalid_evaluations, half.count([](Point const& x) { return x[0] < 0; }));
    EXPECT_LT(found.result.best_value, 0.03);

    Found const nothing =
        minimise(Watched<double>([](Point const&) { return NAN; }), bounds, {.method = method, .iterations = 3});
    EXPECT_EQ(nothing.result.best_value, HUGE_VAL);
    EXPECT_EQ(nothing.result.invalid_evaluations, nothing.result.evaluations);
  }
}

TEST(Optimizer, TheScaleOfTheObjectiveDoesNotMatter) {
  auto const best_point = [](double scale) {
    Watched<double> const bowl([=](Point const& x) { return scale * std::hypot(x[0] - 0.3, x[1]); });
    return minimise(bowl, {{-1, -1}, {1, 1}}, {.iterations = 50}).point;
  };
  EXPECT_EQ(best_point(1e-12), best_point(1));
}

TEST(Optimizer, StopsAtTheFirstIterationThatMeetsTheTarget) {
  Watched<double> const bowl([](Point const& x) { return x[0] * x[0] + x[1] * x[1]; });
  Found const found = minimise(bowl, {{-1, -1}, {1, 1}}, {.target = 1e-9});
  EXPECT_TRUE(found.result.reached_target);
  EXPECT_EQ(std::count_if(found.history.begin(), found.history.end(), [](double value) { return value <= 1e-9; }), 1);
  EXPECT_EQ(bowl.count([](Point const&) { return true; }), found.result.evaluations);
}

/// The best values of ten seeds on the 30-D sphere in [-10, 10] with 50,600 evaluations, ascending.
/// The answer does not depend on the ranks, so each rank runs its share of the seeds alone.
Point sphere_results(Method method, bool off_centre) {
  Context const alone(MPI_COMM_SELF);
  Bounds const bounds = usual_bounds(Function::sphere, 30);
  Point results;
  for (std::uint64_t seed = comm().rank(); seed < 10; seed += comm().size()) {
    BuiltIn<double> const sphere(alone.exec(), make_landscape(Function::sphere, bounds, off_centre ? seed + 1 : 0));
    Found const found = minimise(sphere, bounds, {.method = method, .evaluations = 50'600, .seed = seed}, alone);
    EXPECT_EQ(found.result.evaluations, 50'600);
    results.push_back(found.result.best_value);
  }
  results = test::gather(results);
  std::sort(results.begin(), results.end());
  return results;
}

TEST(Bees, SolvesTheSphereWhereverItsOptimumLies) {
  EXPECT_LT(sphere_results(Method::bees, false).back(), 1e-12);
  EXPECT_LT(sphere_results(Method::bees, true).back(), 1e-12);
}

TEST(BeesSimple, DoesAsWellAsAnIndependentRendering) {
  // Ten seeds of a NumPy rendering ranged from 0.9 to 8.6.
  EXPECT_THAT(sphere_results(Method::bees_simple, false)[5], testing::AllOf(testing::Gt(0.9), testing::Lt(8.6)));
}

TEST(Optimizer, RefusesOptionsThatMakeNoSense) {
  Watched<float> const flat([](Point const&) { return 0; });
  auto const refusal = [&](Bounds const& bounds, OptimizeOptions const& options) {
    return test::input_error([&] { minimise(flat, bounds, options); });
  };
  Bounds const unit{{0}, {1}};
  using testing::HasSubstr;
  EXPECT_THAT(refusal({{0, 1}, {1, 0}}, {}), HasSubstr("bounds of x2"));
  EXPECT_THAT(refusal({{0}, {1e39}}, {}), HasSubstr("finite in the working precision"));
  EXPECT_THAT(refusal(unit, {.population = Index{1} << 31}), HasSubstr("the population is 2147483648"));
  EXPECT_THAT(refusal(unit, {.population = 200, .evaluations = 199}), HasSubstr("the budget is 199"));
  EXPECT_THAT(refusal(unit, {.bees = {.sites = 50}}), HasSubstr("more than the population of 100"));
}

}  // namespace
}  // namespace quadriga::optimize
