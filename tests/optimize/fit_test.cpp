#include "quadriga/core/optimize/fit.hpp"

#include <random>

#include "quadriga/core/optimize/formula.hpp"
#include "tests/optimize/support.hpp"

namespace quadriga::optimize {
namespace {

/// Rows of x from 0 to 1, y = curve(x) plus noise, and a sigma s.
Table table_of(Index rows, double noise, std::function<double(double)> const& curve) {
  std::mt19937 random(7);
  Table table{{"x", "y", "s"}, {{}, {}, {}}};
  for (Index i = 0; i < rows; ++i) {
    table.columns[0].push_back((double(i) + 0.5) / double(rows));
    table.columns[1].push_back(curve(table.columns[0].back()) + noise * std::normal_distribution<>()(random));
    table.columns[2].push_back(1 + double(i % 3));
  }
  return table;
}

TEST(Fit, AWeightedLineHasTheTextbookParametersAndErrors) {
  for (Index const rows : {5, 100, 5000}) {
    Table const table = table_of(rows, 0.1, [](double x) { return 2 - 3 * x; });
    double w = 0, wx = 0, wy = 0, wxx = 0, wxy = 0;
    for (Index i = 0; i < rows; ++i) {
      double const x = table.columns[0][i], y = table.columns[1][i], weight = std::pow(table.columns[2][i], -2);
      w += weight, wx += weight * x, wy += weight * y, wxx += weight * x * x, wxy += weight * x * y;
    }
    double const determinant = w * wxx - wx * wx;
    Model const model(Expression::residual("y = b1 + b2*x", table.names), table, "s");
    Fit const fit(context().exec(), model);
    Found const found = minimise(fit, cube(2, -10, 10), {.method = Method::automatic, .evaluations = 300});
    // A sum of squares tells its minimiser only to the root of the machine epsilon.
    EXPECT_NEAR(found.point[0], (wxx * wy - wx * wxy) / determinant, 1e-7);
    EXPECT_NEAR(found.point[1], (w * wxy - wx * wy) / determinant, 1e-7);
    EXPECT_TRUE(model.has_value(found.point, found.result.best_value, 0));
    EXPECT_FALSE(model.has_value(found.point, found.result.best_value * (1 + 1e-9), 0));
    Uncertainty const uncertainty = fit.uncertainty(context().exec(), cube(2, -10, 10), found.point);
    double const variance = found.result.best_value / double(rows - 2);
    EXPECT_THAT(
        uncertainty.unscaled_errors,
        testing::Pointwise(testing::DoubleNear(1e-12), {std::sqrt(wxx / determinant), std::sqrt(w / determinant)}));
    EXPECT_NEAR(uncertainty.standard_errors[1], std::sqrt(variance * w / determinant), 1e-12);
    EXPECT_NEAR(uncertainty.covariance[1], -variance * wx / determinant, 1e-12);
  }
}

TEST(Fit, EveryFunctionHasTheDerivativeThatDifferencesShow) {
  Table const table = table_of(9, 0, [](double) { return 0; });
  std::vector<std::string> models{"acosh(b1+x+1)",
                                  "gamma(-b1*x)",
                                  "b1^x",
                                  "x^b1",
                                  "(b1+x)^-3",
                                  "x/b1",
                                  "b1/(x+b1)",
                                  "-b1",
                                  "atan2(b1,x)",
                                  "atan2(x,b1)",
                                  "hypot(b1,x)",
                                  "mod(3*b1,x)",
                                  "mod(3.1*x,b1)",
                                  "min(b1,x)",
                                  "max(b1,x)",
                                  "if(x<0.4,b1,b1^2)",
                                  "prod(i=1:3,b1+i*x)",
                                  "b1*sqrt(0*x)+b1",
                                  "sin(b1+1e10)"};
  for (char const* name :
       {"sqrt",  "exp",   "log",   "sin",   "cos",  "tan",   "asin", "acos", "atan", "sinh", "cosh",  "tanh",
        "asinh", "atanh", "expm1", "log1p", "log2", "log10", "cbrt", "abs",  "erf",  "erfc", "gamma", "lgamma"}) {
    models.push_back(name + std::string("(b1*x)"));
  }
  for (std::string const& text : models) {
    Model const model(Expression::residual("y = " + text, table.names), table);
    constexpr double at = 0.625, step = 0x1p-16;
    double squares = 0;
    for (Index i = 0; i < model.rows(); ++i) {
      squares += std::pow((model.residual().value(Point{at + step}, model.row(i)) -
                           model.residual().value(Point{at - step}, model.row(i))) /
                              (2 * step),
                          2);
    }
    double const error =
        Fit(context().exec(), model).uncertainty(context().exec(), cube(1, 0, 1), Point{at}).unscaled_errors[0];
    EXPECT_NEAR(error * std::sqrt(squares), 1, 1e-7) << text;  // The differences are off by about the step squared.
  }
}

TEST(Fit, FindsManyParametersAndOneOnABound) {
  Table const table =
      table_of(60, 0, [](double x) { return std::cos(x) + 2 * std::cos(22 * x) - 5 * std::cos(33 * x); });
  Model const model(Expression::residual("sum(k=1:n, b[k]*cos(3*k*x + (k==1)*-2*x)) = y", table.names, 11), table);
  Fit const fit(context().exec(), model);
  Bounds bounds = cube(11, -4, 4);
  OptimizeOptions const options{.method = Method::automatic, .population = 6, .evaluations = 400};
  Found const found = minimise(fit, bounds, options);
  EXPECT_EQ(found.point[10], -4);
  EXPECT_EQ(minimise(fit, bounds, options, alone()).essence(), found.essence());
  // The problem is convex, so it has the minimum that it has with that parameter fixed, and no step inwards gains.
  bounds.upper[10] = -4;
  EXPECT_NEAR(minimise(fit, bounds, options).result.best_value / found.result.best_value, 1, 1e-12);
  Uncertainty const uncertainty = fit.uncertainty(context().exec(), bounds, found.point);
  EXPECT_EQ(uncertainty.standard_errors[10], 0);
  EXPECT_EQ(uncertainty.degrees_of_freedom, 50);
}

TEST(Fit, ParametersThatTheDataDoNotDetermineHaveNoError) {
  Table const table = table_of(20, 0.1, [](double x) { return x; });
  Fit const fit(context().exec(), Model(Expression::residual("y = b1*b2*x + b4", table.names), table));
  EXPECT_THAT(fit.uncertainty(context().exec(), cube(4, 0, 9), Point{1, 2, 3, 4}).standard_errors,
              testing::ElementsAre(testing::IsNan(), testing::IsNan(), testing::IsNan(), testing::Gt(0)));
}

TEST(Fit, AnEqualityGivesWhatEliminatingAParameterDoes) {
  Table const table = table_of(30, 0.1, [](double x) { return 0.3 * x + 0.7 * x * x + 2; });
  Exec const& exec = context().exec();
  Fit const free(exec, Model(Expression::residual("y = b1*x + (1 - b1)*x^2 + b2", table.names), table));
  Fit const tied(exec, Model(Expression::residual("y = b1*x + b3*x^2 + b2", table.names), table));
  Expression const equality = Expression::violation({"b1 + b3 == 1"}, 3, 'b');
  Formula<double> const violation(exec, equality);
  OptimizeOptions const options{.method = Method::automatic, .evaluations = 500};
  Point const expected = minimise(free, cube(2, -9, 9), options).point;
  Point const found = minimise(tied, cube(3, -9, 9), options, context(), &violation).point;
  EXPECT_NEAR(found[0], expected[0], 1e-7);
  Uncertainty const one = free.uncertainty(exec, cube(2, -9, 9), expected);
  Uncertainty const other = tied.uncertainty(exec, cube(3, -9, 9), found, &equality);
  EXPECT_EQ(other.degrees_of_freedom, 28);
  EXPECT_THAT(other.standard_errors,
              testing::Pointwise(testing::DoubleNear(1e-7),
                                 {one.standard_errors[0], one.standard_errors[1], one.standard_errors[0]}));
}

TEST(Fit, RefusesModelsAndDataThatMakeNoSense) {
  Table const table = table_of(4, 0, [](double x) { return 0.5 - x; });
  auto const refusal = [&](std::string const& text, std::string const& sigma = {}) {
    return test::input_error(
        [&] { Fit(context().exec(), Model(Expression::residual(text, table.names), table, sigma)); });
  };
  EXPECT_THAT(refusal("log(y) = b1*x"), HasSubstr("in row 3 of the data, the left side"));
  EXPECT_THAT(refusal("x = b1", "y"), HasSubstr("in row 3 of the data, y is not positive"));
  EXPECT_THAT(refusal("y = b1*t"), HasSubstr("the columns 'x', 'y', 's'"));
  EXPECT_THAT(refusal("b1*x"), HasSubstr("'='"));
  EXPECT_THAT(refusal("y = 2*x"), HasSubstr("no parameter"));
  EXPECT_THAT(refusal("b1 = 2"), HasSubstr("no column"));
  EXPECT_THAT(refusal("y = b1*x + e"), HasSubstr("error term"));
  EXPECT_THAT(refusal("y = b501"), HasSubstr("the limit is 500"));
}

}  // namespace
}  // namespace quadriga::optimize
