// Singular, rectangular and damped problems, and the moves between methods.
#include <numbers>

#include "tests/krylov/systems.hpp"

namespace quadriga::krylov {
namespace {

using namespace test;

/// The symmetric matrix with these eigenvalues whose eigenvectors are sines, so that no scaling improves it.
WholeMatrix mixed(Values const& eigenvalues) {
  Index const n = std::ssize(eigenvalues);
  auto const sine = [&](Index i, Index k) {
    return std::sin(std::numbers::pi * double((i + 1) * (k + 1)) / double(n + 1));
  };
  WholeMatrix a{n, n, {}};
  for (Index place = 0; place < n * n; ++place) {
    Number sum = 0;
    for (Index k = 0; k < n; ++k) sum += sine(place / n, k) * sine(place % n, k) * eigenvalues[(37 * k) % n];
    a.entries.push_back({place / n, place % n, sum * 2.0 / double(n + 1)});
  }
  return a;
}

// The next four are the checks of Choi and Saunders, ACM TOMS Algorithm 937, whose norms are given to ten digits.

TEST(MinresQlp, FindsTheShortestSolutionOfAConsistentSingularSystem) {
  WholeMatrix const a{4, 4, {{0, 0, 1}, {0, 1, 1}, {1, 0, 1}, {1, 1, 1}, {1, 2, 1}, {2, 1, 1}, {2, 3, 1}, {3, 2, 1}}};
  Solved const solved = solve({a, {6, 9, 6, 3}, Method::minres_qlp});
  EXPECT_EQ(solved.stop, Stop::converged);
  EXPECT_EQ(solved.iterations, 3);
  EXPECT_LE(distance(solved.x, {2, 4, 3, 2}), 1e-13);
}

TEST(MinresQlp, SolvesAnIndefiniteInconsistentSystem) {
  Values values;
  for (int value = -10; value <= 10; ++value) values.emplace_back(value);
  Solved const solved = solve({diagonal(values), Values(21, 1), Method::minres_qlp});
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
  Solved const solved = solve({diagonal(values), b, Method::minres_qlp});
  EXPECT_EQ(solved.stop, Stop::least_squares);
  EXPECT_NEAR(solved.solution_norm, 207.1714266, 1e-6);
  EXPECT_NEAR(solved.residual_norm, std::sqrt(2), 1e-12);
  EXPECT_LE(distance(solved.x, x), 1e-6);  // Theirs is 2.9e-7, and it moves by a factor of two with the order of sums.
  EXPECT_NEAR(double(solved.iterations), 46, 6);  // That order also decides whether a short second cycle follows.
}

TEST(MinresQlp, SolvesASystemWithManyNullVectors) {
  WholeMatrix a{400, 400, {}};
  Values b;
  for (Index i = 0; i < 400; ++i) {
    b.emplace_back(double(i + 1));
    for (Index j = 0; j < 400; ++j) {
      if (std::abs(i / 20 - j / 20) <= 1 && std::abs(i % 20 - j % 20) <= 1) a.entries.push_back({i, j, 1});
    }
  }
  Solved const solved = solve({a, b, Method::minres_qlp});
  EXPECT_EQ(solved.stop, Stop::least_squares);
  EXPECT_NEAR(solved.solution_norm, 818.1039436, 1e-7 * 818);  // Ten times the floor of the residual's accuracy.
  EXPECT_NEAR(solved.residual_norm, 167.5410397, 1e-7);
  EXPECT_LE(solved.normal_residual, 1e-12 + least_squares_floor);
}

TEST(Singular, RecoversAPlantedSolutionHoweverInconsistentTheSystem) {
  std::mt19937 random(5);
  for (double const offset : {0.0, 1e-6, 1e-3, 1.0, 1e3}) {
    Index const size = 2 + Index(random() % 150);
    WholeMatrix const a = laplacian(size, 0, random);
    Values const x = a.times(random_values(size, random));  // In the range, and so the shortest.
    Values b = a.times(x);
    for (Number& item : b) item += offset;
    for (Method const method : {Method::minres, Method::minres_qlp, Method::automatic, Method::lsqr, Method::lsmr}) {
      Solved const solved = solve({a, b, method, {.rtol = 1e-10}});
      if (method == Method::minres && solved.cause == Cause::singular) continue;  // Its null vectors can be too coarse.
      EXPECT_EQ(solved.stop, offset == 0 ? Stop::converged : Stop::least_squares) << offset << " " << int(method);
      EXPECT_LE(distance(solved.x, x), 1e-5 * norm(x))
          << offset << " " << int(method);  // The floor times the condition number.
    }
  }
}

TEST(MinresQlp, GivesZeroWhenBIsANullVector) {
  std::mt19937 random(6);
  for (WholeMatrix const& a : {laplacian(40, 0, random), WholeMatrix{40, 40, {}}}) {
    Solved const solved = solve({a, Values(40, 1), Method::minres_qlp});
    EXPECT_EQ(solved.stop, Stop::least_squares);
    EXPECT_LE(norm(solved.x), 1e-12);
  }
}

TEST(MinresQlp, TellsIllConditionedFromSingular) {
  WholeMatrix const a{2, 2, {{0, 0, 1}, {0, 1, 1}, {1, 0, 1}, {1, 1, 1 - 0x1p-33}}};
  Solved const solved = solve({a, {1, 0}, Method::minres_qlp});
  EXPECT_THAT(solved.stop, testing::AnyOf(Stop::converged, Stop::rounding_limit));
  EXPECT_NEAR(solved.x[1].real(), 0x1p33, 1e-5 * 0x1p33);  // The condition number times the unit roundoff.
  EXPECT_EQ(solve({a, {1, 0}, Method::minres_qlp, {.ls_tol = 1e-8}}).stop, Stop::least_squares);
}

TEST(Singular, CgNamesItsFailureWhereMinresQlpSucceeds) {
  Solved const failed = solve({diagonal({1, 0}), {1, -1}, Method::cg});
  EXPECT_EQ(failed.stop, Stop::breakdown);
  EXPECT_TRUE(std::isfinite(norm(failed.x)));
  for (Method const method : {Method::minres_qlp, Method::automatic}) {
    Solved const solved = solve({diagonal({1, 0}), {1, -1}, method});
    EXPECT_EQ(solved.stop, Stop::least_squares);
    EXPECT_EQ(solved.method, Method::minres_qlp);
    EXPECT_LE(distance(solved.x, {1, 0}), 1e-14);
    EXPECT_LE(distance(solve({diagonal({1, 1, 0}), {1, 1, 1}, method}).x, {1, 1, 0}), 1e-14);
  }
}

TEST(Singular, APreconditionerDoesNotChangeTheLeastSquaresSolution) {
  std::mt19937 random(14);
  WholeMatrix one_part = laplacian(260, 0, random), two_parts = one_part;
  two_parts.rows = two_parts.columns = 300;
  for (auto const& entry : laplacian(40, 0, random).entries) {
    two_parts.entries.push_back({entry.row + 260, entry.column + 260, entry.value});
  }
  for (WholeMatrix const& a : {one_part, two_parts}) {
    Values const b = random_values(a.rows, random), expected = solve({a, b, Method::lsqr}).x;
    for (Preconditioning const kind : {Preconditioning::jacobi, Preconditioning::amg}) {
      Solved const solved = solve({.a = a, .b = b, .precond = {{kind}}});
      EXPECT_EQ(solved.stop, Stop::least_squares);
      EXPECT_LE(distance(solved.x, expected), 1e-5 * norm(expected)) << a.rows << " " << int(kind);
    }
  }
}

TEST(Singular, ANonsymmetricSystemEndsInLsmrAndGmresNamesItsFailure) {
  WholeMatrix a{3, 3, {}};
  for (Index k = 0; k < 9; ++k) a.entries.push_back({k / 3, k % 3, double(k + 1)});
  Solved const solved = solve({a, {1, 0, 0}});
  EXPECT_EQ(std::pair(solved.stop, solved.method), std::pair(Stop::least_squares, Method::lsmr));
  EXPECT_LE(distance(solved.x, {-23.0 / 36, -2.0 / 36, 19.0 / 36}), 1e-12);  // The pseudoinverse's first column.
  EXPECT_THAT(solve({a, {1, 0, 0}, Method::gmres}).stop, testing::AnyOf(Stop::breakdown, Stop::stagnation));
}

TEST(Singular, SinglePrecisionDoesNotTakeIllConditionedForSingular) {
  Values values;
  for (int i = 0; i < 30; ++i) values.emplace_back(std::pow(10, -0.3 * i));
  for (Method const method : {Method::minres_qlp, Method::lsqr, Method::automatic}) {
    EXPECT_NE(solve<float>({mixed(values), Values(30, 1), method, {.rtol = 1e-4}}).stop, Stop::least_squares);
    Solved const singular = solve<float>({diagonal({1, 2, -3, 0}), Values(4, 1), method, {.rtol = 1e-4}});
    EXPECT_EQ(singular.stop, Stop::least_squares);
    EXPECT_LE(distance(singular.x, {1, 0.5, -1.0 / 3, 0}), 1e-5);
  }
}

template <class T>
class LeastSquares : public testing::Test {};
TYPED_TEST_SUITE(LeastSquares, Scalars);

TYPED_TEST(LeastSquares, TheNormalEquationsHoldWithAndWithoutDamping) {
  using T = TypeParam;
  std::mt19937 random(15);
  WholeMatrix const a = random_matrix(70, 23, 3, 4, random, is_complex<T>);
  Values const b = random_values(70, random, is_complex<T>), guess = random_values(23, random, is_complex<T>);
  for (Method const method : {Method::lsqr, Method::lsmr, Method::automatic}) {
    for (double const damp : {0.0, 3.0}) {
      Solved const solved = solve<T>({.a = a, .b = b, .method = method, .guess = guess, .damp = damp});
      EXPECT_EQ(solved.stop, Stop::least_squares);
      Values left = a.adjoint().times(a.times(solved.x));
      for (std::size_t i = 0; i < left.size(); ++i) left[i] += damp * damp * solved.x[i];
      EXPECT_LE(distance(left, a.adjoint().times(b)), 10 * easy_tolerance<T> * norm(left));
    }
  }
}

TYPED_TEST(LeastSquares, AWideSystemGetsItsShortestSolution) {
  using T = TypeParam;
  std::mt19937 random(16);
  WholeMatrix const a = random_matrix(20, 55, 4, 6, random, is_complex<T>);
  Values const x = a.adjoint().times(random_values(20, random, is_complex<T>));
  for (Method const method : {Method::lsqr, Method::lsmr}) {
    Solved const solved = solve<T>({a, a.times(x), method, {.rtol = easy_tolerance<T>}});
    EXPECT_EQ(solved.stop, Stop::converged);
    EXPECT_LE(distance(solved.x, x), 10 * easy_tolerance<T> * norm(x));
  }
}

TEST(Automatic, ChoosesByShapeAndSymmetryAndSaysWhy) {
  std::mt19937 random(17);
  std::vector<std::tuple<WholeMatrix, Method, char const*>> const cases{
      {laplacian(40, 1, random), Method::cg, "symmetric"},
      {diagonal({1, -2, 3}), Method::minres_qlp, "indefinite"},
      {random_matrix(40, 40, 3, 5, random), Method::gmres, "not symmetric"},
      {random_matrix(20, 40, 3, 5, random), Method::lsmr, "not square"}};
  for (auto const& [a, method, reason] : cases) {
    Solved const solved = solve({a, random_values(a.rows, random)});
    EXPECT_EQ(std::pair(solved.stop, solved.method), std::pair(Stop::converged, method));
    EXPECT_THAT(solved.reason, testing::HasSubstr(reason));
  }
}

TEST(Automatic, LengthensTheRestartWhereGmresStalls) {
  WholeMatrix cyclic{50, 50, {}};  // No step before the last gains anything.
  for (Index i = 0; i < 50; ++i) cyclic.entries.push_back({(i + 1) % 50, i, 1});
  Values b(50);
  b[0] = 1;
  Solved const stalled = solve({cyclic, b, Method::gmres});
  EXPECT_EQ(std::pair(stalled.stop, stalled.cause), std::pair(Stop::stagnation, Cause::slow_restarts));
  EXPECT_EQ(solve({cyclic, b}).stop, Stop::converged);
}

TEST(Automatic, AnIndefinitePreconditionerLeadsToGmres) {
  std::mt19937 random(18);
  Problem problem{.a = laplacian(30, -2, random), .b = random_values(30, random), .precond = {{Preconditioning::ilu}}};
  Solved const solved = solve(problem);
  EXPECT_EQ(std::pair(solved.stop, solved.method), std::pair(Stop::converged, Method::gmres));
  problem.method = Method::minres;
  EXPECT_EQ(solve(problem).cause, Cause::preconditioner);
}

TEST(Reorthogonalisation, SolvesASmallSystemThatWouldTakeTooLongWithoutIt) {
  Values values;
  for (int i = 0; i < 90; ++i) values.emplace_back(std::pow(10, -0.1 * i));
  WholeMatrix const a = mixed(values);
  for (Method const method : {Method::minres_qlp, Method::lsmr}) {
    Solved const solved = solve({a, Values(90, 1), method, {.rtol = 1e-6, .max_iterations = 2000}});
    EXPECT_EQ(solved.stop, Stop::converged);
    EXPECT_THAT(solved.reason, testing::HasSubstr("kept orthogonal"));
  }
}

}  // namespace
}  // namespace quadriga::krylov
