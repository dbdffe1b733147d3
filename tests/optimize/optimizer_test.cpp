#include <numeric>
#include <random>

#include "quadriga/core/optimize/built_in.hpp"
#include "quadriga/core/optimize/formula.hpp"
#include "quadriga/core/optimize/functor.hpp"
#include "quadriga/core/optimize/methods/ranking.hpp"
#include "tests/optimize/support.hpp"

namespace quadriga::optimize {
namespace {

template <class T>
class Optimizing : public testing::Test {};
using Precisions = testing::Types<float, double>;
TYPED_TEST_SUITE(Optimizing, Precisions, );

TEST(Optimizer, MeritsOrderValuesThenViolationsThenInvalidPoints) {
  using detail::fitness_of;
  double const most = std::numeric_limits<double>::max(), least = std::numeric_limits<double>::denorm_min();
  std::vector<detail::Fitness> fitnesses;
  for (double const value : {-most, -1.0, -least, 0.0, least, 1.0, std::nextafter(1.0, 2), most}) {
    fitnesses.push_back(fitness_of(value));
    EXPECT_EQ(detail::value_of(fitnesses.back()), value);
  }
  for (double const violation : {least, 1e-300, 1.0, 1.001, HUGE_VAL})
    fitnesses.push_back(fitness_of(-most, violation));
  fitnesses.push_back(detail::invalid_fitness);
  EXPECT_EQ(std::adjacent_find(fitnesses.begin(), fitnesses.end(), std::greater_equal()), fitnesses.end());
  for (double const value : {HUGE_VAL, -HUGE_VAL, std::nan("")}) EXPECT_EQ(fitness_of(value), detail::invalid_fitness);
  EXPECT_EQ(fitness_of(0, std::nan("")), detail::invalid_fitness);
  EXPECT_EQ(fitness_of(-0.0, -1), fitness_of(0));
}

TEST(Optimizer, RankingIsAStableSortOfEachIsland) {
  std::mt19937 random(10);
  for (auto const& [count, parts] :
       {std::pair(1, 1), {64, 1}, {65, 1}, {257, 1}, {1025, 1}, {37, 1}, {5003, 1}, {770, 3}, {9, 9}}) {
    detail::Islands const islands = detail::Layout(alone(), count, parts).islands();
    std::vector<detail::Fitness> fitnesses(count);
    for (auto& fitness : fitnesses)
      fitness = random() % 9 == 0 ? detail::invalid_fitness : detail::fitness_of(double(random() % 200) - 100);
    std::vector<int> expected(count);
    for (int island = 0; island < parts; ++island) {
      int const first = islands.first(island);
      auto const own = std::span(expected).subspan(first, islands.size(island));
      std::iota(own.begin(), own.end(), 0);
      std::stable_sort(own.begin(), own.end(),
                       [&](int a, int b) { return fitnesses[first + a] < fitnesses[first + b]; });
    }
    detail::Ranking const ranking(islands);
    auto const on_device = to_device(context().exec(), "merits", fitnesses);
    ranking.sort(context().exec(), on_device.data());
    EXPECT_EQ(to_host(context().exec(), Vector<int>(ranking.order(), count)), expected) << count;
  }
}

TYPED_TEST(Optimizing, BuiltInFunctionsFollowTheTextbookAndVanishAtTheirOptimum) {
  using T = TypeParam;
  constexpr Index dimension = 11, count = 20;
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
      std::vector<T> const found = scores_of(BuiltIn<T>(context().exec(), landscape), coordinates, dimension);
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

TYPED_TEST(Optimizing, NoPointOutsideTheBoundsIsEverScoredAndTheBestIsTheBestScored) {
  Bounds const bounds{{100, -1e-9, 0.75, 0.1, -2.5}, {101, 1e-9, 0.75, 0.3, 3.5}, {4}};
  auto const function = [](Point const& x) { return x[3] - x[0] + 1e9 * x[1] + x[4]; };
  for (Method const method : all_methods) {
    Watched<TypeParam> const objective(function);
    Found const found = minimise(objective, bounds, {.method = method, .evaluations = 3000, .polish = true});
    auto const inside = [&](Point const& x) {
      return std::equal(x.begin(), x.end(), bounds.lower.begin(), std::greater_equal()) &&
             std::equal(x.begin(), x.end(), bounds.upper.begin(), std::less_equal()) && x[4] == std::round(x[4]);
    };
    EXPECT_EQ(objective.count(inside), found.result.evaluations) << int(method);
    EXPECT_EQ(objective.count([&](Point const& x) { return !inside(x); }), 0);
    EXPECT_THAT(found.result.evaluations, testing::AllOf(testing::Le(3000), testing::Gt(2494)));  // Whole iterations.
    EXPECT_EQ(objective.count([&](Point const& x) { return TypeParam(function(x)) < found.result.best_value; }), 0);
    EXPECT_GE(objective.count([&](Point const& x) { return x == found.point; }), 1);
    EXPECT_EQ(TypeParam(function(found.point)), found.result.best_value);
    EXPECT_EQ(found.history.back(), found.result.best_value);
    EXPECT_EQ(std::ssize(found.history), found.result.iterations);
    EXPECT_THAT(found.point, testing::ElementsAre(101, testing::_, 0.75, testing::_, -2)) << int(method);
  }
}

TYPED_TEST(Optimizing, ARunAllocatesNothingAndRepeatsItself) {
  Bounds const bounds = usual_bounds(Function::ackley, 5);
  BuiltIn<TypeParam> const objective(context().exec(), make_landscape(Function::ackley, bounds));
  for (Method const method : all_methods) {
    Optimizer<TypeParam> optimizer(
        context(), objective, bounds,
        {.method = method, .population = method == Method::hopping ? 8 : 2000, .iterations = 3});
    double const first = optimizer.run().best_value;  // Makes the kernels' labels and the message buffers.
    double second = 0;
    EXPECT_EQ(test::count_allocations([&] { second = optimizer.run().best_value; }), 0);
    EXPECT_EQ(second, first);
  }
}

TEST(Optimizer, InvalidPointsRankLastAndAreCounted) {
  Bounds const bounds{{-1, -1}, {1, 1}};
  for (Method const method : all_methods) {
    Watched<double> const half([](Point const& x) { return std::sqrt(x[0]) + x[1] * x[1]; });
    Found const found =
        minimise(half, bounds, {.method = method, .evaluations = method == Method::bees_simple ? 30'000 : 4000});
    EXPECT_EQ(found.result.invalid_evaluations, half.count([](Point const& x) { return x[0] < 0; }));
    EXPECT_LT(found.result.best_value, 0.03);

    Found const nothing =
        minimise(Watched<double>([](Point const&) { return NAN; }), bounds, {.method = method, .iterations = 3});
    EXPECT_EQ(nothing.result.best_value, HUGE_VAL);
    EXPECT_EQ(nothing.result.invalid_evaluations, nothing.result.evaluations);
  }
}

TEST(Optimizer, TheScaleOfTheObjectiveDoesNotMatter) {
  for (Method const method : all_methods) {
    if (!is_mine(int(method))) continue;
    auto const best_point = [&](double scale) {
      Watched<double> const bowl(
          [=](Point const& x) { return scale * (std::pow(x[0] - 0.3, 2) + std::pow(x[1] + x[0], 2)); });
      return minimise(bowl, cube(2, -1, 1), {.method = method, .evaluations = 12'000}, alone()).point;
    };
    Point const plain = best_point(1);
    // A power of two changes no rounding. Another scale does, but not by more than the method has resolved.
    EXPECT_EQ(best_point(0x1p-40), plain) << int(method);
    EXPECT_THAT(best_point(1e-12), testing::Pointwise(testing::DoubleNear(1e-9), plain)) << int(method);
  }
}

TEST(Optimizer, StopsAtTheFirstIterationThatMeetsTheTarget) {
  Watched<double> const bowl([](Point const& x) { return x[0] * x[0] + x[1] * x[1]; });
  Found const found = minimise(bowl, {{-1, -1}, {1, 1}}, {.method = Method::bees, .target = 1e-9});
  EXPECT_TRUE(found.result.reached_target);
  EXPECT_EQ(std::count_if(found.history.begin(), found.history.end(), [](double value) { return value <= 1e-9; }), 1);
  EXPECT_EQ(bowl.count([](Point const&) { return true; }), found.result.evaluations);
}

/// The best values of ten seeds on the 30-D sphere in [-10, 10] with 50,600 evaluations, ascending.
/// The answer does not depend on the ranks, so each rank runs its share of the seeds alone.
Point sphere_results(Method method, bool off_centre) {
  Bounds const bounds = usual_bounds(Function::sphere, 30);
  Point results;
  for (std::uint64_t seed = comm().rank(); seed < 10; seed += comm().size()) {
    BuiltIn<double> const sphere(alone().exec(), make_landscape(Function::sphere, bounds, off_centre ? seed + 1 : 0));
    Found const found = minimise(sphere, bounds, {.method = method, .evaluations = 50'600, .seed = seed}, alone());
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

TEST(Optimizer, AutoSolvesRotatedFunctionsWithDefaultSettings) {
  for (Function const function :
       {Function::ellipsoid, Function::rosenbrock, Function::rastrigin, Function::ackley, Function::griewank}) {
    if (!is_mine(int(function))) continue;
    Bounds const bounds = usual_bounds(function, function == Function::rastrigin ? 8 : 20);
    BuiltIn<double> const objective(alone().exec(), make_landscape(function, bounds, 4));
    Found const found = minimise(objective, bounds, {.method = Method::automatic, .target = 1e-8}, alone());
    EXPECT_TRUE(found.result.reached_target) << int(function);
  }
}

TEST(Optimizer, AutoGetsRoundAValleyThatLeavesTheBox) {
  // In this instance the way along the valley ends at a bound, at 15.89.
  Bounds const bounds = usual_bounds(Function::rosenbrock, 20);
  BuiltIn<double> const objective(alone().exec(), make_landscape(Function::rosenbrock, bounds, 3));
  if (!is_mine(0)) return;
  EXPECT_TRUE(minimise(objective, bounds, {.method = Method::automatic, .target = 1e-8, .seed = 2}, alone())
                  .result.reached_target);
}

TEST(Optimizer, EachMethodSolvesWhatItIsFor) {
  struct Case {
    Method method;
    Function function;
    Index dimension;
    std::uint64_t instance;
    Index evaluations;
  };
  // The budgets are about twice what the papers of these methods report.
  std::vector<Case> const cases{{Method::de, Function::rastrigin, 10, 0, 100'000},
                                {Method::cmaes, Function::ellipsoid, 20, 1, 40'000},
                                {Method::cmaes, Function::ellipsoid, 37, 1, 120'000},
                                {Method::cmaes, Function::ellipsoid, 260, 0, 200'000},
                                {Method::hopping, Function::schwefel, 4, 0, 200'000}};
  for (Index i = 0; i < std::ssize(cases); ++i) {
    if (!is_mine(i)) continue;
    Bounds const bounds = usual_bounds(cases[i].function, cases[i].dimension);
    BuiltIn<double> const objective(alone().exec(), make_landscape(cases[i].function, bounds, cases[i].instance));
    OptimizeOptions const options{.method = cases[i].method, .evaluations = cases[i].evaluations, .target = 1e-8};
    EXPECT_LT(minimise(objective, bounds, options, alone()).result.best_value, 1e-8) << i;
  }
}

TEST(Optimizer, PolishFinishesWhatASearchBegan) {
  Bounds const bounds = usual_bounds(Function::rosenbrock, 6);
  BuiltIn<double> const objective(context().exec(), make_landscape(Function::ellipsoid, bounds, 2));
  OptimizeOptions options{.method = Method::bees_simple, .iterations = 2};
  EXPECT_GT(minimise(objective, bounds, options).result.best_value, 1);
  options.polish = true;
  EXPECT_LT(minimise(objective, bounds, options).result.best_value, 1e-12);
}

TEST(Optimizer, FeasibleBeatsInfeasible) {
  Exec const& exec = alone().exec();
  Formula<double> const objective(exec, Expression::objective("x1 + x2"));
  Formula<double> const disc(exec, Expression::violation({"x1^2 + x2^2 <= 1"}, 2));
  Formula<double> const nowhere(exec, Expression::violation({"x1 >= 3", "x2 < 0"}, 2));
  for (Method const method : all_methods) {
    if (!is_mine(int(method))) continue;
    Found const found = minimise(objective, cube(2, -2, 2), {.method = method, .evaluations = 20'000}, alone(), &disc);
    EXPECT_TRUE(found.result.feasible);
    EXPECT_LE(std::hypot(found.point[0], found.point[1]), 1);
    bool const adapts = method == Method::de || method == Method::cmaes || method == Method::automatic;
    EXPECT_NEAR(found.result.best_value, -std::sqrt(2), adapts ? 1e-9 : 0.01) << int(method);

    Found const lost = minimise(objective, cube(2, -2, 2), {.method = method, .evaluations = 5000}, alone(), &nowhere);
    EXPECT_FALSE(lost.result.feasible);
    EXPECT_NEAR(lost.result.violation, 1, adapts ? 1e-3 : 0.5) << int(method);
    EXPECT_EQ(lost.result.best_value, lost.point[0] + lost.point[1]);
    EXPECT_EQ(lost.history.back(), HUGE_VAL);
  }
}

TEST(Optimizer, TheStartIsTriedFirst) {
  Watched<double> const needle([](Point const& x) { return x == Point{0.125, -0.7} ? 3 : 1; });
  for (Method const method : all_methods) {
    Found const found =
        minimise(needle, cube(2, -1, 1),
                 {.method = method, .iterations = 1, .islands = 2, .maximize = true, .start = {0.125, -0.7}});
    EXPECT_EQ(found.history, Point{3}) << int(method);
  }
}

TEST(Optimizer, MigrantsAreScoredAgainOnTheNextIsland) {
  for (Method const method : {Method::bees, Method::de, Method::cmaes}) {
    Watched<double> const bowl([](Point const& x) { return x[0] * x[0] + x[1] * x[1]; });
    minimise(bowl, cube(2, -1, 1),
             {.method = method, .population = 30, .iterations = 2, .islands = 3, .migration_interval = 1}, alone());
    ASSERT_EQ(bowl.seen.size(), 60);
    auto const is_lower = [](Point const& a, Point const& b) {
      return std::hypot(a[0], a[1]) < std::hypot(b[0], b[1]);
    };
    for (int island = 0; island < 3; ++island) {
      Point const& best = *std::min_element(&bowl.seen[10 * island], &bowl.seen[10 * island + 10], is_lower);
      EXPECT_EQ(bowl.seen[30 + (island + 1) % 3 * 10 + 9], best);
    }
  }
}

struct Booth {
  KOKKOS_FUNCTION double operator()(Candidate<double> const& x) const {
    double const a = x[0] + 2 * x[1] - 7, b = 2 * x[0] + x[1] - 5;
    return a * a + b * b;
  }
};

TEST(Optimizer, TakesADeviceFunctor) {
  Found const found =
      minimise(make_objective(Booth{}), cube(2, -10, 10), {.method = Method::automatic, .evaluations = 3000});
  EXPECT_THAT(found.point, testing::Pointwise(testing::DoubleNear(1e-9), {1, 3}));
}

TEST(Optimizer, RefusesOptionsThatMakeNoSense) {
  Watched<float> const flat([](Point const&) { return 0; });
  auto const refusal = [&](Bounds const& bounds, OptimizeOptions const& options) {
    return test::input_error([&] { minimise(flat, bounds, options); });
  };
  Bounds const unit{{0}, {1}};
  EXPECT_THAT(refusal({{0, 1}, {1, 0}}, {}), HasSubstr("bounds of x2"));
  EXPECT_THAT(refusal({{0}, {1e39}}, {}), HasSubstr("finite in the working precision"));
  EXPECT_THAT(refusal(unit, {.population = Index{1} << 31}), HasSubstr("the population is 2147483648"));
  EXPECT_THAT(refusal(unit, {.population = 200, .evaluations = 199}), HasSubstr("the budget is 199"));
  EXPECT_THAT(refusal(unit, {.method = Method::bees, .bees = {.sites = 50}}),
              HasSubstr("more than the population of 100"));
  EXPECT_THAT(refusal(unit, {.population = 3, .islands = 4}), HasSubstr("the number of islands is 4"));
  EXPECT_THAT(refusal(unit, {.method = Method::cmaes, .population = 3}), HasSubstr("at least 4"));
  EXPECT_THAT(refusal(unit, {.start = {2}}), HasSubstr("outside its bounds"));
  EXPECT_THAT(refusal({{0.2}, {0.8}, {0}}, {}), HasSubstr("hold no whole number"));
}

}  // namespace
}  // namespace quadriga::optimize
