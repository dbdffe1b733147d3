#include "quadriga/core/krylov/detail/engine.hpp"

#include "quadriga/core/krylov/detail/probe.hpp"
#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::krylov::detail {
namespace {

/// A with damp I below it.
template <class R>
Map<R> damped(Exec const& exec, Map<R> const& a, double damp) {
  if (damp == 0) return a;
  auto const apply = [&exec, a, damp](ConstVector<R> const& x, Vector<R> const& y) {
    a(x, slice(y, 0, a.rows));
    combine(exec, damp, x, 0, slice(y, a.rows, a.columns));
  };
  return {apply, a.rows + a.columns, a.columns, a.first_column, a.replayable};
}

/// The adjoint of that, from the adjoint of A.
template <class R>
Map<R> damped_adjoint(Exec const& exec, Map<R> const& adjoint, double damp) {
  if (damp == 0 || !adjoint) return adjoint;
  auto const apply = [&exec, adjoint, damp](ConstVector<R> const& x, Vector<R> const& y) {
    adjoint(slice(x, 0, adjoint.columns), y);
    combine(exec, damp, slice(x, adjoint.columns, adjoint.rows), 1, y);
  };
  return {apply, adjoint.rows, adjoint.columns + adjoint.rows, 0, adjoint.replayable};
}

/// The factor for M that gives the preconditioned operator a spectral radius near 1.
template <class R>
double preconditioner_scale(Workspace<R> const& work, Method method, double a_scale) {
  Map<R> back = work.precondition;
  if (is_bidiagonal(method)) {
    back.apply = [&](ConstVector<R> const& y, Vector<R> const& x) {
      work.adjoint(y, work.direction);
      combine(work.exec(), a_scale, work.direction, 0, work.direction);
      work.precondition(work.direction, x);
    };
  }
  Stretches const seen = power_iteration(*work.sweeper, work.a, back, 3, work.correction, work.product);
  double const radius = seen.first * a_scale * seen.second;
  return radius > 0 ? 1 / radius : 1;
}

}  // namespace

template <class R>
Engine<R>::Engine(Context const& context, Problem<R> problem, Method method)
    : problem_(std::move(problem)), sweeper_(context) {
  Situation& situation = problem_.situation;
  work_.sweeper = &sweeper_;
  work_.a = damped(context.exec(), problem_.a, problem_.damp);
  Index const rows = work_.a.rows, columns = work_.a.columns;
  require_memory(context, {.device = sizeof(R) * (2.0 * double(rows) + 3.0 * double(columns))},
                 "the solver's workspace");
  work_.residual = allocate<R>("quadriga::krylov::residual"_label, rows);
  work_.product = allocate<R>("quadriga::krylov::product"_label, rows);
  work_.correction = allocate<R>("quadriga::krylov::correction"_label, columns);
  work_.direction = allocate<R>("quadriga::krylov::direction"_label, columns);

  situation.hermitian = situation.rows == situation.columns && !situation.damped &&
                        probe_symmetry(sweeper_, work_.a, work_.residual, work_.direction, work_.product);
  for (Attempt const& attempt : plan_attempts(method, situation)) stages_.emplace_back().attempt = attempt;
  stages_.back().last = true;
  if (stages_.size() > 1) guess_ = work_.another("quadriga::krylov::guess"_label);

  if (situation.hermitian) work_.adjoint = work_.a;
  Map<R> back = work_.a;
  if (is_bidiagonal(stages_.front().attempt.method)) {
    if (Map<R> const adjoint = problem_.adjoint())
      work_.adjoint = damped_adjoint(context.exec(), adjoint, problem_.damp);
    if (!work_.adjoint) throw InputError("lsqr and lsmr need an operator that has an adjoint");
    back = work_.adjoint;
  }
  Stretches const seen = power_iteration(sweeper_, work_.a, back, 3, work_.correction, work_.product);
  probed_norm_ = std::max(seen.largest, seen.second);
  prepare(stages_.front());
}

template <class R>
bool Engine<R>::prepare(Stage<R>& stage) {
  if (stage.cycle) return true;
  Method const method = stage.attempt.method;
  Workspace<R> work = work_;
  if (is_bidiagonal(method) && !work.adjoint) work.adjoint = problem_.adjoint();
  if (is_bidiagonal(method) && !work.adjoint) return false;
  work.kept_vectors = stage.attempt.kept_vectors;
  if (stage.attempt.preconditioned) work.precondition = problem_.precondition;

  double const vectors = (method == Method::cg ? 1 : 5) + (work.precondition ? 3 : 0);
  require_memory(sweeper_.context(), {.device = vectors * sizeof(R) * double(work.a.columns)},
                 "the method's workspace");
  stage.work = work;
  stage.scales.a = probed_norm_ > 0 ? 1 / probed_norm_ : 1;
  if (work.precondition) stage.scales.m = preconditioner_scale(work, method, stage.scales.a);
  if (is_lanczos(method)) {
    stage.null_vector = work.another("quadriga::krylov::null_vector"_label);
  }
  stage.cycle = problem_.make_cycle(stage.attempt, work);
  return true;
}

