// Systems whose rows and columns are in different units.
#include "quadriga/core/krylov/verify/verify.hpp"
#include "tests/krylov/systems.hpp"

namespace quadriga::krylov {
namespace {

using namespace test;

/// Gaussian elimination with partial pivoting.
Values eliminate(WholeMatrix const& a, Values b) {
  std::vector<Values> rows(a.rows, Values(a.rows));
  for (auto const& entry : a.entries) rows[entry.row][entry.column] += entry.value;
  for (Index k = 0; k < a.rows; ++k) {
    auto const size = [&](Values const& row) { return std::abs(row[k]); };
    Index const pivot = std::ranges::max_element(rows.begin() + k, rows.end(), {}, size) - rows.begin();
    std::swap(rows[k], rows[pivot]);
    std::swap(b[k], b[pivot]);
    for (Index i = 0; i < a.rows; ++i) {
      Number const factor = i == k ? 0 : rows[i][k] / rows[k][k];
      for (Index j = k; j < a.rows; ++j) rows[i][j] -= factor * rows[k][j];
      b[i] -= factor * b[k];
    }
  }
  for (Index k = 0; k < a.rows; ++k) b[k] /= rows[k][k];
  return b;
}

/// Powers of two up to 10^decades either way, which scale exactly.
Values units(Index count, double decades, std::mt19937& random) {
  Values factors = random_values(count, random);
  for (Number& factor : factors) factor = std::exp2(std::round(factor.real() * decades * std::log2(10)));
  return factors;
}

WholeMatrix in_units(Values const& rows, WholeMatrix a, Values const& columns) {
  for (auto& entry : a.entries) entry.value *= rows[entry.row] * columns[entry.column];
  return a;
}

Values times(Values const& factors, Values const& x) { return diagonal(factors).times(x); }

Values over(Values x, Values const& factors) {
  for (std::size_t i = 0; i < x.size(); ++i) x[i] /= factors[i];
  return x;
}

bool has_solution(Solved const& solved) {
  return solved.stop == Stop::converged || solved.stop == Stop::rounding_limit;
}

/// Second differences times the conductance, but for its first and last rows, which have only `end` on the diagonal.
WholeMatrix rod(Index size, double conductance, double end) {
  WholeMatrix a{size, size, {{0, 0, end}, {size - 1, size - 1, end}}};
  for (Index i = 1; i + 1 < size; ++i) {
    a.entries.insert(a.entries.end(), {{i, i - 1, -conductance}, {i, i, 2 * conductance}, {i, i + 1, -conductance}});
  }
  return a;
}

template <class T>
class AnyUnits : public testing::Test {};
using WideScalars = testing::Types<double, ComplexDouble>;
TYPED_TEST_SUITE(AnyUnits, WideScalars);

TYPED_TEST(AnyUnits, EveryMethodAgreesWithADirectSolve) {
  using T = TypeParam;
  std::mt19937 random(21);
  for (Method const method : all_methods) {
    for (double const decades : {1.0, 4.0, 12.0}) {
      Index const n = 2 + Index(random() % 40);
      bool const hermitian = method == Method::cg || method == Method::minres || method == Method::minres_qlp;
      WholeMatrix const a =
          hermitian ? laplacian(n, 2, random, is_complex<T>) : random_matrix(n, n, 3, 5, random, is_complex<T>);
      Values const rows = units(n, decades, random), columns = hermitian ? rows : units(n, decades, random);
      // A b that is in the rows' units, and one that pays them no heed.
      for (Values const& b : {times(rows, random_values(n, random, is_complex<T>)), Values(n, 1)}) {
        Solved const solved = solve<T>({in_units(rows, a, columns), b, method, {.rtol = 1e-10}});
        Values const expected = eliminate(a, over(b, rows));
        SCOPED_TRACE(testing::Message() << "method " << int(method) << ", decades " << decades);
        EXPECT_TRUE(has_solution(solved)) << int(solved.stop);
        // In the given units and in the natural ones, to the error that a solve may leave.
        EXPECT_LE(distance(solved.x, over(expected, columns)), 1e-6 * norm(solved.x));
        EXPECT_LE(distance(times(columns, solved.x), expected), 1e-6 * norm(expected));
      }
    }
  }
}

TEST(Units, DoNotMisleadAPreconditioner) {
  std::mt19937 random(26);
  WholeMatrix const a = laplacian(48, 2, random);
  Values const scales = units(48, 12, random), b = random_values(48, random), expected = eliminate(a, b);
  for (Preconditioning const kind : {Preconditioning::jacobi, Preconditioning::block_jacobi, Preconditioning::ilu}) {
    Solved const solved = solve({.a = in_units(scales, a, scales), .b = times(scales, b), .precond = {{kind}}});
    EXPECT_TRUE(has_solution(solved) && solved.preconditioned) << int(kind);
    EXPECT_LE(distance(times(scales, solved.x), expected), 1e-6 * norm(expected)) << int(kind);
  }
}

TEST(Units, PenaltiesAndIdentityRowsHoldTheEndsOfARod) {
  Values expected;
  for (int i = 0; i < 21; ++i) expected.emplace_back(300 + 5 * i);
  for (auto const& [conductance, end] : {std::pair{1.0, 1e8}, {1.0, 1e30}, {1.0, 1e100}, {1e-9, 1.0}, {1e12, 1.0}}) {
    Values b(21);
    b.front() = 300 * end;
    b.back() = 400 * end;
    WholeMatrix symmetric = rod(21, conductance, end);
    symmetric.entries.insert(symmetric.entries.end(), {{0, 1, -conductance}, {20, 19, -conductance}});
    for (Method const method : all_methods) {
      bool const needs_symmetry = method == Method::cg || method == Method::minres || method == Method::minres_qlp;
      if (needs_symmetry && end < 1e30) continue;
      Solved const solved = solve({end < 1e30 ? rod(21, conductance, end) : symmetric, b, method});
      EXPECT_TRUE(has_solution(solved)) << end << " " << int(method);
      EXPECT_LE(distance(solved.x, expected), 1e-6 * norm(expected)) << end << " " << int(method);
      EXPECT_LE(solved.backward_error, 1e-6);
    }
  }
}

TEST(Units, ThatDriftAlongAChainAreFound) {
  Index const n = 60;
  WholeMatrix const a = rod(n, 1, 2);
  Values rows, columns;
  for (Index i = 0; i < n; ++i) {
    rows.emplace_back(std::exp2(double(i)));
    columns.emplace_back(std::exp2(-double(i)));
  }
  Solved const solved = solve({in_units(rows, a, columns), rows});  // Its entries are all from 1/2 to 2.
  Values const expected = eliminate(a, Values(n, 1));
  EXPECT_TRUE(has_solution(solved));
  EXPECT_LE(distance(times(columns, solved.x), expected), 1e-6 * norm(expected));
}

TEST(Units, ASaddlePointProblemIsNotSingularForASmallViscosity) {
  std::mt19937 random(22);
  WholeMatrix a = laplacian(30, 1, random);
  a.rows = a.columns = 40;
  for (auto const& entry : random_matrix(10, 30, 3, 2, random).entries) {
    a.entries.insert(a.entries.end(),
                     {{30 + entry.row, entry.column, entry.value}, {entry.column, 30 + entry.row, entry.value}});
  }
  Values scales(30, 0x1p-30);
  scales.resize(40, 0x1p30);
  Values const b = random_values(40, random), expected = eliminate(a, b);
  Solved const solved = solve({in_units(scales, a, scales), times(scales, b)});
  EXPECT_TRUE(has_solution(solved));
  EXPECT_LE(distance(times(scales, solved.x), expected), 1e-6 * norm(expected));
}

TEST(Units, OfItsColumnsDoNotChangeARegression) {
  std::mt19937 random(23);
  WholeMatrix const a = random_matrix(50, 6, 3, 2, random);
  Values const b = random_values(50, random), columns = units(6, 12, random);
  Values const expected = solve({a, b}).x;
  for (Method const method : {Method::automatic, Method::lsqr, Method::lsmr}) {
    Solved const solved = solve({in_units(Values(50, 1), a, columns), b, method});
    EXPECT_EQ(solved.stop, Stop::least_squares);
    EXPECT_LE(distance(times(columns, solved.x), expected), 1e-10 * norm(expected));
  }
}

TEST(Units, OfItsRowsAreTheWeightsOfALeastSquaresProblem) {
  for (double const penalty : {1e3, 1e9, 1e15}) {
    // x + y = 1 holds by the penalty, and within that x is to be near 1 and 4, and y near 0.
    WholeMatrix const a{4, 2, {{0, 0, penalty}, {0, 1, penalty}, {1, 0, 1}, {2, 0, 1}, {3, 1, 1}}};
    Solved const solved = solve({a, {penalty, 1, 4, 0}});
    EXPECT_EQ(solved.stop, Stop::least_squares) << penalty;
    EXPECT_LE(distance(solved.x, {2, -1}), 1e-9 + 2 / (penalty * penalty)) << penalty;
  }
}

TEST(Units, ASingularSystemKeepsTheShortestSolutionInThem) {
  std::mt19937 random(24);
  for (double const decades : {1.5, 3.0, 6.0}) {
    // The null vector of the scaled Laplacian is 1 / units. What is orthogonal to it is shortest, and in the range.
    Index const n = 20;
    Values const scales = units(n, decades, random), null = over(Values(n, 1), scales);
    WholeMatrix plain{n, n, {}};
    for (Index i = 1; i < n; ++i) {
      Index const j = Index(random() % i);
      plain.entries.insert(plain.entries.end(), {{i, i, 1}, {j, j, 1}, {i, j, -1}, {j, i, -1}});
    }
    WholeMatrix const a = in_units(scales, plain, scales);
    Values x = over(random_values(n, random), scales);
    Number const along = dot(null, x) / dot(null, null);
    for (Index i = 0; i < n; ++i) x[i] -= along * null[i];
    for (bool const consistent : {true, false}) {
      Values b = a.times(x);
      double const smallest = 1 / norm(null);
      for (Index i = 0; i < n && !consistent; ++i) b[i] += smallest * smallest * null[i];
      for (Method const method : {Method::automatic, Method::minres_qlp, Method::lsmr}) {
        Solved const solved = solve({a, b, method});
        SCOPED_TRACE(testing::Message() << decades << " " << consistent << " " << int(method));
        EXPECT_TRUE(consistent ? has_solution(solved) : solved.stop == Stop::least_squares) << int(solved.stop);
        EXPECT_LE(distance(solved.x, x), 1e-5 * norm(x));
      }
    }
  }
}

TEST(Units, OfAWideSystemDecideWhichSolutionIsShortest) {
  for (double const unit : {1e3, 1e12}) {
    Solved const solved = solve({{2, 3, {{0, 0, 1}, {0, 1, unit}, {1, 2, 1 / unit}}}, {1, 1}});
    EXPECT_TRUE(has_solution(solved));
    Values const expected{1 / (1 + unit * unit), unit / (1 + unit * unit), unit};
    EXPECT_LE(distance(over(solved.x, expected), Values(3, 1)), 1e-8) << unit;
  }
}

TEST(Units, AnEquilibratedSolveCanBeResumed) {
  std::mt19937 random(25);
  WholeMatrix const plain = laplacian(60, 1, random);
  Values const scales = units(60, 9, random), x = random_values(60, random);
  SparseOperator<double> const a(context(), in_units(scales, plain, scales).distribute());
  Vector<double> const b = distribute(times(scales, plain.times(x))), found = distribute(Values(60));
  Index asked = 0, parts = 1;
  SolveOptions const options{.pause = [&] { return ++asked % (runs_on_host || comm().size() > 1 ? 9 : 1) == 0; }};
  SolveResult result = Solver<double>(context(), a).solve(b, found, options);
  for (; result.stop == Stop::interrupted && parts < 100; ++parts) {
    result = Solver<double>(context(), a).resume(a, b, found, result.position(), {}, options);
  }
  EXPECT_GT(parts, 1);
  EXPECT_EQ(result.stop, Stop::converged);
  EXPECT_LE(distance(times(scales, collect(found)), x), 1e-6 * norm(x));
}

TEST(Failure, CgKeepsItsBestIterate) {
  Values values{-0.01};
  for (int i = 1; i < 100; ++i) values.emplace_back(1 + 0.01 * i);
  for (bool const single_reduction : {false, true}) {
    Solved const solved =
        solve({.a = diagonal(values), .b = Values(100, 1), .method = Method::cg, .single_reduction = single_reduction});
    EXPECT_EQ(solved.cause, Cause::indefinite);
    EXPECT_NEAR(solved.residual_norm, std::ranges::min(solved.history), 1e-10);
    EXPECT_LT(solved.relative_residual, 0.2);
  }
}

TEST(Conditioning, ASmallResidualIsNotTakenForARightAnswer) {
  auto const hilbert = [](Index n) {
    WholeMatrix a{n, n, {}};
    for (Index i = 0; i < n; ++i) {
      for (Index j = 0; j < n; ++j) a.entries.push_back({i, j, 1 / double(i + j + 1)});
    }
    return a;
  };
  Solved const solved =
      solve({hilbert(8), hilbert(8).times(Values(8, 1))});  // At a residual of 1e-8, x is off by 1e-3.
  EXPECT_EQ(solved.stop, Stop::converged);
  EXPECT_LE(distance(solved.x, Values(8, 1)), acceptable_error);
  Solved const hopeless = solve({hilbert(10), Values(10, 1)});
  EXPECT_EQ(std::pair(hopeless.stop, hopeless.cause), std::pair(Stop::stagnation, Cause::conditioning));
  EXPECT_GT(hopeless.error_estimate, acceptable_error);
}

TEST(Verify, IsNotFooledByLargeRows) {
  auto const accepts = [](WholeMatrix const& a, Values const& b, Values const& x, Stop stop) {
    return verify(context(), a.distribute(),
                  {distribute(b), distribute(x), 0, {}, {.stop = stop, .matrix_norm = 1e30}});
  };
  WholeMatrix const a = rod(4, 1, 1e30);
  Values const b{3e32, 0, 0, 6e32};
  EXPECT_TRUE(accepts(a, b, {300, 400, 500, 600}, Stop::converged));
  for (Stop const stop : {Stop::converged, Stop::rounding_limit, Stop::least_squares}) {
    EXPECT_FALSE(accepts(a, b, {300, 0, 0, 600}, stop));
    EXPECT_FALSE(accepts(diagonal({1, 1e-13}), {1, 1}, {1, 0}, stop));
  }
}

}  // namespace
}  // namespace quadriga::krylov
