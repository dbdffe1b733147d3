#include "quadriga/core/krylov/driver/restarts.hpp"

#include <limits>
#include <optional>

namespace quadriga::krylov::detail {
namespace {

/// For a cycle that is run a second time.
class Unobserved final : public Monitor {
 public:
  void record(double /*residual*/) override {}
  bool interrupts() override { return false; }
};

template <class R>
class Restarts {
 public:
  Restarts(Stage<R>& stage, System<R>& system, History& history)
      : stage_(stage), work_(stage.work), reduction_(*stage.work.reduction), system_(system), history_(history) {
    // With no other method to move to, CG and GMRES go on for as long as rounding lets them tell that A is not
    // singular.
    null_tolerance_ =
        std::max(finds_least_squares(stage.attempt.method) || !stage.last ? system.ls_tol : 0, 4 * roundoff);
  }

  Verdict run() {
    std::optional<Verdict> verdict;
    for (Index number = 0; !(verdict = judge()); ++number) {
      if (history_.interrupts()) {
        verdict = {Stop::interrupted};
        break;
      }
      run_cycle(number);
    }
    restore_residual();
    verdict->condition = inverse_gain_ > 0 ? std::max(1.0, gain_ * inverse_gain_) : NAN;
    return *verdict;
  }

 private:
  static constexpr double roundoff = std::numeric_limits<R>::epsilon();
  static constexpr bool single = std::is_same_v<R, float>;
  static constexpr double floor = single ? least_squares_floor_single : least_squares_floor;

  /// |A| |x|, and the rounding error of b - Ax.
  double fitted() { return system_.matrix_norm * dense::norm(reduction_, system_.x); }
  [[nodiscard]] double noise(double fit) const { return 8 * roundoff * (fit + system_.equations.b_norm); }

  /// Puts the whole residual back into the workspace, if its null part was taken out.
  void restore_residual() {
    if (deflated_) system_.residual = system_.recompute(system_.x, work_.residual);
    deflated_ = false;
  }

  /// Takes the null vector's part out of `vector`, and returns that part's size.
  double deflate(Vector<R> const& vector) {
    double const part = dense::dot(reduction_, stage_.null_vector, vector);
    dense::axpby(work_.exec(), -part, stage_.null_vector, 1, vector);
    return std::abs(part);
  }

  /// For the next cycle.
  [[nodiscard]] Index iterations_allowed() const {
    Attempt const& attempt = stage_.attempt;
    Index const left = history_.steps_left();
    if (attempt.patience > 0) return std::min(left, first_iteration_ + attempt.patience - history_.steps());
    return attempt.kept_vectors > 0 ? std::min(left, attempt.kept_vectors) : left;
  }

  /// Gives the verdict if there is one, and otherwise sets the next cycle's goal.
  std::optional<Verdict> judge() {
    if (system_.residual <= system_.tolerance && !tighten_tolerance()) return Verdict{Stop::converged};
    goal_ = system_.tolerance;
    removable_ = system_.residual;
    if (singular_ && only_null_part_is_left()) {
      restore_residual();
      return is_least_squares(floor) ? accept_least_squares() : Verdict{Stop::breakdown, Cause::singular};
    }
    if (end_ == CycleEnd::least_squares) {
      if (is_least_squares(0)) return accept_least_squares();
      null_tolerance_ = std::max(null_tolerance_ / 100, roundoff);  // The recurrence's estimate proved too hopeful.
    }
    if (end_ == CycleEnd::indefinite) return Verdict{Stop::breakdown, Cause::indefinite};
    if (end_ == CycleEnd::indefinite_precond) return Verdict{Stop::breakdown, Cause::preconditioner};
    if (end_ == CycleEnd::overflow) return Verdict{Stop::breakdown, Cause::overflow};
    if (history_.steps_left() == 0) return Verdict{Stop::iteration_limit};
    if (history_.interrupted()) return Verdict{Stop::interrupted};
    if (iterations_allowed() == 0) return failure(Cause::slow_restarts);
    return end_ == CycleEnd::restart ? judge_pace() : judge_setbacks();
  }

