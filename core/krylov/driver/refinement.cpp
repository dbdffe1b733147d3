#include "quadriga/core/krylov/driver/refinement.hpp"

#include <algorithm>
#include <limits>

#include "quadriga/core/krylov/driver/row_errors.hpp"
#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::krylov::detail {

template <class R>
Refinement<R>::Refinement(dense::FusedReduction& reduction, Problem<R> problem, Equilibration units, Scaling scaling,
                          Method method)
    : reduction_(reduction),
      problem_(std::move(problem)),
      units_(std::move(units)),
      scaling_(std::move(scaling)),
      method_(method) {
  Map<R> const& a = problem_.a;
  require_memory(reduction.context(), {.device = (16.0 + 2 * sizeof(R)) * double(a.rows + a.columns)}, "refining x");
  b_ = allocate<R>("quadriga::krylov::scaled_residual"_label, a.rows);
  d_ = allocate<R>("quadriga::krylov::scaled_correction"_label, a.columns);
  x_sizes_ = allocate<double>("quadriga::krylov::sizes"_label, problem_.magnitudes.columns);
  row_sizes_ = allocate<double>("quadriga::krylov::sizes"_label, problem_.magnitudes.rows);
  terms_ = allocate<double>("quadriga::krylov::terms"_label, problem_.magnitudes.rows);
}

template <class R>
Engine<R>& Refinement<R>::engine() {
  if (!engine_) engine_.emplace(reduction_, scaled(reduction_.exec(), problem_, scaling_), method_);
  return *engine_;
}

template <class R>
typename Refinement<R>::Errors Refinement<R>::measure(Task<R> const& task) {
  Exec const& exec = reduction_.exec();
  double const residual = task.equations.residual(task.x, b_);
  if (residual == 0 || !std::isfinite(residual)) return {residual, residual};

  // An element of x that is negligible both as it is and equilibrated need not be right to its own digits, or a
  // solution that decays would never do. The more the units differ, the less a small number says.
  double const negligible = std::clamp(1e3 / units_.spread, 1e-16, 1.0);
  dense::take_magnitudes<R>(exec, task.x, x_sizes_);
  double const largest = dense::magnitude_range(reduction_.context(), x_sizes_).greatest;
  dense::axpby(exec, negligible * largest / units_.largest_column, units_.columns, 1, x_sizes_);
  task.equations.sizes_of_b(row_sizes_);
  copy(exec, terms_, row_sizes_);
  problem_.magnitudes.add({}, x_sizes_, terms_);

  // The two tests weigh the rows differently, and the second is to catch what is grossly wrong.
  constexpr double slack = 10;
  double const goal = slack * task.tolerance / task.equations.b_norm * weighted_norm(reduction_, row_sizes_, terms_);
  dense::take_magnitudes<R>(exec, b_, row_sizes_);
  dense::axpby(exec, residual, row_sizes_, 0, row_sizes_);
  return {residual, std::fmax(residual / task.tolerance, weighted_norm(reduction_, row_sizes_, terms_) / goal)};
}

template <class R>
std::pair<double, double> Refinement<R>::pose_correction(Task<R> const& task, double residual, double noise) {
  Exec const& exec = reduction_.exec();
  if (task.tolerance > 0) {
    // What is negligible beside x still counts as long as it keeps |r| above the tolerance.
    sum_terms(exec, problem_.magnitudes, task.equations, x_, x_sizes_, row_sizes_);
    limit_terms(exec, terms_, row_sizes_, task.tolerance / noise / std::sqrt(2.0 * double(problem_.traits.rows)));
  }
  drop_rounding_errors(exec, b_, residual, terms_, noise);  // Those of large rows would hide what small ones lack.
  if (scaling_.rows) {
    dense::scale_elements<R>(exec, *scaling_.rows, false, b_, b_);
    dense::scale_elements<double>(exec, *scaling_.rows, false, terms_, terms_);
  }
  return {residual * dense::normalise_evenly(reduction_, b_), dense::norm(reduction_, terms_)};
}

template <class R>
bool Refinement<R>::add_x(Vector<R> const& d) {
  if (scaling_.columns) dense::scale_elements<R>(reduction_.exec(), *scaling_.columns, false, d, d);
  dense::axpby(reduction_.exec(), 1, x_, weight_, d);
  return std::isfinite(dense::norm(reduction_, d));
}

template <class R>
Position Refinement<R>::snapshot(Vector<R> const& iterate) {
  Position const position = engine_->snapshot(iterate);
  if (!add_x(iterate)) copy(reduction_.exec(), iterate, x_);
  return position;
}

template <class R>
SolveResult Refinement<R>::solve(Task<R> const& task, History& history) {
  constexpr double roundoff = std::numeric_limits<R>::epsilon(), most_noise = 1024 * roundoff;
  constexpr double greatest_gain = std::is_same_v<R, float> ? 1e4 : 1e10;  // That is asked of one correction.
  x_ = task.x;
  std::optional<Resumption<R>> begun;
  if (task.earlier) begun = {task.earlier->from, {}};
  std::optional<SolveResult> last;
  auto const conclude = [&](Errors const& errors, Stop stop, Cause cause) {
    SolveResult result = last ? *last : engine().idle_result(begun ? begun->from : Position{});
    result.stop = stop;
    result.cause = cause;
    result.residual_norm = errors.residual;
    return result;
  };

  double noise = 2 * roundoff, least = HUGE_VAL;
  for (bool doubtful = false;;) {
    Errors const errors = measure(task);
    if (!std::isfinite(errors.residual)) return conclude(errors, Stop::breakdown, Cause::overflow);
    if (last && (last->stop == Stop::interrupted || last->stop == Stop::iteration_limit)) {
      return conclude(errors, last->stop, Cause::none);
    }
    // A correction that rounding cut short is a sign that a small residual says little about x.
    if (errors.shortfall <= 1 && !doubtful) return conclude(errors, Stop::converged, Cause::none);
    auto const [size, terms] = pose_correction(task, errors.residual, noise);
    if (errors.shortfall <= 1 || size == 0) return conclude(errors, Stop::stagnation, Cause::rounding);

    bool const beyond_rounding = size > most_noise * terms;
    if (last && last->stop == Stop::least_squares && beyond_rounding) return conclude(errors, last->stop, Cause::none);
    bool const failed = last && !is_settled(*last);
    if (failed && beyond_rounding && size > least / 100) return conclude(errors, last->stop, last->cause);
    if (size > least / 2) {
      if (noise >= most_noise) return conclude(errors, Stop::stagnation, Cause::conditioning);
      noise *= 8;
      least = HUGE_VAL;
      continue;
    }
    least = size;

    zero(reduction_.exec(), d_);
    weight_ = size;
    OwnEquations<R> const correction(reduction_, engine().problem().a, b_);
    History::Unit const unit(history, errors.residual);
    last = engine().solve(
        {correction, d_, 1 / std::clamp(30 * errors.shortfall, 100.0, greatest_gain), task.ls_tol, begun}, history);
    begun = {last->position(), {}};
    doubtful |= last->cause == Cause::rounding;
    if (!add_x(d_)) return conclude(errors, Stop::breakdown, Cause::overflow);
    copy(reduction_.exec(), x_, d_);
  }
}

template class Refinement<float>;
template class Refinement<double>;

}  // namespace quadriga::krylov::detail
