// What every method promises.
#include "quadriga/core/krylov/verify/verify.hpp"
#include "tests/krylov/systems.hpp"

namespace quadriga::krylov {
namespace {

using namespace test;

template <class T>
class EveryType : public testing::Test {};
TYPED_TEST_SUITE(EveryType, Scalars);

TYPED_TEST(EveryType, EachMethodRecoversAPlantedSolution) {
  using T = TypeParam;
  std::mt19937 random(1);
  for (Method const method : all_methods) {
    Index const size = 2 + Index(random() % 120);
    bool const hermitian = method == Method::cg || method == Method::minres || method == Method::minres_qlp;
    WholeMatrix const a =
        hermitian ? laplacian(size, 2, random, is_complex<T>) : random_matrix(size, size, 3, 5, random, is_complex<T>);
    Values const x = random_values(size, random, is_complex<T>);
    Solved const solved =
        solve<T>({.a = a, .b = a.times(x), .method = method, .options = {.rtol = easy_tolerance<T>}, .restart = 7});
    EXPECT_EQ(solved.stop, Stop::converged) << int(method);
    EXPECT_LE(distance(solved.x, x), 20 * easy_tolerance<T> * norm(x)) << int(method);  // Above the condition number.
  }
}

TEST(Solver, TheHistoryFollowsTheTrueResidual) {
  std::mt19937 random(2);
  Problem problem{laplacian(90, 1, random, true), random_values(90, random, true)};
  problem.options.max_iterations = 9;
  for (Method const method : all_methods) {
    for (bool const preconditioned : {false, true}) {
      problem.method = method;
      problem.precond = preconditioned ? std::optional(PreconditionerOptions{}) : std::nullopt;
      Solved const solved = solve<ComplexDouble>(problem);
      EXPECT_NEAR(solved.history.back(), solved.residual_norm, 1e-8 * solved.residual_norm) << int(method);
    }
  }
}

TEST(Solver, EstimatesNormAndConditionFromBelow) {
  Values values;
  for (int i = 1; i <= 40; ++i) values.emplace_back(i);
  for (Method const method : all_methods) {
    Solved const solved = solve({.a = diagonal(values), .b = Values(40, 1), .method = method, .restart = 40});
    EXPECT_THAT(solved.matrix_norm, testing::AllOf(testing::Gt(30), testing::Le(40 + 1e-9)));
    if (method == Method::bicgstab) {
      EXPECT_TRUE(std::isnan(solved.condition));
    } else {
      EXPECT_THAT(solved.condition, testing::AllOf(testing::Gt(10), testing::Le(40 + 1e-9))) << int(method);
    }
  }
}

TEST(Solver, SingleReductionAndPipelinedCgTakeTheSameSteps) {
  for (auto const form : {&Problem::single_reduction, &Problem::pipelined}) {
    std::mt19937 random(3);
    Problem problem{laplacian(150, 0.5, random), random_values(150, random), Method::cg};
    for (auto const precond : {std::optional<PreconditionerOptions>(), std::optional(PreconditionerOptions{})}) {
      problem.precond = precond;
      problem.*form = false;
      Solved const usual = solve(problem);
      problem.*form = true;
      Solved const merged = solve(problem);
      EXPECT_EQ(merged.stop, Stop::converged);
      EXPECT_NEAR(double(merged.iterations), double(usual.iterations), 1);
      EXPECT_NEAR(merged.history.at(10), usual.history.at(10), 1e-9 * usual.history.at(10));
    }
    Problem indefinite{diagonal({1, -2}), {1, 1}, Method::cg};
    indefinite.*form = true;
    EXPECT_EQ(solve(indefinite).cause, Cause::indefinite);
  }
}

/// The residual norms of unrestarted GMRES with the textbook's modified Gram-Schmidt, relative to |b|.
std::vector<double> textbook_gmres(WholeMatrix const& a, Values const& b, double tolerance) {
  std::vector<Values> basis;
  Values w = b, left_null{1};  // u with u^H H = 0, of which the residual's norm is |u_0| / |u|.
  std::vector<double> residuals{1};
  while (residuals.back() > tolerance) {
    double const size = norm(w);
    for (Number& item : w) item /= size;
    basis.push_back(w);
    w = a.times(w);
    Number sum = 0;
    for (std::size_t j = 0; j < basis.size(); ++j) {
      Number const h = dot(basis[j], w);
      for (std::size_t i = 0; i < w.size(); ++i) w[i] -= h * basis[j][i];
      sum += std::conj(h) * left_null[j];
    }
    left_null.push_back(-sum / norm(w));
    residuals.push_back(1 / norm(left_null));
  }
  return residuals;
}

/// Hides an operator's entries, and so keeps it from being equilibrated.
class OnlyProducts final : public Operator<ComplexDouble> {
 public:
  explicit OnlyProducts(Operator const& a) : a_(&a) {}
  [[nodiscard]] Partition const& shares() const override { return a_->shares(); }
  void apply(ConstVector<ComplexDouble> const& x, Vector<ComplexDouble> const& y) const override { a_->apply(x, y); }