  /// If the matrix has proved so ill-conditioned that this residual could leave x far off, asks for a smaller one.
  bool tighten_tolerance() {
    if (work_.precondition || inverse_gain_ == 0 || system_.residual == 0) return false;
    double const error = inverse_gain_ * stage_.scales.a * system_.residual / dense::norm(reduction_, system_.x);
    if (!(error > system_.most_error && system_.most_error < 1)) return false;
    system_.tolerance = system_.residual * system_.most_error / error / 2;
    return true;
  }

  /// Once a null vector is known, only the rest of the residual can be removed. Leaves that rest in the workspace.
  bool only_null_part_is_left() {
    deflated_ = true;
    null_part_ = system_.residual * deflate(work_.residual);
    removable_ = system_.residual * dense::normalise(reduction_, work_.residual);
    double const fit = fitted();
    if (null_part_ > std::max(system_.tolerance, noise(fit))) {
      goal_ = std::max(floor * std::min(null_part_, fit + removable_), noise(fit));
      return removable_ <= goal_;
    }
    if (null_part_ < system_.tolerance) goal_ *= std::sqrt(1 - std::pow(null_part_ / system_.tolerance, 2));
    return false;
  }

  bool is_least_squares(double allowance) {
    double const rounding = noise(fitted()) / system_.residual;
    normal_ = normal_residual(work_, system_);
    return rounding < 1 && normal_ <= system_.ls_tol + allowance + rounding;
  }

  /// In single precision, a null vector is believed only if all other directions are far from null.
  Verdict accept_least_squares() {
    bool const doubtful =
        single && system_.ls_tol < roundoff &&
        std::max(gain_ * inverse_gain_, fitted() / system_.equations.b_norm) * std::sqrt(roundoff) > 1;
    return doubtful ? Verdict{Stop::stagnation, Cause::precision} : Verdict{Stop::least_squares};
  }

  /// Three cycles in a row that halve neither the residual nor the normal residual end the attempt.
  std::optional<Verdict> judge_setbacks() {
    bool const gained = removable_ < least_removable_ / 2 || normal_ < least_normal_ / 2;
    least_removable_ = std::min(least_removable_, removable_);
    least_normal_ = std::min(least_normal_, normal_);
    setbacks_ = gained ? 0 : setbacks_ + 1;
    if (setbacks_ < 3 && removable_ > 0) return std::nullopt;
    return failure(system_.residual < system_.equations.b_norm / 2 ? Cause::rounding : Cause::conditioning);
  }

  /// GMRES may need hundreds of restarts, and so it is judged by its pace over a few hundred iterations.
  std::optional<Verdict> judge_pace() {
    constexpr double hopeless = 1e7, slow = 5e4;  // Iterations that are still needed, at this pace.
    Index const iterations = history_.steps() - mark_.iterations;
    if (iterations < 300) return std::nullopt;
    double const pace = std::log(mark_.residual / system_.residual) / double(iterations);
    double const way = std::log(system_.residual / std::max(system_.tolerance, roundoff * system_.equations.b_norm));
    mark_ = {history_.steps(), system_.residual};
    if (pace * (stage_.last ? hopeless : slow) > std::max(way, 1.0)) return std::nullopt;
    return failure(Cause::slow_restarts);
  }

  Verdict failure(Cause otherwise) {
    bool const at_rounding =
        system_.residual <= std::min(noise(fitted()), std::sqrt(roundoff) * system_.equations.b_norm);
    if (at_rounding) return {Stop::stagnation, Cause::rounding};
    return trouble_ == Cause::none ? Verdict{Stop::stagnation, otherwise} : Verdict{Stop::breakdown, trouble_};
  }

