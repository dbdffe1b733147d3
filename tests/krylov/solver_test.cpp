#include <gmock/gmock.h>

#include "quadriga/core/krylov/matrices.hpp"
#include "quadriga/core/krylov/verify.hpp"
#include "tests/krylov/systems.hpp"

namespace quadriga::krylov {
namespace {

using namespace test;

constexpr std::array all_methods{Method::cg, Method::minres_qlp, Method::automatic};

WholeMatrix diagonal(Values const& values) {
  WholeMatrix matrix{std::ssize(values), std::ssize(values), {}};
  for (Index i = 0; i < matrix.rows; ++i) matrix.entries.push_back({i, i, values[i]});
  return matrix;
}

/// The Laplacian of a random connected graph, plus `shift` on the diagonal. Unshifted, its null vector is constant.
WholeMatrix laplacian(Index size, double shift, std::mt19937& random) {
  WholeMatrix matrix = diagonal(Values(size, shift));
  for (Index k = 0; k < 3 * (size - 1); ++k) {
    Index const i = 1 + k % (size - 1), j = Index(random() % i);
    double const weight = std::uniform_real_distribution<>(0.1, 1)(random);
    matrix.entries.insert(matrix.entries.end(), {{i, i, weight}, {j, j, weight}, {i, j, -weight}, {j, i, -weight}});
  }
  return matrix;
}

struct Solved : SolveResult {
  Values x;
};

Solved solve(WholeMatrix const& whole, Values const& b, Method method, SolveOptions const& options = {},
             Values guess = {}) {
  guess.resize(b.size());
  SparseOperator<double> const a(context(), whole.distribute());
  Solver<double> solver(context(), a, method);
  Vector<double> const x = distribute(guess);
  Solved solved{solver.solve(distribute(b), x, options), collect(x)};
  EXPECT_EQ(std::ssize(solver.residual_history()), solved.iterations + 1);
  EXPECT_NEAR(solved.residual_norm, distance(whole.times(solved.x), b), 1e-12 * norm(b));
  EXPECT_NEAR(solved.solution_norm, norm(solved.x), 1e-13 * norm(solved.x));
  return solved;
}

// The next four are the checks of Choi and Saunders, ACM TOMS Algorithm 937, whose norms are given to ten digits.

TEST(MinresQlp, FindsTheShortestSolutionOfAConsistentSingularSystem) {
  WholeMatrix const a{4, 4, {{0, 0, 1}, {0, 1, 1}, {1, 0, 1}, {1, 1, 1}, {1, 2, 1}, {2, 1, 1}, {2, 3, 1}, {3, 2, 1}}};
  Solved const solved = solve(a, {6, 9, 6, 3}, Method::minres_qlp);
  EXPECT_EQ(solved.stop, Stop::converged);
  EXPECT_EQ(solved.iterations, 3);
  EXPECT_LE(distance(solved.x, {2, 4, 3, 2}), 1e-13);
}

TEST(MinresQlp, SolvesAnIndefiniteInconsistentSystem) {
  Values values;
  for (int value = -10; value <= 10; ++value) values.push_back(value);
  Solved const solved = solve(diagonal(values), Values(21, 1), Method::minres_qlp);
  EXPECT_EQ(solved.stop, Stop::least_squares);
  EXPECT_NEAR(solved.solution_norm, 1.7605497614, 1e-9);
  EXPECT_NEAR(solved.residual_norm, 1, 1e-12);
}

TEST(MinresQlp, IsAsAccurateAndAsQuickAsItsAuthorsReport) {
  Values values(50), x(50), b(50, 1);
  for (int j = 1; j <= 48; ++j) {
    values[j - 1] = j / 50.0;
    x[j - 1] = 51 - j;
    b[j - 1] = values[j - 1] * x[j - 1];
  }
  Solved const solved = solve(diagonal(values), b, Method::minres_qlp);
  EXPECT_EQ(solved.stop, Stop::least_squares);
  EXPECT_NEAR(solved.solution_norm, 207.1714266, 1e-6);
  EXPECT_NEAR(solved.residual_norm, std::sqrt(2), 1e-12);
  EXPECT_LE(distance(solved.x, x), 1e-6);  // Theirs is 2.9e-7, and it moves by a factor of two with the order of sums.
  EXPECT_NEAR(double(solved.iterations), 46, 3);
}

TEST(MinresQlp, SolvesASystemWithManyNullVectors) {
  WholeMatrix a{400, 400, {}};
  Values b;
  for (Index i = 0; i < 400; ++i) {
    b.push_back(double(i + 1));
    for (Index j = 0; j < 400; ++j) {
      if (std::abs(i / 20 - j / 20) <= 1 && std::abs(i % 20 - j % 20) <= 1) a.entries.push_back({i, j, 1});
    }
  }
  Solved const solved = solve(a, b, Method::minres_qlp);
  EXPECT_EQ(solved.stop, Stop::least_squares);
  EXPECT_NEAR(solved.solution_norm, 818.1039436, 1e-7 * 818);  // Ten times the floor of the residual's accuracy.
  EXPECT_NEAR(solved.residual_norm, 167.5410397, 1e-7);
  EXPECT_LE(solved.normal_residual, 1e-12 + least_squares_floor);
}

TEST(MinresQlp, RecoversAPlantedSolutionHoweverInconsistentTheSystem) {
  std::mt19937 random(5);
  for (double const offset : {0.0, 1e-6, 1e-3, 1.0, 1e3}) {
    Index const size = 2 + Index(random() % 150);
    WholeMatrix const a = laplacian(size, 0, random);
    Values const x = a.times(random_values(size, random));  // In the range, and so the shortest.
    Values b = a.times(x);
    for (double& item : b) item += offset;
    for (Method const method : {Method::minres_qlp, Method::automatic}) {
      Solved const solved = solve(a, b, method, {.rtol = 1e-10});
      EXPECT_EQ(solved.stop, offset == 0 ? Stop::converged : Stop::least_squares) << offset;
      EXPECT_LE(distance(solved.x, x), 1e-5 * norm(x)) << offset;  // The floor times the condition number.
    }
  }
}

TEST(MinresQlp, GivesZeroWhenBIsANullVector) {
  std::mt19937 random(6);
  for (WholeMatrix const& a : {laplacian(40, 0, random), WholeMatrix{40, 40, {}}}) {
    Solved const solved = solve(a, Values(40, 1), Method::minres_qlp);
    EXPECT_EQ(solved.stop, Stop::least_squares);
    EXPECT_LE(norm(solved.x), 1e-12);
  }
}

TEST(MinresQlp, TellsIllConditionedFromSingular) {
  Solved const solved = solve(diagonal({1, 0.5, -1e-10}), {1, 1, 1}, Method::minres_qlp);
  EXPECT_EQ(solved.stop, Stop::converged);
  EXPECT_NEAR(solved.x[2], -1e10, 1e3);
  EXPECT_EQ(solve(diagonal({1, 0.5, -1e-10}), {1, 1, 1}, Method::minres_qlp, {.ls_tol = 1e-8}).stop,
            Stop::least_squares);
}

TEST(Solver, CgNamesItsFailureWhereMinresQlpSucceeds) {
  Solved const failed = solve(diagonal({1, 0}), {1, -1}, Method::cg);
  EXPECT_EQ(failed.stop, Stop::breakdown);
  EXPECT_TRUE(std::isfinite(norm(failed.x)));
  for (Method const method : {Method::minres_qlp, Method::automatic}) {
    Solved const solved = solve(diagonal({1, 0}), {1, -1}, method);
    EXPECT_EQ(solved.stop, Stop::least_squares);
    EXPECT_EQ(solved.method, Method::minres_qlp);
    EXPECT_LE(distance(solved.x, {1, 0}), 1e-14);
    EXPECT_LE(distance(solve(diagonal({1, 1, 0}), {1, 1, 1}, method).x, {1, 1, 0}), 1e-14);
  }
}

TEST(Solver, CgGoesOnWhileTheMatrixIsPositiveToRounding) {
  EXPECT_EQ(solve(diagonal({1, 1e-14}), {1, 1}, Method::cg).stop, Stop::converged);
  std::mt19937 random(12);
  Solved const singular = solve(laplacian(40, 0, random), Values(40, 1), Method::cg);
  EXPECT_EQ(singular.stop, Stop::breakdown);
  EXPECT_EQ(singular.solution_norm, 0);
}

TEST(Solver, ProgressForetellsTheIterations) {
  std::mt19937 random(13);
  Index foretold = 0;
  auto const note = [&](Index done, Index total) { foretold = done <= 32 ? total : foretold; };
  Solved const solved =
      solve(laplacian(300, 0.1, random), random_values(300, random), Method::cg, {.rtol = 1e-12, .progress = note});
  EXPECT_NEAR(double(foretold), double(solved.iterations), 0.5 * double(solved.iterations));
}

TEST(Solver, TrivialSystemsTakeNoMoreIterationsThanTheyNeed) {
  for (Method const method : all_methods) {
    Solved const zero = solve(diagonal({2, 4}), {0, 0}, method, {}, {1, 1});
    Solved const guessed = solve(diagonal({2, 4}), {2, 2}, method, {}, {1, 0.5});
    Solved const identity = solve(diagonal({1, 1, 1}), {1, 2, 3}, method);
    EXPECT_THAT((std::vector{zero.stop, guessed.stop, identity.stop}), testing::Each(Stop::converged));
    EXPECT_THAT((std::vector{zero.iterations, guessed.iterations, identity.iterations}), testing::ElementsAre(0, 0, 1));
    EXPECT_EQ(zero.x, (Values{0, 0}));
    EXPECT_EQ(guessed.x, (Values{1, 0.5}));
    EXPECT_LE(distance(identity.x, {1, 2, 3}), 1e-14);
  }
}

TEST(Solver, NothingDependsOnScale) {
  std::mt19937 random(7);
  WholeMatrix const a = laplacian(80, 0.1, random);
  Values const b = random_values(80, random);
  for (Method const method : all_methods) {
    Solved const plain = solve(a, b, method);
    for (auto const& [a_scale, b_scale] : {std::pair{1.0, 1e10}, {1.0, 1e-20}, {1e200, 1e250}, {1e-200, 1e-250}}) {
      WholeMatrix scaled = a;
      Values scaled_b = b;
      for (auto& entry : scaled.entries) entry.value *= a_scale;
      for (double& item : scaled_b) item *= b_scale;
      Solved const solved = solve(scaled, scaled_b, method);
      EXPECT_EQ(solved.stop, Stop::converged);
      EXPECT_EQ(solved.iterations, plain.iterations);
      EXPECT_NEAR(solved.solution_norm / (b_scale / a_scale), plain.solution_norm, 1e-8 * plain.solution_norm);
    }
  }
}

TEST(Solver, SaysSoWhenItFallsShort) {
  std::mt19937 random(8);
  WholeMatrix const a = laplacian(80, 0.01, random);
  Values const b = random_values(80, random);
  for (Method const method : all_methods) {
    for (Index const limit : {0, 1, 5, 17}) {
      Solved const solved = solve(a, b, method, {.max_iterations = limit});
      EXPECT_EQ(solved.stop, Stop::iteration_limit);
      EXPECT_EQ(solved.iterations, limit);
    }
    Solved const solved = solve(a, b, method, {.rtol = 1e-20});
    EXPECT_EQ(solved.stop, Stop::stagnation);
    EXPECT_LE(solved.relative_residual, 1e-13);
  }
}

TEST(Solver, RefusesWhatItCannotSolve) {
  std::mt19937 random(9);
  WholeMatrix lopsided = laplacian(200, 1, random);
  lopsided.entries.push_back({17, 3, 1e-5});
  EXPECT_THAT(input_error([&] { solve(lopsided, Values(200, 1), Method::cg); }), testing::HasSubstr("not symmetric"));
  EXPECT_THAT(input_error([&] { solve({3, 2, {}}, {1, 1, 1}, Method::cg); }), testing::HasSubstr("3 x 2"));
  EXPECT_THAT(input_error([&] {
                solve(diagonal({1, 1}), {1, 1, 1}, Method::cg);
              }),
              testing::HasSubstr("must be shared"));
  EXPECT_THAT(input_error([&] { solve(diagonal({1, 1}), {1, NAN}, Method::cg); }), testing::HasSubstr("not finite"));
}

TEST(Solver, ASolveAllocatesNothing) {
  SparseOperator<double> const sparse(context(), poisson3d(context(), 24));
  DenseOperator<double> const dense(context(), dense_symmetric(context(), 50, 1));
  for (auto const& [a, method] : {std::pair<Operator<double> const*, Method>{&sparse, Method::cg},
                                  {&sparse, Method::minres_qlp},
                                  {&dense, Method::automatic}}) {
    Solver<double> solver(context(), *a, method);
    Vector<double> const b = constant(context(), a->shares(), 1), x = constant(context(), a->shares(), 0);
    solver.solve(b, x, {.max_iterations = 3});  // Makes the kernels' labels and the message buffers.
    SolveResult result;
    EXPECT_EQ(count_allocations([&] { result = solver.solve(b, x); }), 0);
    EXPECT_EQ(result.stop, Stop::converged);
    EXPECT_GT(result.iterations, 30);
  }
}

/// A user's operator with no stored matrix, which also allocates and waits: the diagonal 1, 2, 3 and so on.
class Ramp final : public Operator<double> {
 public:
  [[nodiscard]] Partition const& shares() const override { return shares_; }
  void apply(ConstVector<double> const& x, Vector<double> const& y) const override {
    Values values = to_host(context().exec(), x);
    for (Index i = 0; i < std::ssize(values); ++i) values[i] *= double(shares_.first(comm().rank()) + i + 1);
    copy(context().exec(), y, values);
    context().exec().fence();
  }

