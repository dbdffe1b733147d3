// What the solver asks of a method: one run of its recurrence, from a correction of zero.
#pragma once

#include <memory>
#include <vector>

#include "quadriga/core/krylov/detail/sweep.hpp"
#include "quadriga/core/krylov/operator.hpp"
#include "quadriga/core/runtime/progress.hpp"

namespace quadriga::krylov::detail {

/// The vectors that a solver lends to whichever method is running.
struct Workspace {
  Operator<double> const* a;
  Sweeper sweeper;
  Vector<double> residual;    ///< Of norm 1 when a cycle starts. The method may overwrite it.
  Vector<double> correction;  ///< The cycle's result: d, such that A d / |A| is near the residual.
  Vector<double> direction, product;
};

/// A method sees A / |A| and a residual of norm 1, so all its thresholds are relative.
struct CycleTask {
  double matrix_norm;
  double goal;            ///< Stop once the residual's estimated norm is this small.
  double null_tolerance;  ///< A unit vector z with |Az| this small is a null vector.
  Index most_iterations;
};

enum class CycleEnd { running, reached_goal, iteration_limit, null_vector, breakdown };

struct CycleResult {
  CycleEnd end;
  Index iterations;
  double stretch;  ///< The largest |Av| / |v| that was seen.
};

/// Is told each iteration's estimate of the residual's norm.
class Monitor {
 public:
  virtual ~Monitor() = default;
  virtual void record(std::span<double const> residuals) = 0;
};

class Cycle {
 public:
  virtual ~Cycle() = default;

  /// After CycleEnd::null_vector, the workspace's `direction` is that vector, and the correction leaves it out.
  virtual CycleResult run(CycleTask const& task, Monitor& monitor) = 0;
};

[[nodiscard]] std::unique_ptr<Cycle> make_cg(Workspace& workspace);
[[nodiscard]] std::unique_ptr<Cycle> make_minres_qlp(Workspace& workspace);

}  // namespace quadriga::krylov::detail