template <class R>
void Engine<R>::begin(System<R>& system, std::optional<Resumption<R>> const& earlier) {
  system_ = &system;
  current_ = &stages_.front();
  if (!earlier) {
    if (stages_.size() > 1) copy(sweeper_.exec(), guess_, system.x);
    return;
  }
  grow(guess_, "quadriga::krylov::guess"_label, length(system.x));
  length(earlier->guess) == 0 ? zero(sweeper_.exec(), guess_) : copy(sweeper_.exec(), guess_, earlier->guess);
  system.origin = guess_;
  auto const number = static_cast<std::size_t>(earlier->from.attempt);
  if (number < stages_.size() && stages_[number].attempt.method == earlier->from.method && prepare(stages_[number])) {
    current_ = &stages_[number];
  }
}

template <class R>
Position Engine<R>::snapshot(Vector<R> const& iterate) {
  bool const within_cycle = system_->correction_weight != 0;
  if (within_cycle) {
    current_->cycle->correction_so_far(iterate);
    combine(sweeper_.exec(), 1, system_->x, system_->correction_weight, iterate);
  }
  if (!within_cycle || !std::isfinite(norm(sweeper_, iterate))) copy(sweeper_.exec(), iterate, system_->x);
  return {history_.iterations(), current_ - stages_.data(), current_->attempt.method};
}

template <class R>
void Engine<R>::attempt(System<R>& system, SolveResult& result) {
  Exec const& exec = sweeper_.exec();
  Verdict verdict = run_cycles(*current_, system, history_);

  Stage<R>* best = nullptr;
  double best_residual = HUGE_VAL;
  for (Stage<R>& stage : std::span(stages_).subspan(current_ - stages_.data() + 1)) {
    Cause const cause = verdict.cause;
    if (cause == Cause::none || cause == Cause::rounding || cause == Cause::precision) break;
    if ((stage.attempt.only_after != Cause::none && stage.attempt.only_after != cause) || !prepare(stage)) continue;
    if (system.residual < best_residual) {
      if (best_.size() != guess_.size()) best_ = work_.another("quadriga::krylov::best_iterate"_label);
      copy(exec, best_, system.x);
      best = current_;
      best_residual = system.residual;
    }
    if (stage.attempt.afresh) copy(exec, system.x, guess_);
    system.residual = system.recompute(system.x, work_.residual);
    current_ = &stage;
    verdict = run_cycles(stage, system, history_);
  }
  bool const failed = verdict.stop > Stop::least_squares && verdict.stop != Stop::interrupted;
  if (failed && best_residual < system.residual / 2) {
    copy(exec, system.x, best_);
    system.residual = system.recompute(system.x, work_.residual);
    current_ = best;
    verdict.condition = NAN;
  }
  result.stop = verdict.stop;
  result.cause = verdict.cause;
  result.condition = verdict.condition;
  result.method = current_->attempt.method;
  result.attempt = current_ - stages_.data();
  result.preconditioned = current_->attempt.preconditioned;
  result.reason = current_->attempt.reason;
  result.normal_residual = current_->work.adjoint ? normal_residual(current_->work, system) : NAN;
}

template <class R>
SolveResult Engine<R>::solve(Vector<R> const& x, double b_norm, decltype(System<R>::recompute) const& recompute,
                             SolveOptions const& options, std::optional<Resumption<R>> const& earlier) {
  System<R> system{x, recompute, b_norm, options.atol + options.rtol * b_norm, options.ls_tol, probed_norm_};
  if (b_norm == 0) zero(sweeper_.exec(), x);
  begin(system, earlier);
  system.residual = recompute(x, work_.residual);
  if (!std::isfinite(system.residual) || !std::isfinite(norm(sweeper_, x))) {
    throw InputError("b - Ax is not finite for the starting guess");
  }
  Index const limit = options.max_iterations.value_or(std::max<Index>(10 * problem_.situation.rows, 100'000));
  history_.start(system.residual, system.tolerance, earlier ? std::max<Index>(earlier->from.iterations, 0) : 0, limit,
                 options);

  SolveResult result;
  attempt(system, result);
  result.iterations = history_.iterations();
  result.residual_norm = system.residual;
  if (problem_.damp > 0) result.residual_norm *= norm(sweeper_, slice(work_.residual, 0, problem_.a.rows));
  result.relative_residual = b_norm > 0 ? result.residual_norm / b_norm : 0;
  result.solution_norm = norm(sweeper_, x);
  result.matrix_norm = system.matrix_norm;
  return result;
}

template class Engine<float>;
template class Engine<double>;

}  // namespace quadriga::krylov::detail
