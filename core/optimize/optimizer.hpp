#pragma once

#include <memory>

#include "quadriga/core/optimize/driver/bounds.hpp"
#include "quadriga/core/optimize/objective.hpp"
#include "quadriga/core/optimize/options.hpp"
#include "quadriga/core/optimize/state.hpp"
#include "quadriga/core/runtime/context.hpp"
#include "quadriga/core/runtime/run_control.hpp"

namespace quadriga::optimize {

/// Minimises an objective within bounds. T is float or double. Making it allocates; a run allocates only when it first
/// comes to another method, a larger population or a polish.
/// For one build and device model, a seed gives the same result, bit for bit, on any number of ranks and threads.
/// All calls are collective.
template <class T>
class Optimizer {
 public:
  /// Refers to `objective`, and to `violation` if there is one. That is positive at infeasible points, which rank by it
  /// after all feasible ones. Throws InputError on every rank if the bounds or options make no sense.
  Optimizer(Context const& context, Objective<T> const& objective, Bounds const& bounds, OptimizeOptions options = {},
            Objective<T> const* violation = nullptr);
  Optimizer(Optimizer&&) noexcept;
  ~Optimizer();

  /// Searches from scratch or from the control's saved state, to the end or until the control pauses it. Neither a
  /// pause nor a save changes the final result.
  OptimizeResult run(RunControl const& control = {});

  /// What a run saves, for use after it has thrown ObjectiveError: the state, and the best point so far.
  void save(CheckpointWriter& writer);

  /// A run in parts, which changes no result. start() goes back to the beginning. advance() takes at least one step,
  /// goes on until the end or until `pause` says so, and returns whether the run has ended.
  void start();
  bool advance(Pause const& pause = {});
  [[nodiscard]] OptimizeResult result();

  /// The whole state of a paused run. An optimiser with the same problem and options, on any number of ranks, restores
  /// it in place of start(), and then ends as the unbroken run does.
  void save(StateWriter& writer);
  void restore(StateReader& reader);

 private:
  struct Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace quadriga::optimize