 private:
  Partition shares_ = Partition::even(4, comm().size());
};

TEST(Solver, TakesAMatrixFreeOperator) {
  Vector<double> const b = distribute({12, 12, 12, 12}), x = distribute(Values(4)), y = distribute(Values(4));
  EXPECT_EQ(cg(context(), Ramp(), b, x).stop, Stop::converged);
  EXPECT_EQ(minres_qlp(context(), Ramp(), b, y).stop, Stop::converged);
  EXPECT_LE(distance(collect(x), {12, 6, 4, 3}) + distance(collect(y), {12, 6, 4, 3}), 1e-12);
}

TEST(Verify, AcceptsOnlyWhatIsTrue) {
  sparse::Rows<double> const rows = diagonal({3, 5, 1}).distribute();
  auto const accepts = [&](Values const& b, Values const& x, Stop stop) {
    Claim const claim{distribute(b), distribute(x), 1, {}, {.stop = stop, .matrix_norm = 4}};
    bool const verdict = verify(context(), rows, claim);
    EXPECT_EQ(verify(context(), to_dense(context(), rows), claim), verdict);
    return verdict;
  };
  EXPECT_TRUE(accepts({2, 2, 0}, {1, 0.5, 0}, Stop::converged));
  EXPECT_FALSE(accepts({2, 2, 0}, {1, 0.5000001, 0}, Stop::converged));
  EXPECT_FALSE(accepts({2, 2, 1}, {1, 0.5, 0}, Stop::converged));
  EXPECT_TRUE(accepts({2, 2, 1}, {1, 0.5, 0}, Stop::least_squares));
  EXPECT_FALSE(accepts({2, 2, 1}, {1, 0.50001, 0}, Stop::least_squares));
}

}  // namespace
}  // namespace quadriga::krylov