 private:
  Operator const* a_;
};

TEST(Gmres, TakesTheStepsOfModifiedGramSchmidtOnAnIllConditionedMatrix) {
  std::mt19937 random(4);
  WholeMatrix a = random_matrix(120, 120, 3, 4, random, true);
  for (auto& entry : a.entries) entry.value *= std::pow(10, -0.06 * double(entry.column));
  Values const b = random_values(120, random, true);
  std::vector<double> const expected = textbook_gmres(a, b, 1e-7);
  SparseOperator<ComplexDouble> const stored(context(), a.distribute<ComplexDouble>());
  OnlyProducts const unscaled(stored);
  Solver<ComplexDouble> solver(context(), unscaled, {.method = Method::gmres, .restart = 120});
  SolveResult const result =
      solver.solve(distribute<ComplexDouble>(b), distribute<ComplexDouble>(Values(120)), {.rtol = 1e-7});
  EXPECT_NEAR(double(result.iterations), double(expected.size() - 1), 2);
  EXPECT_NEAR(solver.residual_history()[100] / norm(b), expected.at(100), 1e-5 * expected.at(100));
}

TEST(Solver, CgGoesOnWhileTheMatrixIsPositiveToRounding) {
  EXPECT_EQ(solve({diagonal({1, 1e-14}), {1, 1}, Method::cg}).stop, Stop::converged);
  std::mt19937 random(12);
  Solved const singular = solve({laplacian(40, 0, random), Values(40, 1), Method::cg});
  EXPECT_EQ(singular.stop, Stop::breakdown);
  EXPECT_EQ(singular.solution_norm, 0);
}

TEST(Solver, BicgstabStartsAgainWhenADivisorVanishes) {
  WholeMatrix const a{3, 3, {{0, 1, 1}, {1, 0, 2}, {1, 1, 1}, {2, 2, 3}, {2, 0, 1}}};  // b.Ab is zero.
  EXPECT_EQ(solve({a, {1, 0, 0}, Method::bicgstab}).stop, Stop::converged);
  Solved const skew = solve({{2, 2, {{0, 1, 1}, {1, 0, -1}}}, {1, 2}, Method::bicgstab});
  EXPECT_EQ(std::pair(skew.stop, skew.cause), std::pair(Stop::breakdown, Cause::lost_direction));
}

TEST(Solver, ProgressForetellsTheIterations) {
  std::mt19937 random(13);
  Index foretold = 0;
  auto const note = [&](Index done, Index total) { foretold = done <= 32 ? total : foretold; };
  Solved const solved =
      solve({laplacian(300, 0.1, random), random_values(300, random), Method::cg, {.rtol = 1e-12, .progress = note}});
  EXPECT_NEAR(double(foretold), double(solved.iterations), 0.5 * double(solved.iterations));
}

TEST(Solver, TrivialSystemsTakeNoMoreIterationsThanTheyNeed) {
  for (Method const method : all_methods) {
    Solved const zero = solve({diagonal({2, 4}), {0, 0}, method, {}, {1, 1}});
    Solved const guessed = solve({diagonal({2, 4}), {2, 2}, method, {}, {1, 0.5}});
    Solved const identity = solve({diagonal({1, 1, 1}), {1, 2, 3}, method});
    EXPECT_THAT((std::vector{zero.stop, guessed.stop, identity.stop}), testing::Each(Stop::converged));
    EXPECT_THAT((std::vector{zero.iterations, guessed.iterations, identity.iterations}), testing::ElementsAre(0, 0, 1));
    EXPECT_EQ(zero.x, (Values{0, 0}));
    EXPECT_EQ(guessed.x, (Values{1, 0.5}));
    EXPECT_LE(distance(identity.x, {1, 2, 3}), 1e-14);
  }
}

TEST(Solver, TwoRowsOnAnyRanksGiveTheSameAnswer) {
  for (Method const method : all_methods) {
    Solved const solved = solve({{2, 2, {{0, 0, 2}, {0, 1, 1}, {1, 0, 1}, {1, 1, 3}}}, {4, 7}, method});
    EXPECT_LE(distance(solved.x, {1, 2}), 1e-13) << int(method);
  }
}

TEST(Solver, NothingDependsOnScale) {
  std::mt19937 random(7);
  Problem const plain{laplacian(30, 20, random), random_values(30, random)};  // Done before rounding errors grow.
  for (Method const method : all_methods) {
    Problem problem = plain;
    problem.method = method;
    if (method == Method::automatic || method == Method::minres || method == Method::fgmres) problem.precond.emplace();
    Solved const expected = solve(problem);
    for (auto const& [a_scale, b_scale] : {std::pair{1.0, 1e10}, {1.0, 1e-20}, {1e200, 1e250}, {1e-200, 1e-250}}) {
      problem.a = plain.a.scaled(a_scale);
      problem.b = diagonal(plain.b).times(Values(30, b_scale));
      Solved const solved = solve(problem);
      EXPECT_EQ(solved.stop, Stop::converged);
      EXPECT_EQ(solved.iterations, expected.iterations) << int(method);
      EXPECT_NEAR(solved.solution_norm / (b_scale / a_scale), expected.solution_norm, 1e-8 * expected.solution_norm);
    }
  }
}

TEST(Solver, SaysSoWhenItFallsShort) {
  std::mt19937 random(8);
  WholeMatrix const a = laplacian(40, 1, random);
  Values const b = random_values(40, random);
  for (Method const method : all_methods) {
    for (Index const limit : {0, 1, 5}) {
      Solved const solved = solve({a, b, method, {.max_iterations = limit}});
      EXPECT_EQ(std::pair(solved.stop, solved.iterations), std::pair(Stop::iteration_limit, limit));
    }
    Solved const solved = solve({a, b, method, {.rtol = 1e-20}}), single = solve<float>({a, b, method, {.rtol = 1e-9}});
    EXPECT_EQ(solved.stop, Stop::rounding_limit) << int(method);
    EXPECT_LE(solved.error_estimate, 1e-13) << int(method);
    EXPECT_EQ(std::pair(single.stop, single.cause), std::pair(Stop::stagnation, Cause::rounding)) << int(method);
    EXPECT_LE(solved.relative_residual, 1e-14);
    EXPECT_LE(single.relative_residual, 1e-6);
  }
  EXPECT_EQ(solve<float>({diagonal({3}), {1}}).stop, Stop::stagnation);  // In single precision, 3 (1 / 3) is 1.
  EXPECT_EQ(solve({diagonal({1e-200}), {1e200}}).cause, Cause::overflow);
}

TEST(Solver, RefusesWhatItCannotSolve) {
  std::mt19937 random(9);
  WholeMatrix lopsided = laplacian(200, 1, random);
  lopsided.entries.push_back({17, 3, 1e-5});
  std::vector<std::pair<Problem, char const*>> const cases{
      {{lopsided, Values(200, 1), Method::cg}, "not symmetric"},
      {{diagonal({1, Number(0, 1)}), {1, 1}, Method::minres}, "Hermitian"},
      {{{3, 2, {}}, {1, 1, 1}, Method::gmres}, "3 x 2"},
      {{diagonal({1, 1}), {1, 1, 1}}, "must be shared"},
      {{diagonal({1, 1}), {1, NAN}}, "not finite"},
      {{.a = diagonal({1, 1}), .b = {1, 1}, .method = Method::cg, .damp = 1}, "only lsqr and lsmr"}};
  for (auto const& one : cases)
    EXPECT_THAT(input_error([&] { solve<ComplexDouble>(one.first); }), testing::HasSubstr(one.second));
}

TEST(Solver, ASolveAllocatesNothing) {
  sparse::Rows<double> const rows = poisson3d(context(), 12);
  SparseOperator<double> const a(context(), rows);
  Vector<double> const b = constant(context(), a.shares(), 1), x = constant(context(), a.shares(), 0);
  auto const amg = make_preconditioner(context(), a, rows, {Preconditioning::amg});
  auto const ilu = make_preconditioner(context(), a, rows, {Preconditioning::ilu});
  std::vector<SolverOptions<double>> cases{{Method::cg, amg.get()}, {Method::fgmres, ilu.get()}};
  for (Method const method : all_methods) cases.push_back({method});
  for (SolverOptions<double> const& options : cases) {
    Solver<double> solver(context(), a, options);
    zero(context().exec(), x);
    solver.solve(b, x, {.rtol = 1e-2});  // Makes the kernels' labels and the message buffers.
    SolveResult result;
    EXPECT_EQ(count_allocations([&] { result = solver.solve(b, x, {.rtol = 1e-6}); }), 0) << int(options.method);
    EXPECT_EQ(result.stop, Stop::converged);
    EXPECT_GT(result.iterations, 2);
  }
}

/// A user's operator with no stored matrix, which also allocates and waits: the diagonal (i + 1)^power. It may give
/// another power on every other call.
class Ramp final : public Operator<double> {
 public:
  explicit Ramp(double power, double wobble = 0) : power_(power), wobble_(wobble) {}
  [[nodiscard]] Partition const& shares() const override { return shares_; }
  void apply(ConstVector<double> const& x, Vector<double> const& y) const override {
    std::vector<double> values = to_host(context().exec(), x);
    wobble_ = -wobble_;
    for (Index i = 0; i < std::ssize(values); ++i)
      values[i] *= std::pow(shares_.first(comm().rank()) + i + 1, power_ + wobble_);
    copy(context().exec(), y, values);
    context().exec().fence();
  }

