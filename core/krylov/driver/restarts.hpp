// Runs cycles of one method, each on the true residual, until that settles the matter. Only here is success declared.
#pragma once

#include "quadriga/core/krylov/driver/plan.hpp"
#include "quadriga/core/krylov/driver/procedure.hpp"

namespace quadriga::krylov::detail {

/// One system, and how far its solve has come.
template <class R>
struct System {
  Vector<R> x;
  Equations<R> const& equations;
  double tolerance, ls_tol;
  double matrix_norm;
  double residual = 0;           ///< Of x. Between attempts, the workspace holds its direction.
  double correction_weight = 0;  ///< While a cycle runs, what its correction will be multiplied by.
  /// If the solve is resumed, its first guess. An unfinished cycle may have moved x along the null space since.
  std::optional<Vector<R>> origin = {};
  /// The relative error of x, as far as the methods can bound it, that a residual within the tolerance may leave.
  double most_error = error_per_residual * tolerance / equations.b_norm;

  double recompute(Vector<R> const& trial, Vector<R> const& r) const { return equations.residual(trial, r); }
};

/// An attempt, with all that it needs to run.
template <class R>
struct Stage {
  Attempt attempt;
  bool last = false;  ///< No other method can take over.
  Workspace<R> work;
  Scales scales;
  std::unique_ptr<Cycle<R>> cycle;
  Vector<R> null_vector;  ///< For the methods that find one.
};

struct Verdict {
  Stop stop;
  Cause cause = Cause::none;
  double condition = NAN;
};

template <class R>
[[nodiscard]] Verdict run_cycles(Stage<R>& stage, System<R>& system, History& history);

/// |A^H r| / (|A| |r|) for the workspace's residual. Overwrites its direction.
template <class R>
[[nodiscard]] double normal_residual(Workspace<R> const& work, System<R> const& system) {
  if (!(system.residual > 0 && system.matrix_norm > 0)) return 0;
  work.adjoint(work.residual, work.direction);
  return dense::norm(*work.reduction, work.direction) / system.matrix_norm;
}

}  // namespace quadriga::krylov::detail
