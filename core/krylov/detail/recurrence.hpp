// Runs a method's iterations with all its scalars on the device. The host launches several iterations at a time and
// only then looks; those after the last one that counts do nothing.
#pragma once

#include <optional>

#include "quadriga/core/krylov/detail/cycle.hpp"
#include "quadriga/core/runtime/replay.hpp"

namespace quadriga::krylov::detail {

/// Counts iterations, and decides when they end.
struct Control {
  static constexpr int longest_batch = 16;

  CycleTask task;
  Index iterations = 0;
  double stretch = 0;
  CycleEnd end = CycleEnd::running;
  bool idle = false;  ///< The iteration that set `end` is complete.
  double residuals[longest_batch] = {};

  /// Ends an iteration that left a residual of this norm.
  KOKKOS_INLINE_FUNCTION void count(double residual) {
    residuals[iterations++ % longest_batch] = residual;
    if (end != CycleEnd::running) return;
    if (residual <= task.goal) {
      end = CycleEnd::reached_goal;
    } else if (!math::isfinite(residual)) {
      end = CycleEnd::breakdown;
    } else if (iterations == task.most_iterations) {
      end = CycleEnd::iteration_limit;
    }
  }

  KOKKOS_INLINE_FUNCTION void note_stretch(double seen) { stretch = math::fmax(stretch, seen); }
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
    if (state->control.end == CycleEnd::running) {
      step(state->scalars, sums, state->control);
    } else {
      state->control.idle = true;
    }
  }
};

template <class Scalars, class Body>
struct UpdateKernel {
  static constexpr int items_per_call = runs_on_host ? 1024 : 1;
  State<Scalars> const* state;
  Index items;
  Body body;
  KOKKOS_INLINE_FUNCTION void operator()(Index call) const {
    if (state->control.idle) return;
    Scalars const own = state->scalars;
    Index const first = call * items_per_call, end = first + items_per_call < items ? first + items_per_call : items;
    for (Index i = first; i < end; ++i) body(own, i);
  }
};

template <class Scalars>
class Recurrence {
 public:
  /// `iteration` launches one iteration: a product, calls of reduce(), and last one of update().
  template <class Iteration>
  Recurrence(Workspace& workspace, Iteration iteration)
      : sweeper_(&workspace.sweeper),
        state_(allocate<State<Scalars>>("quadriga::krylov::scalars"_label, 1)),
        seen_(allocate<State<Scalars>, PinnedMemory>("quadriga::krylov::scalars_seen"_label, 1)) {
    Context const& context = sweeper_->context();
    // Looking costs a GPU about 15 us, and a batch that overshoots wastes its products.
    int const on_gpu = sweeper_->items() < 1'000'000 ? Control::longest_batch : 4;
    batch_ = [this, iteration, batch = runs_on_host || context.ranks() > 1 ? 1 : on_gpu] {
      for (int i = 0; i < batch; ++i) iteration(*this);
    };
    if (workspace.a->replayable()) replay_.emplace(context, batch_);
  }
  Recurrence(Recurrence const&) = delete;
  Recurrence& operator=(Recurrence const&) = delete;
  ~Recurrence() = default;

  /// Runs `body(scalars, i, sums)` on each item, and then `step(scalars, sums, control)` once.
  template <int Count, class Body, class Step>
  void reduce(std::string const& label, Body const& body, Step const& step) {
    sweeper_->run<Count>(label, RunningPass<Scalars, Body>{state_.data(), body},
                         RunningStep<Scalars, Step>{state_.data(), step});
  }

  /// Runs `body(scalars, i)` on each item. The iteration that ends the cycle does so too, if it ends in its last step.
  template <class Body>
  void update(std::string const& label, Body const& body) {
    using Kernel = UpdateKernel<Scalars, Body>;
    Index const items = sweeper_->items();
    Kokkos::parallel_for(label, range(sweeper_->context().exec(), ceil_div(items, Kernel::items_per_call)),
                         Kernel{state_.data(), items, body});
  }

  /// Iterates from these scalars until the cycle ends.
  CycleResult run(CycleTask const& task, Scalars const& start, Monitor& monitor) {
    Context const& context = sweeper_->context();
    seen_(0) = {{.task = task}, start};
    Control const& control = seen_(0).control;
    copy(context.exec(), state_, seen_);
    Index reported = 0;
    do {
      replay_ ? replay_->run() : batch_();
      copy(context.exec(), seen_, state_);
      context.exec().fence();
      monitor.record(
          {control.residuals + reported % Control::longest_batch, std::size_t(control.iterations - reported)});
      reported = control.iterations;
    } while (control.end == CycleEnd::running);  // It follows from all-reduced sums, and so every rank has the same.
    return {control.end, control.iterations, control.stretch};
  }

  /// As the last iteration left them.
  [[nodiscard]] Scalars const& scalars() const { return seen_(0).scalars; }

 private:
  Sweeper* sweeper_;
  Vector<State<Scalars>> state_;
  PinnedVector<State<Scalars>> seen_;
  std::function<void()> batch_;
  std::optional<Replay> replay_;
};

}  // namespace quadriga::krylov::detail
