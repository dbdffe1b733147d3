// A matrix as the solver knows it, apart from its scalar type, and the matrices that follow from one.
#pragma once

#include "quadriga/core/krylov/driver/plan.hpp"
#include "quadriga/core/krylov/methods/cycle.hpp"

namespace quadriga::krylov::detail {

/// The sizes of a matrix's entries. Its vectors have one number for each element, be that real or complex.
struct Magnitudes {
  std::function<void(dense::MagnitudeProduct const&, ConstVector<double> const& x, Vector<double> const& y)> add;
  dense::MagnitudeRange range = {};
  Index rows = 0, columns = 0;  ///< This rank's.

  explicit operator bool() const { return bool(add); }
};

template <class R>
struct Problem {
  Map<R> a, precondition;
  std::function<Map<R>()> adjoint;  ///< May build it. The map is empty if there is none.
  Magnitudes magnitudes;            ///< Empty if the operator does not know its entries.
  std::function<std::unique_ptr<Cycle<R>>(Attempt const&, Workspace<R> const&)> make_cycle;
  ProblemTraits traits;
  bool normal = false;  ///< The preconditioner is near A^H A.

  [[nodiscard]] bool square() const { return traits.rows == traits.columns && !traits.damped; }
};

/// Factors for the rows and the columns. A side that is not scaled has none.
struct Scaling {
  std::optional<Vector<double>> rows = {}, columns = {};
};

/// A with damp I below it. Each rank's residual is then longer by its part of x.
template <class R>
[[nodiscard]] Problem<R> damped(Exec const& exec, Problem<R> const& problem, double damp);

/// diag(rows) A diag(columns), with the preconditioner to match. It has no magnitudes.
template <class R>
[[nodiscard]] Problem<R> scaled(Exec const& exec, Problem<R> const& problem, Scaling const& scaling);

/// A^H. This and the next have no preconditioner.
template <class R>
[[nodiscard]] Problem<R> transposed(Problem<R> const& problem);

/// The Hermitian matrix (alpha I, A; A^H, 0). A rank has its part of the upper part of a vector, and then of the
/// lower.
template <class R>
[[nodiscard]] Problem<R> augmented(Exec const& exec, Problem<R> const& problem, double alpha);

template <class R>
[[nodiscard]] Problem<R> without_preconditioner(Problem<R> problem) {
  problem.precondition = {};
  problem.traits.preconditioned = false;
  return problem;
}

}  // namespace quadriga::krylov::detail
