#include <random>

#include "quadriga/core/optimize/formula.hpp"
#include "quadriga/core/optimize/formula/walk.hpp"
#include "quadriga/core/optimize/local/active.hpp"
#include "quadriga/core/optimize/local/quadratic_program.hpp"
#include "quadriga/core/optimize/verify/optimality.hpp"
#include "tests/optimize/support.hpp"

namespace quadriga::optimize {
namespace {

TEST(Constraints, OnlyEqualitiesHaveATolerance) {
  auto const allows = [](std::vector<std::string> const& texts, double x1, std::optional<double> tolerance = {}) {
    return Expression::violation(texts, 2, 'x', tolerance).value(Point{x1, 0}) == 0;
  };
  for (std::vector<std::string> const& texts : {std::vector<std::string>{"x1 + x2 == 1"},
                                                {"1 = x1"},
                                                {"1 <= x1 + x2 <= 1"},
                                                {"abs(x1 - 1) <= 0"},
                                                {"(x1 - 1)^2 == 0"},
                                                {"x1 + x2 - 1 <= 0", "2*x2 >= 2 - x1*2"}}) {
    EXPECT_TRUE(allows(texts, 1 + 4e-9) && allows(texts, 1 - 4e-9)) << texts[0];
    EXPECT_FALSE(allows(texts, 1 + 2e-8) || allows(texts, 1 - 2e-8)) << texts[0];
    EXPECT_TRUE(allows(texts, 1.04, 0.1)) << texts[0];
  }
  for (char const* text : {"x1 <= 1", "abs(x1 - 1) <= 1e-12", "1 < x1 <= 1", "x1 <= 1, abs(x1) >= 1"})
    EXPECT_FALSE(allows({text}, 1 + 4e-9)) << text;
  EXPECT_FALSE(allows({"x1 == 1e-14"}, 2e-14));
}

TEST(Constraints, SmoothInequalitiesHoldJustWhereTheirConstraintDoes) {
  std::mt19937 random(3);
  for (auto const& [text, count] : {std::pair("abs(x1 - x2)/2 - 0.3 <= 0", 2),
                                    {"1 >= abs(x1) + 2*abs(x2)", 4},
                                    {"-min(x1, x2, 0.5) < max(x1*x2, 0.1)", 3},
                                    {"3*sqrt((x1 + x2)^2) <= 2", 2},
                                    {"abs(x1) >= 0.5", 1},
                                    {"1/abs(x1) <= 2", 1}}) {
    Expression const violation = Expression::violation({text}, 2);
    EXPECT_EQ(std::ssize(violation.inequalities()), count) << text;
    for (int trial = 0; trial < 200; ++trial) {
      Point const point{std::normal_distribution<>()(random), std::normal_distribution<>()(random)};
      auto const holds = [&](detail::Inequality const& one) { return detail::Walk{point}.value(one.tree) <= 0; };
      EXPECT_EQ(std::ranges::all_of(violation.inequalities(), holds), violation.value(point) == 0) << text;
    }
  }
}

TEST(Constraints, AQuadraticProgramEndsWhereKarushKuhnAndTuckerSay) {
  constexpr Index n = 6, m = 12;
  std::mt19937 random(5);
  auto const draw = [&](Index count) {
    Point numbers(count);
    for (double& number : numbers) number = std::normal_distribution<>()(random);
    return numbers;
  };
  for (int trial = 0; trial < 100; ++trial) {
    detail::Triangle model(n);
    for (Index i = 0; i < 2 * n; ++i) {
      Point row = draw(n + 1);
      model.add(row);
    }
    detail::QuadraticProgram program{&model, {}, {}, Point(n, -0.2), Point(n, 0.3)};
    for (Index k = 0; k < m; k += 2) {  // Bands, of which two are equalities.
      Point const row = draw(n);
      for (double const sign : {1, -1}) {
        for (double const item : row) program.rows.push_back(sign * item / std::sqrt(detail::dot_product(row, row)));
        program.limits.push_back(k < 4 ? 0 : 0.15);
      }
    }
    auto const [step, multipliers] = detail::solve_quadratic(program);
    Point residual = model.times(step);
    for (Index i = 0; i < n; ++i) residual[i] += model(i, n);
    Point gradient = model.transposed_times(residual);
    for (Index k = 0; k < m; ++k) {
      double const room = program.limits[k] - detail::dot_product(step, std::span(program.rows).subspan(k * n));
      EXPECT_GE(std::min(room, multipliers[k]), -1e-12);
      EXPECT_NEAR(room * multipliers[k], 0, 1e-11);
      for (Index d = 0; d < n; ++d) gradient[d] += multipliers[k] * program.rows[k * n + d];
    }
    for (Index d = 0; d < n; ++d) EXPECT_NEAR(std::clamp(step[d] - gradient[d], -0.2, 0.3), step[d], 1e-11);
  }
}

template <class T>
class Following : public testing::Test {};
using FloatAndDouble = testing::Types<float, double>;
TYPED_TEST_SUITE(Following, FloatAndDouble, );

TYPED_TEST(Following, EveryMethodSlidesAlongAThinBandAndCountsItsEvaluations) {
  Formula<TypeParam> const band(context().exec(), Expression::violation({"abs(x1^2 + x2^2 - 1) <= 1e-5"}, 2));
  for (Method const method : all_methods) {
    Watched<TypeParam> const slope([](Point const& x) { return x[0] + x[1]; });
    Found const found =
        minimise(slope, cube(2, -2, 2), {.method = method, .evaluations = 3000, .maximize = true}, context(), &band);
    EXPECT_TRUE(found.result.feasible);
    EXPECT_NEAR(found.result.best_value, std::sqrt(2 + 2e-5), sizeof(TypeParam) == 4 ? 1e-5 : 1e-12) << int(method);
    EXPECT_EQ(slope.count([](Point const& x) { return std::abs(x[0]) <= 2 && std::abs(x[1]) <= 2; }),
              found.result.evaluations);
    EXPECT_LE(found.result.evaluations, 3000);
  }
}

TEST(Constraints, EqualitiesMayRepeatEachOtherAndHaveAnyUnits) {
  struct Case {
    std::string objective, constraints;
    Bounds bounds;
    double optimum;
  };
  std::vector<Case> const cases{
      {"4*x1 + 6*x2 + 9*x3 + 5*x4 + 3*x5 + 8*x6",  // Transport, whose last balance follows from the others.
       "x1+x2+x3 == 50, x4+x5+x6 == 60, x1+x4 == 30, x2+x5 == 40, x3+x6 == 40", cube(6, 0, 100), 580},
      {"x1 + x2", "x1*x2 == 1e-14", cube(2, 0, 1), 2e-7},
      {"x1 + x2", "x1^2 + x2^2 == 2", cube(2, -1e20, 1e20), -2},
      {"2*x1^2 + 4*x1*x2", "x1^2*x2 == 1e9", cube(2, 0, 1e6), 6e6},
      {"(x1 - 2.3)^2 + x2^2 + x3^2", "x1 + x2 + x3 == 5", {Point(3, -9), Point(3, 9), {0}}, 2.49}};
  for (Index i = 0; i < std::ssize(cases); ++i) {
    if (!is_mine(i)) continue;
    Formula<double> const objective(alone().exec(), Expression::objective(cases[i].objective));
    Formula<double> const violation(alone().exec(),
                                    Expression::violation({cases[i].constraints}, cases[i].bounds.dimension()));
    Found const found =
        minimise(objective, cases[i].bounds, {.method = Method::automatic, .evaluations = 30'000}, alone(), &violation);
    EXPECT_TRUE(found.result.feasible) << i;
    EXPECT_NEAR(found.result.best_value / cases[i].optimum, 1, 1e-6) << i;  // The tolerance allows that much.
  }
}

TEST(Constraints, ActiveOnesAreThoseWithNoRoomLeft) {
  Expression const violation = Expression::violation({"0 <= x1 + x2 <= 3, x2 >= 0", "x1 == 3 - x2", "x1 <= 3.001"}, 3);
  Bounds const bounds{{0, -1, 5}, {3, 1, 5}};
  Point const point{3, 1e-17, 5};
  EXPECT_THAT(active_constraints(violation, bounds, point),
              testing::ElementsAre("x1 + x2 <= 3", "x2 >= 0", "x1 == 3 - x2"));
  EXPECT_THAT(active_bounds(bounds, point), testing::ElementsAre(testing::FieldsAre(0, true)));
  EXPECT_THAT(active_bounds(cube(2, 0, 1e20), Point{1e-12, 2}), testing::IsEmpty());
}

TEST(Optimality, APointThatIsNoMinimumHasABetterNeighbour) {
  auto const is_rejected = [](std::string const& text, Point const& point, Neighbourhood const& neighbourhood) {
    Expression const objective = Expression::objective(text);
    return better_neighbour([&](std::span<double const> x) { return objective.value(x); }, point,
                            objective.value(point), neighbourhood)
        .has_value();
  };
  Bounds const wide = cube(2, -1e20, 1e20);
  Expression const circle = Expression::violation({"x1^2 + x2^2 == 1"}, 2);
  EXPECT_TRUE(is_rejected("x1 + x2", {-0.6, -0.8}, {wide, &circle}));
  EXPECT_FALSE(is_rejected("x1 + x2 + sqrt(2)", Point(2, -std::sqrt(0.5)), {wide, &circle}));
  EXPECT_TRUE(is_rejected("100*(x2 - x1^2)^2 + (1 - x1)^2", {3e-5, 0}, {wide}));
  EXPECT_FALSE(is_rejected("100*(x2 - x1^2)^2 + (1 - x1)^2", {1, 1 + 1e-12}, {wide}));
  Point const along_the_valley{-1, -1};
  EXPECT_TRUE(is_rejected("1e18*(x1 - x2)^2 + x1^2", {1, 1}, {wide, nullptr, along_the_valley}));
}

}  // namespace
}  // namespace quadriga::optimize
