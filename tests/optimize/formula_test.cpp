#include "quadriga/core/optimize/formula.hpp"

#include <numbers>
#include <random>

#include "tests/optimize/support.hpp"

namespace quadriga::optimize {
namespace {

double formula_at(std::string const& text, Point const& point) {
  return scores_of(Formula<double>(context().exec(), Expression::objective(text, std::ssize(point))), point,
                   std::ssize(point))[0];
}

std::string mistake_in(std::string const& text, std::optional<Index> dimension = 3) {
  return test::input_error([&] { (void)Expression::objective(text, dimension); });
}

TEST(Formula, MeansWhatMathematicsDoes) {
  Point const x{2, -3, 0.5};
  std::vector<std::pair<std::string, double>> const cases{
      {"-x1^2", -4},
      {"x1^x1^3", 256},
      {"x1**-1 + 2^-x1", 0.75},
      {"x1 - x2 - x3", 4.5},
      {"12 / x1 / x2", -2},
      {"1 - (x1 - x2 * x3)", -2.5},
      {"x2^3 + x2^-2 + x2^0", -27 + 1.0 / 9 + 1},
      {"X1 * [x2 + 1.5D1] + .5e1", 29},
      {"(x1 > x2) + 2 * (x1 <= 2) + 4 * (x1 == x3) + 8 * (x1 != x3)", 11},
      {"x1 < 0 || x2 < 0 && !(x3 >= 1)", 1},
      {"if(x2 > 0, sqrt(x2), -x2)", 3},
      {"min(x1, x2, x3) + max(x1, 7) + mod(x2, x1) + abs(x2) + sign(x2) + round(x3) + floor(-x3) + ceil(x3)", 7},
      {"cos(0 * x1) + sin(pi * x3) + LOG(e) + hypot(x2, 4) + gamma(x1 + 3)", 32},
      {"sum(i=1:n, i * x[i])", -2.5},
      {"prod(k=2:N, x[k - 1] + x(k))", 2.5},
      {"sum(i=1:n, sum(j=i+1:n, x[i] * x[j]))", -6.5},
      {"sum(i=1:3, x[mod(i, 3) + 1] * x[n + 1 - i])", -1.5 - 1.5 + 4},
      {"sum(i=2:1, x[9]) + prod(i=1:0, x1) + sum(i=-1:1, prod(j=1:2, i + j))", 9}};
  for (auto const& [text, value] : cases) {
    EXPECT_DOUBLE_EQ(formula_at(text, x), value) << text;
    EXPECT_DOUBLE_EQ(Expression::objective(text, 3).value(x), value) << text;
  }
  for (char const* text : {"sqrt(x2)", "log(x2) > 0", "max(1, asin(x1))", "if(0 / (x1 - 2), 1, 2)", "x2^x3"}) {
    EXPECT_TRUE(std::isnan(formula_at(text, x))) << text;
  }
}

TEST(Formula, SinesAreRightToTheLastPlaces) {
  std::mt19937 random(3);
  Point angles{0, 1e-300, 1e-9, 1e9, -3e17};
  for (int k = -40; k < 40; ++k) angles.push_back(k * k * k * std::numbers::pi / 2);
  for (int k = 0; k < 4000; ++k)
    angles.push_back(std::uniform_real_distribution<>(-1, 1)(random) * std::pow(10, k % 10));
  Point const sines = scores_of(Formula<double>(context().exec(), Expression::objective("sin(x1)")), angles, 1);
  Point const cosines = scores_of(Formula<double>(context().exec(), Expression::objective("cos(x1)")), angles, 1);
  for (std::size_t i = 0; i < angles.size(); ++i) {
    EXPECT_DOUBLE_EQ(sines[i], std::sin(angles[i])) << angles[i];
    EXPECT_DOUBLE_EQ(cosines[i], std::cos(angles[i])) << angles[i];
    EXPECT_LE(std::max(std::abs(sines[i]), std::abs(cosines[i])), 1);
  }
  EXPECT_EQ(cosines[0], 1);
}

std::string random_formula(std::mt19937& random, int depth, int counters) {
  auto const inner = [&] { return random_formula(random, depth - 1, counters); };
  auto const one_of = [&](std::vector<std::string> const& words) { return words[random() % words.size()]; };
  std::string const counter = counters == 0 ? "2" : std::string(1, char('i' + random() % counters));
  switch (depth == 0 ? 0 : 1 + random() % 7) {
    case 0:
      return one_of(
          {"x1", "x4", "0.75", "3", counter, "x[" + counter + "]", "x[" + counter + "+1]", "x[5-" + counter + "]"});
    case 1:
      return one_of({"-", "sin", "cos", "atan", "tanh", "abs", "erf", "cbrt", "asinh"}) + "(" + inner() + ")";
    case 2:
      return "(" + inner() + ")^" + one_of({"2", "3", "-1"});
    case 3:
      return one_of({"sum(", "prod("}) + char('i' + counters) + "=" + one_of({"1", counter}) + ":3," +
             random_formula(random, depth - 1, counters + 1) + ")";
    case 4:
      return one_of({"min(", "hypot(", "if(x2<x3,"}) + inner() + "," + inner() + ")";
    default:
      return "(" + inner() + one_of({"+", "-", "*", "/"}) + inner() + one_of({"+", "-", "*"}) + inner() + ")";
  }
}

TEST(Formula, KernelsAgreeWithTheWalkOnRandomFormulas) {
  std::mt19937 random(5 + comm().rank());
  for (int trial = 0; trial < 200; ++trial) {
    // The larger dimension takes the kernel in which a team shares the sums.
    Index const dimension = trial % 2 == 0 ? 4 : 130, count = 1 + trial % 11;
    std::string const text = random_formula(random, 4, 0);
    Expression const expression = Expression::objective(text, dimension);
    Point points(count * dimension);
    for (double& coordinate : points) coordinate = std::uniform_real_distribution<>(-2, 2)(random);
    Point const values = scores_of(Formula<double>(context().exec(), expression), points, dimension);
    for (Index i = 0; i < count; ++i) {
      auto const point = std::span(points).subspan(i * dimension, dimension);
      if (!std::isfinite(expression.value(point))) continue;
      EXPECT_TRUE(expression.has_value(point, values[i], 1e-13))
          << text << " " << values[i] << " " << expression.value(point);
    }
  }
}

TEST(Formula, ALargeBatchIsScoredWholeWhateverTheOrderOfItsVariables) {
  constexpr Index count = (1 << 18) + 5;
  Point points(3 * count), expected(count);
  for (Index i = 0; i < count; ++i) {
    double const a = points[3 * i] = double(i), b = points[3 * i + 1] = double(i % 7), c = points[3 * i + 2] = 3;
    expected[i] = c + (2 * a * a - 3) + (2 * b * b - 3) + (2 * c * c - 3) - a * b;
  }
  Expression const formula = Expression::objective("x3 + sum(i=1:n, x[i]*x[i]*2 - 3) - x1*x2", 3);
  EXPECT_TRUE(scores_of(Formula<double>(context().exec(), formula), points, 3) == expected);
}

TEST(Formula, AThousandVariablesTakeOneLine) {
  std::vector<float> points(3000, 0.5F);
  points[2999] = 0;
  Expression const rastrigin = Expression::objective("10*n + sum(i=1:n, x[i]^2 - 10*cos(2*pi*x[i]))", 1000);
  EXPECT_THAT(scores_of(Formula<float>(context().exec(), rastrigin), points, 1000),
              testing::ElementsAre(20250, 20250, 20229.75));
  EXPECT_FALSE(rastrigin.has_value(Point(1000, 0.5), 20250.001, 1e-16));
  EXPECT_EQ(Expression::objective("sum(i=1:999, x[i+1])").dimension(), 1000);
}

TEST(Formula, AMistakeIsShownWithACaret) {
  EXPECT_EQ(mistake_in("x1 + * x2"),
            "expected a number, a name or a bracket, but found '*', at character 6:\nx1 + * x2\n     ^");
  // Each case has @ before the place of its caret.
  std::vector<std::pair<std::string, std::string>> const cases{{"@", "ends where a number"},
                                                               {"2*@(x1+1", "not closed"},
                                                               {"x1@)", "found ')'"},
                                                               {"2@x1", "write * for a product"},
                                                               {"1+@sine(x1)", "not a function"},
                                                               {"@y+1", "variables are x1"},
                                                               {"x1+@x4", "no variable 4"},
                                                               {"@x0", "no variable 0"},
                                                               {"sum(i=1:n,@x[i+1])", "variable 4"},
                                                               {"x[@x1]", "numbers, n and counters"},
                                                               {"x[@n/2]", "not a whole number"},
                                                               {"@atan2(x1)", "takes 2 arguments, not 1"},
                                                               {"x1+@1e999", "range of double"},
                                                               {"x1 @\xe2\x88\x92 1", "not plain ASCII"},
                                                               {"0<x1@<1", "&&"},
                                                               {"sum(@x1)", "a counter and its range"},
                                                               {"(x1@]", "expected ')'"},
                                                               {"sum(i=1:2,x1)+@i", "'i' is not known"}};
  for (auto [text, cause] : cases) {
    std::size_t const place = text.find('@');
    std::string const message = mistake_in(text.erase(place, 1));
    EXPECT_THAT(message, testing::AllOf(HasSubstr(cause), testing::EndsWith("\n" + std::string(place, ' ') + "^")));
  }
  EXPECT_THAT(mistake_in("sum(i=1:n, x[i])", {}), HasSubstr("give --dim"));
  EXPECT_THAT(mistake_in("1 + 2", {}), HasSubstr("no variable"));
  EXPECT_THAT(test::input_error([] { (void)Expression::violation({"x1 != 1"}, 1); }), HasSubstr("compares with"));
  EXPECT_THAT(test::input_error([] { (void)Expression::violation({"x1 + 1"}, 1); }), HasSubstr("<=, >= or =="));
}

TEST(Formula, WorksUpToItsLimitsAndRefusesMore) {
  auto const nested = [](std::string const& before, std::string const& after, Index times) {
    std::string text = "x1";
    for (Index i = 0; i < times; ++i) text.insert(0, before).append(after);
    return text;
  };
  EXPECT_EQ(formula_at(nested("1+1*(", ")", deepest_nesting), {1}), deepest_nesting + 1);
  EXPECT_THAT(mistake_in(nested("(", ")", deepest_nesting + 1)), HasSubstr("nested more than 200"));
  EXPECT_THAT(mistake_in(nested("-", "", 5000)), HasSubstr("nested more than 200"));
  EXPECT_EQ(formula_at(nested("", "+1", longest_formula / 2 - 1), {1}), longest_formula / 2);
  EXPECT_THAT(mistake_in(nested("", "+1", longest_formula / 2)), HasSubstr("the limit is 100000"));
  EXPECT_EQ(formula_at(nested("sum(i=1:2,", ")", deepest_sums), {1}), 256);
  EXPECT_THAT(mistake_in(nested("sum(i=1:2,", ")", deepest_sums + 1)), HasSubstr("more than 8 deep"));
  EXPECT_EQ(formula_at(nested("x1^2+(", ")", most_pending_values + 1), {1}), most_pending_values + 2);
  EXPECT_THAT(mistake_in(nested("x1^2+(", ")", most_pending_values + 2)), HasSubstr("more than 32 values"));
  EXPECT_THAT(mistake_in("sum(i=1:1e9, sum(j=1:1e9, x1))"), HasSubstr("operations"));
}

TEST(Formula, AViolationIsTheSumOfTheShortfalls) {
  Formula<double> const violation(context().exec(),
                                  Expression::violation({"0 <= x1 <= 1, x2 > 0", "sum(i=1:n, x[i]) >= 1"}, 2));
  EXPECT_THAT(scores_of(violation, {1, 1, 3, 1, -1, -2, 1, 0}, 2), testing::ElementsAre(0, 2, 7, testing::Gt(0)));
}

}  // namespace
}  // namespace quadriga::optimize
