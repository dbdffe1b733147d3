// Systems whose matrix or preconditioner is a function of the caller's. W is double or ComplexDouble.
//
// The functions are "matrix", with any "adjoint", and "precond": each maps the array x to another. "iterate" is shown
// the x of each count "every" iterations, and "residual" the norm of each. A matrix that is a function has the counts
// matrix.rows and matrix.columns. With the count "check", a preconditioner must be Hermitian.
#pragma once

#include "apps/solve/request.hpp"
#include "python/binding/arrays.hpp"
#include "quadriga/core/krylov/solver.hpp"
#include "quadriga/core/krylov/system.hpp"

namespace quadriga::python {

/// All is collective.
template <class W>
class OperatorSolver {
 public:
  /// `system` has the matrix unless that is a function, and anything else that a preconditioner is built from.
  OperatorSolver(Call& call, app::Request const& request, krylov::System<W> system, Partition const& shares,
                 Index columns);

  [[nodiscard]] krylov::Solution<W> run(Call& call, std::vector<Vector<W>> const& b,
                                        std::vector<Vector<W>> const& guesses, RunControl const& control);

 private:
  [[nodiscard]] std::unique_ptr<krylov::Operator<W>> stored(krylov::MatrixRows<W> const& matrix) const;
  void build_preconditioner(krylov::System<W> const& system, krylov::Preconditioning kind);
  [[nodiscard]] krylov::SolveResult solve(Vector<W> const& b, Vector<W> const& x, RunControl const& control);

  Call* call_;  ///< The present one.
  app::Request const* request_;
  std::unique_ptr<krylov::Operator<W>> given_, near_, preconditioner_;
  std::optional<krylov::ShiftedOperator<W>> a_;
  krylov::SolverOptions<W> plan_;
  krylov::Preconditioning kind_ = krylov::Preconditioning::none;
  std::optional<krylov::Solver<W>> solver_;
};

}  // namespace quadriga::python
