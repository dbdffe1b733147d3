// Pausing a solve, looking at it, and going on from there.
#include "tests/krylov/systems.hpp"

namespace quadriga::krylov {
namespace {

using namespace test;

/// Solves with a new solver after every `steps` pauses, as a job that is requeued does.
Solved solve_in_parts(WholeMatrix const& matrix, Values const& b, Method method, Index steps) {
  SparseOperator<double> const a(context(), matrix.distribute());
  Vector<double> const x = distribute(Values(matrix.columns));
  Index asked = 0;
  SolveOptions const options{.rtol = 1e-10, .pause = [&] { return ++asked % steps == 0; }};
  SolveResult result = Solver<double>(context(), a, method).solve(distribute(b), x, options);
  EXPECT_EQ(result.stop, Stop::interrupted);
  while (result.stop == Stop::interrupted) {
    Position const from = result.position();
    result = Solver<double>(context(), a, method).resume(a, distribute(b), x, from, {}, options);
    EXPECT_GT(result.iterations, from.iterations);
  }
  return {result, collect(x), {}};
}

TEST(Resume, EveryMethodReachesTheSolutionInParts) {
  std::mt19937 random(1);
  WholeMatrix const a = laplacian(90, 1, random);
  Values const x = random_values(90, random);
  for (Method const method : all_methods) {
    Solved const solved = solve_in_parts(a, a.times(x), method, runs_on_host || comm().size() > 1 ? 9 : 1);
    EXPECT_EQ(solved.stop, Stop::converged) << int(method);
    EXPECT_LE(distance(solved.x, x), 1e-8 * norm(x)) << int(method);  // The condition number is below 100.
  }
}

TEST(Resume, TheShortestSolutionSurvivesIteratesThatRanAlongTheNullSpace) {
  std::mt19937 random(2);
  WholeMatrix const a = laplacian(70, 0, random);
  Values const x = a.times(random_values(70, random));
  Values b = a.times(x);
  for (Number& item : b) item += 1;
  for (Method const method : {Method::minres_qlp, Method::automatic, Method::lsmr}) {
    Solved const solved = solve_in_parts(a, b, method, runs_on_host || comm().size() > 1 ? 32 : 2);
    EXPECT_EQ(solved.stop, Stop::least_squares) << int(method);
    EXPECT_LE(distance(solved.x, x), 1e-5 * norm(x))
        << int(method);  // The floor of least squares, times the condition.
  }
}

TEST(Resume, ASnapshotIsTheIterateAndLeavesTheSolveAlone) {
  std::mt19937 random(3);
  WholeMatrix const matrix = laplacian(90, 0.1, random);
  Values const b = random_values(90, random);
  sparse::Rows<double> const rows = matrix.distribute();
  SparseOperator<double> const a(context(), rows);
  auto const jacobi = make_preconditioner(context(), a, rows, {});
  for (Method const method : all_methods) {
    bool const normal = method == Method::lsqr || method == Method::lsmr;
    Solver<double> solver(context(), a, {method, normal ? nullptr : jacobi.get(), 7});
    Vector<double> const plain = distribute(Values(90)), watched = distribute(Values(90)),
                         seen = distribute(Values(90));
    solver.solve(distribute(b), plain, {.rtol = 1e-12});
    std::optional<Position> first;
    Values iterate;
    auto const look = [&] {
      Position const now = solver.snapshot(seen);
      if (!first && now.iterations >= 3) std::tie(first, iterate) = std::pair(now, collect(seen));
      return false;
    };
    solver.solve(distribute(b), watched, {.rtol = 1e-12, .pause = look});
    EXPECT_EQ(collect(watched), collect(plain)) << int(method);

    ASSERT_TRUE(first) << int(method);
    zero(context().exec(), seen);
    solver.solve(distribute(b), seen, {.rtol = 1e-12, .max_iterations = first->iterations});
    EXPECT_LE(distance(iterate, collect(seen)), 1e-14 * norm(iterate)) << int(method);
  }
}

}  // namespace
}  // namespace quadriga::krylov