 private:
  Partition shares_ = Partition::even(4, comm().size());
  double power_;
  mutable double wobble_;
};

TEST(Solver, TakesAMatrixFreeOperatorAndPreconditioner) {
  Ramp const a(1), inverse(-1), normal_inverse(-2), changing(-0.5, 0.3);
  Vector<double> const b = distribute({12, 12, 12, 12});
  auto const iterations = [&](SolverOptions<double> const& options) {
    Vector<double> const x = distribute(Values(4));
    SolveResult const result = Solver<double>(context(), a, options).solve(b, x);
    EXPECT_LE(distance(collect(x), {12, 6, 4, 3}), 1e-11);
    return result.iterations;
  };
  for (Method const method : all_methods) {
    EXPECT_LE(iterations({method}), 4);
    EXPECT_EQ(iterations({method, solves_normal_equations(a, {method}) ? &normal_inverse : &inverse}), 1);
  }
  EXPECT_EQ(iterations({Method::fgmres, &changing}), 4);
  EXPECT_EQ(cg(context(), a, b, distribute(Values(4))).stop, Stop::converged);
  EXPECT_EQ(minres_qlp(context(), a, b, distribute(Values(4))).stop, Stop::converged);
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

TEST(Verify, KnowsComplexRectangularAndDampedProblems) {
  using C = ComplexDouble;
  auto const rows = WholeMatrix{2, 1, {{0, 0, Number(0, 1)}, {1, 0, 1}}}.distribute<C>();
  auto const accepts = [&](Number x, double damp) {
    SolveResult const result{.stop = Stop::least_squares, .method = Method::lsqr, .matrix_norm = 2};
    return verify(context(), rows, {distribute<C>({6, 0}), distribute<C>({x}), 0, {}, result, damp});
  };
  EXPECT_TRUE(accepts({0, -3}, 0));
  EXPECT_TRUE(accepts({0, -2}, 1));
  EXPECT_FALSE(accepts({0, 3}, 0));
  EXPECT_FALSE(accepts({1e-9, -3}, 0));
}

}  // namespace
}  // namespace quadriga::krylov
