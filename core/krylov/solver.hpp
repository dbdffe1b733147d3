#pragma once

#include <memory>
#include <optional>
#include <span>

#include "quadriga/core/krylov/operator.hpp"
#include "quadriga/core/runtime/progress.hpp"

namespace quadriga::krylov {

enum class Method {
  automatic,   ///< CG, and then MINRES-QLP from the start if CG breaks down.
  cg,          ///< For a symmetric positive definite matrix.
  minres_qlp,  ///< For any symmetric matrix. If it is singular, gives the shortest least-squares solution.
};

enum class Stop {
  converged,        ///< The recomputed residual meets the tolerance.
  least_squares,    ///< It cannot, because what is left of it lies in the null space of A.
  iteration_limit,  ///< The iterations ran out.
  stagnation,       ///< Rounding keeps the recomputed residual above the tolerance.
  breakdown,        ///< CG met a direction in which A is not positive, or the numbers overflowed.
};

struct SolveOptions {
  double rtol = 1e-8;  ///< Stop once |b - Ax| <= atol + rtol |b|.
  double atol = 0;
  double ls_tol = 1e-12;                     ///< A unit vector z counts as a null vector if |Az| <= ls_tol |A|.
  std::optional<Index> max_iterations = {};  ///< By default 10 for each row, and at least 100,000.
  Progress progress = {};                    ///< In iterations, of as many as the convergence so far suggests.
};

/// All norms are recomputed from the x that is returned.
struct SolveResult {
  Stop stop = Stop::converged;
  Method method = Method::cg;  ///< The one that gave x.
  Index iterations = 0;        ///< Of all methods that were tried.
  double residual_norm = 0;    ///< |r|, with r = b - Ax.
  double relative_residual = 0;
  double normal_residual = 0;  ///< |Ar| / (|A| |r|).
  double solution_norm = 0;
  double matrix_norm = 0;  ///< An estimate of |A|, from below.
};

/// The normal residual of Stop::least_squares is at most ls_tol plus this, unless r is near the rounding error of
/// b - Ax. Lanczos methods resolve the part of r that is not null only to a few times the root of the unit roundoff.
inline constexpr double least_squares_floor = 1e-7;

/// Solves systems with one symmetric operator. Making it allocates, and solving does not. T is double.
///
/// A solve goes in cycles. Each runs a method's recurrence on the true residual and adds the correction to x, so that
/// drift is made good, and success is claimed only for a residual that was recomputed. Nothing depends on the scale of
/// A or b. All calls are collective.
template <class T>
class Solver {
 public:
  /// Refers to `a`. Throws InputError on every rank if it is not symmetric.
  Solver(Context const& context, Operator<T> const& a, Method method = Method::automatic);
  Solver(Solver&&) noexcept;
  ~Solver();

  /// Improves x, the starting guess. The shortest solution of a singular system needs a guess of zero.
  /// Throws InputError on every rank if the sizes disagree, or if b or x is not finite.
  SolveResult solve(ConstVector<T> const& b, Vector<T> const& x, SolveOptions const& options = {});

  /// |r| in the last solve, at the start and after each iteration up to 2^24, as the recurrences estimated it.
  [[nodiscard]] std::span<double const> residual_history() const;

 private:
  struct Implementation;
  std::unique_ptr<Implementation> implementation_;
};

/// Solves Ax = b for symmetric positive definite A, starting from x (Hestenes and Stiefel, 1952).
template <class T>
[[nodiscard]] SolveResult cg(Context const& context, Operator<T> const& a,
                             std::type_identity_t<ConstVector<T>> const& b, Vector<T> const& x,
                             SolveOptions const& options = {}) {
  return Solver<T>(context, a, Method::cg).solve(b, x, options);
}

/// Minimises |b - Ax| for symmetric A, starting from x (Choi, Paige and Saunders, 2011).
template <class T>
[[nodiscard]] SolveResult minres_qlp(Context const& context, Operator<T> const& a,
                                     std::type_identity_t<ConstVector<T>> const& b, Vector<T> const& x,
                                     SolveOptions const& options = {}) {
  return Solver<T>(context, a, Method::minres_qlp).solve(b, x, options);
}

}  // namespace quadriga::krylov
