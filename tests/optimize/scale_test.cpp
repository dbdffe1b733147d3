// Wide ranges, ill-conditioned fits, and the descent from a starting point.
#include <random>

#include "quadriga/core/optimize/fit.hpp"
#include "quadriga/core/optimize/formula.hpp"
#include "quadriga/core/optimize/objectives/landscape.hpp"
#include "tests/optimize/support.hpp"

namespace quadriga::optimize {
namespace {

TEST(WideRanges, DoNoHarmToFormulas) {
  std::vector<std::pair<std::string, Bounds>> const cases{
      {"100*(x2 - x1^2)^2 + (1 - x1)^2", cube(2, -1e20, 1e20)},
      {"1 - exp(-(x1 - 3)^2 - (x2 - 2)^2)", cube(2, -1e15, 1e20)},
      {"sum(i=1:3, (x[i] - 3.3)^2 + 10 - 10*cos(2*pi*(x[i] - 3.3)))", cube(3, 0, 1e20)},
      {"(x1/1e12 - 3)^2 + (x2*1e6 - 2)^2 + (x3 - 1)^2", cube(3, -1e20, 1e20)}};
  for (Index i = 0; i < std::ssize(cases); ++i) {
    if (!is_mine(i)) continue;
    Formula<double> const objective(alone().exec(), Expression::objective(cases[i].first));
    Found const found = minimise(objective, cases[i].second, {.method = Method::automatic, .target = 1e-12}, alone());
    EXPECT_TRUE(found.result.reached_target) << cases[i].first;
  }
}

TEST(WideRanges, DoNoHarmToFits) {
  struct Case {
    std::string model;
    Point truth;
    double first, last;  ///< Of x.
    Bounds bounds;
  };
  std::vector<Case> const cases{
      {"y = b1*exp(-x/b2) + b3", {5, 2, 1}, 0, 10, cube(3, -1e9, 1e9)},
      {"y = b1*exp(-b2*x) + b3*exp(-b4*x)", {5000, 0.02, 800, 7e-4}, 0, 3000, cube(4, -1e6, 1e6)},
      {"y = b1*exp(-b2/(8.314*x))", {1e13, 9e4}, 300, 400, cube(2, 0, 1e20)},
      {"y = b1*x/(b2 + x)", {3e-9, 4e-7}, 1e-8, 3e-6, cube(2, -1e20, 1e20)}};
  for (Index i = 0; i < std::ssize(cases); ++i) {
    if (!is_mine(i)) continue;
    std::mt19937 random(i);
    Expression const residual = Expression::residual(cases[i].model, {"x", "y"});
    Table table{{"x", "y"}, {{}, {}}};
    double at_truth = 0;
    for (int row = 0; row < 24; ++row) {
      double const x = std::lerp(cases[i].first, cases[i].last, row / 23.0);
      double const y = residual.value(Expression::Side::right, cases[i].truth, Point{0, x});
      double const noise = 0.01 * y * std::normal_distribution<>()(random);
      table.columns[0].push_back(x);
      table.columns[1].push_back(y + noise);
      at_truth += noise * noise;
    }
    Fit const fit(alone().exec(), Model(residual, table));
    EXPECT_LT(minimise(fit, cases[i].bounds, {.method = Method::automatic}, alone()).result.best_value, at_truth) << i;
  }
}

TEST(WideRanges, ALineThroughUnixTimesHasTheSlopeOfItsCentredData) {
  Table table{{"x", "y"}, {{}, {}}};
  double products = 0, squares = 0;
  for (int k = -20; k <= 20; ++k) {
    table.columns[0].push_back(1.7e9 + k / 8.0);
    table.columns[1].push_back(900 + 45 * k / 8.0 + 0.1 * std::sin(k * k + k));
    products += k / 8.0 * table.columns[1].back();
    squares += k * k / 64.0;
  }
  Fit const fit(context().exec(), Model(Expression::residual("y = b1*x + b2", table.names), table));
  for (Method const method : {Method::automatic, Method::de, Method::hopping}) {
    Found const found = minimise(fit, {{-100, -1e12}, {100, 1e12}}, {.method = method, .evaluations = 2000});
    // Each residual is rounded to 1e-5, which blurs the minimum by this much, a tenth of the standard error.
    EXPECT_NEAR(found.point[0], products / squares, 1e-3) << int(method);
  }
}

TEST(Start, NoMethodDoesWorseThanADescentFromIt) {
  Formula<double> const trap(context().exec(),
                             Expression::objective("sum(i=1:n, (x[i] - 50)^2)/1e4 - 5*exp(-sum(i=1:n, x[i]^2))", 6));
  Formula<double> const valley(context().exec(), Expression::objective("100*(x2 - x1^2)^2 + (1 - x1)^2"));
  for (Method const method : all_methods) {
    OptimizeOptions options{.method = method, .evaluations = 2000, .seed = 1, .start = Point(6, 0.7)};
    Found const found = minimise(trap, cube(6, -100, 100), options);
    EXPECT_NEAR(found.result.best_value, -3.50003, 1e-6) << int(method);
    EXPECT_LE(found.result.evaluations, 2000);
    options = {.method = method, .iterations = 1, .start = {-1.2, 1}};
    EXPECT_LT(minimise(valley, cube(2, -1e20, 1e20), options).result.best_value, 1e-15) << int(method);
  }
}

TEST(Underflow, AValueThatHasLostItsDigitsIsStillVerified) {
  Landscape const sphere = make_landscape(Function::sphere, cube(2, -1, 1));
  EXPECT_TRUE(has_value(sphere, Point{1e-162, 1e-162}, 0, 0x1p-52));
  EXPECT_TRUE(Expression::objective("x1^2").has_value(Point{1e-24}, 0, 0x1p-23));
  EXPECT_FALSE(has_value(sphere, Point{1e-150, 0}, 0, 0x1p-52));
}

TEST(Exhaustive, ScoresEachPointOfASmallGridOnce) {
  Watched<double> const needle([](Point const& x) { return x == Point{7, 0.25, -3, 2} ? 0 : 1; });
  Found const found =
      minimise(needle, {{-8.5, 0.25, -3, 0}, {8, 0.25, 3, 4}, {0, 2, 3}}, {.method = Method::automatic});
  EXPECT_EQ(found.result.best_value, 0);
  EXPECT_EQ(found.result.evaluations, 17 * 7 * 5);
  EXPECT_EQ(needle.count([](Point const&) { return true; }), 17 * 7 * 5);
  EXPECT_EQ(needle.count([](Point const& x) { return x[0] == -8 && x[3] == 4; }), 7);
}

}  // namespace
}  // namespace quadriga::optimize