  void run_cycle(Index number) {
    // A restart aims below the goal if the last cycle's estimate proved too hopeful.
    if (end_ != CycleEnd::running && end_ != CycleEnd::restart) goal_ /= 2;
    history_.start_cycle(removable_, null_part_);
    double const weight = system_.correction_weight = removable_ * stage_.scales.a;
    CycleTask const task{stage_.scales, std::max(goal_ / removable_, roundoff / 16), null_tolerance_,
                         iterations_allowed(), number};
    CycleResult const cycle = stage_.cycle->run(task, history_);
    system_.correction_weight = 0;
    deflated_ = false;
    end_ = cycle.end;
    if (has_passed_its_best()) return_to_best(task);
    gain_ = std::max(gain_, cycle.gain);
    inverse_gain_ = std::max(inverse_gain_, cycle.inverse_gain);
    if (!work_.precondition) {
      system_.matrix_norm = std::max(system_.matrix_norm, gain_ / stage_.scales.a);
      gain_ = system_.matrix_norm * stage_.scales.a;
    }
    if (end_ == CycleEnd::lost_direction) trouble_ = Cause::lost_direction;
    if (end_ == CycleEnd::singular || (end_ == CycleEnd::null_vector && singular_)) trouble_ = Cause::singular;
    if (end_ == CycleEnd::null_vector && !singular_) {
      singular_ = true;
      least_removable_ = HUGE_VAL;
      copy(work_.exec(), stage_.null_vector, work_.direction);
      dense::normalise(reduction_, stage_.null_vector);
    }
    if (singular_) deflate(work_.correction);
    if (singular_ && system_.origin) {
      double const drift = dense::dot(reduction_, stage_.null_vector, system_.x) -
                           dense::dot(reduction_, stage_.null_vector, *system_.origin);
      dense::axpby(work_.exec(), -drift / weight, stage_.null_vector, 1, work_.correction);
    }
    try_correction(weight);
  }

  /// CG and BiCGStab may be far from their best when they fail. At its limit, CG's last iterate has the least error.
  [[nodiscard]] bool has_passed_its_best() const {
    Method const method = stage_.attempt.method;
    if (!stage_.last || history_.interrupted() || history_.best().iteration == 0) return false;
    if (method != Method::cg && method != Method::bicgstab) return false;
    if (end_ == CycleEnd::iteration_limit)
      return method != Method::cg && history_.latest() > 2 * history_.best().residual;
    return end_ != CycleEnd::reached_goal && history_.latest() > history_.best().residual;
  }

  /// Runs the cycle again up to there, which spares every other solve a copy of x in each iteration.
  void return_to_best(CycleTask task) {
    system_.recompute(system_.x, work_.residual);
    task.most_iterations = history_.best().iteration;
    Unobserved nobody;
    stage_.cycle->run(task, nobody);
  }

  /// By what factor a correction may raise the residual. That of CG may rise a long way while its error falls, and
  /// an interrupted cycle may be at a peak.
  [[nodiscard]] double allowed_rise() const {
    if (end_ == CycleEnd::singular || end_ == CycleEnd::lost_direction || end_ == CycleEnd::indefinite) return 1;
    return stage_.attempt.method == Method::cg || history_.interrupted() ? HUGE_VAL : 2;
  }

  /// Keeps x if the corrected one is not finite, or is worse than is allowed.
  void try_correction(double weight) {
    Vector<R> const& trial = work_.correction;
    dense::axpby(work_.exec(), 1, system_.x, weight, trial);
    double const residual = system_.recompute(trial, work_.residual);
    bool const finite = std::isfinite(residual) && std::isfinite(dense::norm(reduction_, trial));
    if (finite && residual <= allowed_rise() * system_.residual) {
      copy(work_.exec(), system_.x, trial);
      system_.residual = residual;
      return;
    }
    if (!finite && end_ != CycleEnd::indefinite) end_ = CycleEnd::overflow;
    system_.residual = system_.recompute(system_.x, work_.residual);
  }

  Stage<R>& stage_;
  Workspace<R> const& work_;
  dense::FusedReduction& reduction_;
  System<R>& system_;
  History& history_;

  CycleEnd end_ = CycleEnd::running;
  Cause trouble_ = Cause::none;  ///< What cycles have met, should the attempt fail.
  bool singular_ = false;        ///< The stage holds a null vector.
  bool deflated_ = false;        ///< The workspace's residual lacks its part along that.
  double null_tolerance_, goal_ = 0, removable_ = 0, null_part_ = 0, normal_ = HUGE_VAL;
  double least_removable_ = HUGE_VAL, least_normal_ = HUGE_VAL, gain_ = 0, inverse_gain_ = 0;
  int setbacks_ = 0;
  Index first_iteration_ = history_.steps();
  struct {
    Index iterations;
    double residual;
  } mark_{history_.steps(), system_.residual};
};

}  // namespace

template <class R>
Verdict run_cycles(Stage<R>& stage, System<R>& system, History& history) {
  return Restarts<R>(stage, system, history).run();
}

template Verdict run_cycles(Stage<float>&, System<float>&, History&);
template Verdict run_cycles(Stage<double>&, System<double>&, History&);

}  // namespace quadriga::krylov::detail
