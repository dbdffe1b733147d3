// Runs a method's iterations with all its scalars on the device. The host launches several iterations at a time and
// only then looks; those after the last one that counts do nothing.
#pragma once

#include <array>
#include <optional>

#include "quadriga/core/device/replay.hpp"
#include "quadriga/core/krylov/methods/cycle.hpp"

namespace quadriga::krylov::detail {

/// Counts iterations, and decides when they end.
struct Control {
  static constexpr int longest_batch = 16;

  CycleTask task;
  Index iterations = 0;
  double gain = 0, inverse_gain = 0;
  CycleEnd end = CycleEnd::running;
  bool idle = false;  ///< The iteration that set `end` is complete.
  double residuals[longest_batch] = {};

  /// Counts an iteration that left a residual of this norm. If it is the last, its updates are still made.
  KOKKOS_INLINE_FUNCTION void count(double residual) {
    if (!math::isfinite(residual)) return abandon(CycleEnd::overflow);
    residuals[iterations++ % longest_batch] = residual;
    if (end != CycleEnd::running) return;
    if (residual <= task.goal) {
      end = CycleEnd::reached_goal;
    } else if (iterations == task.most_iterations) {
      end = CycleEnd::iteration_limit;
    }
  }

  /// Ends the cycle with no further update.
  KOKKOS_INLINE_FUNCTION void abandon(CycleEnd why) {
    end = why;
    idle = true;
  }

  KOKKOS_INLINE_FUNCTION void note_gain(double seen) { gain = math::fmax(gain, seen); }
};

template <class Scalars>
struct State {
  Control control;
  Scalars scalars;
};

template <class Scalars, class Body>
struct RunningPass {
  State<Scalars> const* state;
  Body body;
  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool enabled() const { return state->control.end == CycleEnd::running; }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Scalars scalars() const { return state->scalars; }
  template <class S>
  KOKKOS_INLINE_FUNCTION void operator()(Scalars const& own, Index i, S& sums) const {
    body(own, i, sums);
  }
};

template <class Scalars, class Step>
struct RunningStep {
  State<Scalars>* state;
  Step step;
  template <class S>
  KOKKOS_INLINE_FUNCTION void operator()(S const& sums) const {
    if (state->control.end != CycleEnd::running) {
      state->control.idle = true;
      return;
    }
    Scalars own = state->scalars;  // One burst of loads, and then the step works in registers.
    step(own, sums, state->control);
    state->scalars = own;
  }
};

template <class Scalars, class Body>
struct UpdateKernel {
  static constexpr int elements_per_call = runs_on_host ? 1024 : 1;
  State<Scalars> const* state;
  Index elements;
  Body body;
  KOKKOS_INLINE_FUNCTION void operator()(Index call) const {
    if (state->control.idle) return;
    Scalars const own = state->scalars;
    Index const first = call * elements_per_call,
                end = first + elements_per_call < elements ? first + elements_per_call : elements;
    QUADRIGA_INDEPENDENT
    for (Index i = first; i < end; ++i) body(own, i);
  }
};

template <class Scalars>
class Recurrence {
 public:
  /// `iteration` launches one iteration: products, and calls of reduce() and update(), of which reduce() comes first.
  template <class R, class Iteration>
  Recurrence(Workspace<R> const& workspace, Iteration iteration)
      : reduction_(workspace.reduction),
        state_(allocate<State<Scalars>>("quadriga::krylov::scalars"_label, 1)),
        seen_(allocate<State<Scalars>, PinnedMemory>("quadriga::krylov::scalars_seen"_label, 1)) {
    Context const& context = reduction_->context();
    bool const replayable = workspace.a.replayable && workspace.adjoint.replayable &&
                            workspace.precondition.replayable && workspace.kept_vectors == 0;
    // Looking costs a GPU about 15 us, and a batch that overshoots wastes its products.
    bool const small = length(workspace.residual) < 1'000'000;
    int const on_gpu = workspace.precondition ? (small ? 4 : 1) : (small ? Control::longest_batch : 4);
    batch_ = [this, iteration, batch = runs_on_host || context.ranks() > 1 || !replayable ? 1 : on_gpu] {
      for (int i = 0; i < batch; ++i) iteration(*this);
    };
    if (replayable) replay_.emplace(context, batch_);
  }
  Recurrence(Recurrence const&) = delete;
  Recurrence& operator=(Recurrence const&) = delete;
  ~Recurrence() = default;

  /// Runs `body(scalars, i, sums)` on each element, and then `step(scalars, sums, control)` once. Any `meanwhile()`
  /// runs while the ranks add up the sums.
  template <int Count, class Body, class Step, class... Work>
  void reduce(std::string const& label, Index elements, Body const& body, Step const& step, Work const&... meanwhile) {
    reduction_->run<Count>(label, elements, RunningPass<Scalars, Body>{state_.data(), body},
                           RunningStep<Scalars, Step>{state_.data(), step}, meanwhile...);
  }

  /// Runs `body(scalars, i)` on each element.
  template <class Body>
  void update(std::string const& label, Index elements, Body const& body) {
    using Kernel = UpdateKernel<Scalars, Body>;
    Kokkos::parallel_for(label, range(reduction_->exec(), ceil_div(elements, Kernel::elements_per_call)),
                         Kernel{state_.data(), elements, body});
  }

  /// Iterates from these scalars until the cycle ends.
  CycleResult run(CycleTask const& task, Scalars const& start, Monitor& monitor) {
    Exec const& exec = reduction_->exec();
    seen_(0) = {{.task = task}, start};
    Control const& control = seen_(0).control;
    copy(exec, state_, seen_);
    Index reported = 0;
    do {
      replay_ ? replay_->run() : batch_();
      copy(exec, seen_, state_);
      exec.fence();
      for (; reported < control.iterations; ++reported)
        monitor.record(control.residuals[reported % Control::longest_batch]);
      // The end follows from all-reduced sums, and so every rank has the same.
    } while (control.end == CycleEnd::running && !monitor.interrupts());
    return {control.end == CycleEnd::running ? CycleEnd::iteration_limit : control.end, control.gain,
            control.inverse_gain};
  }

  /// As the last iteration left them.
  [[nodiscard]] Scalars const& scalars() const { return seen_(0).scalars; }

 private:
  dense::FusedReduction* reduction_;
  Vector<State<Scalars>> state_;
  PinnedVector<State<Scalars>> seen_;
  std::function<void()> batch_;
  std::optional<Replay> replay_;
};

/// A cycle from a method's vectors, which have `Scalars`, `iterate(recurrence)` and `run(task, recurrence, monitor)`.
/// If the workspace's correction lags behind the iteration, `add_unsettled(scalars, correction)` completes it.
template <class R, class Method>
class RecurrentCycle final : public Cycle<R> {
 public:
  explicit RecurrentCycle(Workspace<R> const& workspace)
      : method_(workspace), recurrence_(workspace, [this](auto& recurrence) { method_.iterate(recurrence); }) {}

  CycleResult run(CycleTask const& task, Monitor& monitor) override { return method_.run(task, recurrence_, monitor); }

  void correction_so_far(Vector<R> const& correction) override {
    copy(method_.work.exec(), correction, method_.work.correction);
    if constexpr (requires { &Method::add_unsettled; }) method_.add_unsettled(recurrence_.scalars(), correction);
  }

 private:
  Method method_;
  Recurrence<typename Method::Scalars> recurrence_;
};

}  // namespace quadriga::krylov::detail
