// What the solver asks of a method: one run of its recurrence, from a correction of zero.
#pragma once

#include <memory>
#include <vector>

#include "quadriga/core/dense/vectors.hpp"
#include "quadriga/core/krylov/methods/map.hpp"

namespace quadriga::krylov::detail {

/// The operators and vectors that a solver lends to a method. R is float or double.
template <class R>
struct Workspace {
  dense::FusedReduction* reduction;
  Map<R> a;
  Map<R> adjoint;          ///< Set for LSQR and LSMR.
  Map<R> precondition;     ///< Applies the inverse of M, if there is one. For LSQR and LSMR, M is near A^H A.
  Vector<R> residual;      ///< Of norm 1 when a cycle starts. The method may overwrite it.
  Vector<R> product;       ///< As long as the residual.
  Vector<R> correction;    ///< The cycle's result: d, such that A d / |A| is near the residual.
  Vector<R> direction;     ///< As long as the correction.
  Index kept_vectors = 0;  ///< Of an Orthogonaliser. A cycle with one has at most this many iterations.

  [[nodiscard]] Exec const& exec() const { return reduction->exec(); }

  /// One more vector as long as the correction.
  [[nodiscard]] Vector<R> another(std::string const& label) const { return allocate<R>(label, length(correction)); }

  /// The same if there is a preconditioner. Without one, what it would hold is `plain` itself.
  [[nodiscard]] Vector<R> preconditioned(Vector<R> const& plain) const {
    return precondition ? another("quadriga::krylov::preconditioned"_label) : plain;
  }
};

/// Factors that give A, and A with its preconditioner, a norm near 1.
struct Scales {
  double a = 1, m = 1;
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double both() const { return a * m; }
};

/// A method sees the scaled operators and a residual of norm 1, so all its thresholds are relative.
struct CycleTask {
  Scales scales;
  double goal;            ///< Stop once the residual's estimated norm is this small.
  double null_tolerance;  ///< A unit vector z with |Az|, or a residual with |A^H r| / |r|, this small counts as null.
  Index most_iterations;
  Index number;  ///< How many cycles of this method the solve has run.
};

enum class CycleEnd {
  running,
  reached_goal,
  iteration_limit,
  restart,             ///< The method has no room to go on.
  null_vector,         ///< The workspace's `direction` is one, and the correction leaves it out.
  least_squares,       ///< What is left of the residual is orthogonal to the range of A.
  singular,            ///< A is singular on the space that was searched.
  lost_direction,      ///< A divisor vanished, and another start may avoid that.
  indefinite,          ///< A is not positive.
  indefinite_precond,  ///< M is not.
  overflow,
};

struct CycleResult {
  CycleEnd end;
  double gain = 0;          ///< The largest |Av| / |v| that was seen.
  double inverse_gain = 0;  ///< The largest |v| / |Av| apart from null vectors, or 0 if the method cannot tell.
};

/// Is told each iteration's estimate of the residual's norm.
class Monitor {
 public:
  virtual ~Monitor() = default;
  virtual void record(double residual) = 0;
  /// Asked between the iterations of a cycle that would go on. If so, that ends as at its iteration limit.
  virtual bool interrupts() = 0;
};

template <class R>
class Cycle {
 public:
  virtual ~Cycle() = default;
  virtual CycleResult run(CycleTask const& task, Monitor& monitor) = 0;
  /// While the monitor is asked, gives the correction that the cycle would end with.
  virtual void correction_so_far(Vector<R> const& correction) = 0;
};

template <class R>
[[nodiscard]] std::unique_ptr<Cycle<R>> make_cg(Workspace<R> const& workspace);
template <class R>
[[nodiscard]] std::unique_ptr<Cycle<R>> make_single_reduction_cg(Workspace<R> const& workspace);
template <class R>
[[nodiscard]] std::unique_ptr<Cycle<R>> make_pipelined_cg(Workspace<R> const& workspace);
template <class R>
[[nodiscard]] std::unique_ptr<Cycle<R>> make_minres(Workspace<R> const& workspace);
template <class R>
[[nodiscard]] std::unique_ptr<Cycle<R>> make_minres_qlp(Workspace<R> const& workspace);
template <class R>
[[nodiscard]] std::unique_ptr<Cycle<R>> make_lsqr(Workspace<R> const& workspace);
template <class R>
[[nodiscard]] std::unique_ptr<Cycle<R>> make_lsmr(Workspace<R> const& workspace);

/// These take the workspace's vectors as elements of type T.
template <Scalar T>
[[nodiscard]] std::unique_ptr<Cycle<RealOf<T>>> make_gmres(Workspace<RealOf<T>> const& workspace, Index restart,
                                                           bool flexible);
template <Scalar T>
[[nodiscard]] std::unique_ptr<Cycle<RealOf<T>>> make_bicgstab(Workspace<RealOf<T>> const& workspace);

}  // namespace quadriga::krylov::detail
