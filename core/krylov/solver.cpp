#include "quadriga/core/krylov/solver.hpp"

#include <cmath>
#include <limits>

#include "quadriga/core/krylov/detail/algebra.hpp"
#include "quadriga/core/krylov/detail/cycle.hpp"
#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::krylov {
namespace {

using detail::combine;
using detail::CycleEnd;

constexpr double roundoff = std::numeric_limits<double>::epsilon();

/// Counts the iterations of a solve, keeps their residuals, and passes progress on.
class History final : public detail::Monitor {
 public:
  History() { residuals_.reserve(std::size_t{1} << 24); }  // Pages that are never written take no memory.

  void start(double residual, double tolerance, Index limit, Progress const& progress) {
    residuals_.assign(1, residual);
    least_ = residual;
    tolerance_ = tolerance;
    iterations_ = 0;
    limit_ = limit;
    progress_ = &progress;
  }

  /// Says what a cycle's residuals are relative to, and how much they leave out because it lies in the null space.
  void start_cycle(double unit, double null_part) {
    unit_ = unit;
    null_part_ = null_part;
  }

  void record(std::span<double const> residuals) override {
    for (double const residual : residuals) {
      double const whole = std::hypot(unit_ * residual, null_part_);
      if (residuals_.size() < residuals_.capacity()) residuals_.push_back(whole);
      least_ = std::min(least_, whole);
    }
    iterations_ += std::ssize(residuals);
    if (*progress_) (*progress_)(iterations_, expected_iterations());
  }

  [[nodiscard]] Index iterations() const { return iterations_; }
  [[nodiscard]] Index iterations_left() const { return limit_ - iterations_; }
  [[nodiscard]] std::span<double const> residuals() const { return residuals_; }

 private:
  /// If the residual goes on falling at its mean rate so far.
  [[nodiscard]] Index expected_iterations() const {
    double const first = residuals_.front();
    double const expected = double(iterations_) * std::log(first / tolerance_) / std::log(first / least_);
    return expected < double(limit_) ? std::max(iterations_, Index(expected)) : limit_;
  }

  std::vector<double> residuals_;
  double least_ = 0, tolerance_ = 0;
  Index iterations_ = 0, limit_ = 0;
  double unit_ = 1, null_part_ = 0;
  Progress const* progress_ = nullptr;
};

detail::Workspace make_workspace(Context const& context, Operator<double> const& a, Method method) {
  Index const items = a.shares().count(context.rank());
  require_memory(context, {.device = 8.0 * double(items) * (method == Method::cg ? 4 : 9)}, "the solver's workspace");
  return {&a,
          detail::Sweeper(context, items),
          allocate<double>("quadriga::krylov::residual"_label, items),
          allocate<double>("quadriga::krylov::correction"_label, items),
          allocate<double>("quadriga::krylov::direction"_label, items),
          allocate<double>("quadriga::krylov::product"_label, items)};
}

/// One system, and the norms that its tests are relative to.
struct System {
  ConstVector<double> b;
  Vector<double> x;
  double b_norm, tolerance, null_tolerance;
};

}  // namespace

template <class T>
struct Solver<T>::Implementation {
  Implementation(Context const& context, Operator<T> const& a, Method method)
      : exec(context.exec()),
        work(make_workspace(context, a, method)),
        probed_norm(detail::probe_symmetric(work.sweeper, a, work.residual, work.direction, work.product)) {
    Index const items = work.sweeper.items();
    if (method != Method::minres_qlp) cg = detail::make_cg(work);
    if (method != Method::cg) {
      minres_qlp = detail::make_minres_qlp(work);
      null_vector = allocate<T>("quadriga::krylov::null_vector"_label, items);
    }
    if (method == Method::automatic) guess = allocate<T>("quadriga::krylov::guess"_label, items);
  }

  double norm(ConstVector<T> const& vector) { return detail::norm(work.sweeper, vector); }

  /// Sets the workspace's residual to b - Ax, and returns its norm.
  double recompute_residual(System const& system) {
    work.a->apply(system.x, work.residual);
    combine(exec, 1, system.b, -1, work.residual);
    return norm(work.residual);
  }

  /// Takes the null vector's part out of `vector`, and returns that part's size.
  double deflate(Vector<T> const& vector) {
    double const part = detail::dot(work.sweeper, null_vector, vector);
    combine(exec, -part, null_vector, 1, vector);
    return std::abs(part);
  }

  /// Runs cycles of one method until the true residual settles the matter. `residual` is that of x, before and after.
  Stop run_cycles(detail::Cycle& method, System const& system, double& residual) {
    bool singular = false;
    CycleEnd end = CycleEnd::running;
    int setbacks = 0;
    for (double best = HUGE_VAL;; residual = recompute_residual(system)) {
      if (residual <= system.tolerance) return Stop::converged;

      // Once a null vector is known, only the rest of the residual can be removed.
      double const null_part = singular ? deflate(work.residual) : 0;
      double const removable = singular ? norm(work.residual) : residual;
      double goal = system.tolerance;
      if (singular) {
        double const fitted = matrix_norm * norm(system.x), noise = 8 * roundoff * (fitted + system.b_norm);
        if (null_part > std::max(system.tolerance, noise)) {
          goal = std::max(least_squares_floor * std::min(null_part, fitted), noise);
          if (removable <= goal) return Stop::least_squares;
        } else if (null_part < system.tolerance) {
          goal *= std::sqrt(1 - std::pow(null_part / system.tolerance, 2));
        }
      }
      if (end == CycleEnd::breakdown || !std::isfinite(residual)) return Stop::breakdown;
      if (history.iterations_left() == 0) return Stop::iteration_limit;
      setbacks = removable < best / 2 ? 0 : setbacks + 1;
      best = std::min(best, removable);
      if (setbacks == 3 || removable == 0) return Stop::stagnation;

      // A restart aims below the goal, since the last cycle's estimate proved too hopeful.
      if (end != CycleEnd::running) goal /= 2;
      detail::divide(exec, work.residual, removable, work.residual);
      history.start_cycle(removable, null_part);
      double const unit = matrix_norm > 0 ? matrix_norm : 1;
      detail::CycleResult const cycle = method.run(
          {unit, std::max(goal / removable, roundoff / 16), system.null_tolerance, history.iterations_left()}, history);
      end = cycle.end;
      matrix_norm = std::max(matrix_norm, unit * cycle.stretch);
      if (end == CycleEnd::null_vector && !singular) {
        singular = true;
        best = HUGE_VAL;
        detail::divide(exec, work.direction, norm(work.direction), null_vector);
      }
      if (singular) deflate(work.correction);
      if (std::isfinite(removable / unit * norm(work.correction))) {
        combine(exec, removable / unit, work.correction, 1, system.x);
      } else {
        end = CycleEnd::breakdown;
      }
    }
  }

  /// |Ar| / (|A| |r|).
  double normal_residual(System const& system, double residual) {
    if (!(residual > 0 && matrix_norm > 0)) return 0;
    if (minres_qlp) recompute_residual(system);  // It may have been deflated.
    detail::divide(exec, work.residual, residual, work.residual);
    work.a->apply(work.residual, work.product);
    return norm(work.product) / matrix_norm;
  }

  Exec exec;
  detail::Workspace work;
  double probed_norm, matrix_norm = 0;
  std::unique_ptr<detail::Cycle> cg, minres_qlp;
  Vector<T> null_vector, guess;
  History history;
};

template <class T>
Solver<T>::Solver(Context const& context, Operator<T> const& a, Method method)
    : implementation_(std::make_unique<Implementation>(context, a, method)) {}

template <class T>
Solver<T>::Solver(Solver&&) noexcept = default;

template <class T>
Solver<T>::~Solver() = default;

template <class T>
SolveResult Solver<T>::solve(ConstVector<T> const& b, Vector<T> const& x, SolveOptions const& options) {
  Region const region("quadriga::krylov::solve"_label);
  Implementation& self = *implementation_;
  detail::Sweeper const& sweeper = self.work.sweeper;
  if (sweeper.context().comm().any(length(b) != sweeper.items() || length(x) != sweeper.items())) {
    throw InputError("b and x must be shared over the ranks as the rows of the matrix are");
  }
  double const b_norm = self.norm(b);
  // With no other method to move to, CG goes on for as long as rounding lets it tell that A is positive.
  double const null_tolerance = std::max(self.minres_qlp ? options.ls_tol : 0, 4 * roundoff);
  System const system{b, x, b_norm, options.atol + options.rtol * b_norm, null_tolerance};
  if (b_norm == 0) zero(self.exec, x);
  double residual = self.recompute_residual(system);
  if (!std::isfinite(residual)) throw InputError("b - Ax is not finite for the starting guess");
  Index const limit = options.max_iterations.value_or(std::max<Index>(10 * self.work.a->shares().total(), 100'000));
  self.history.start(residual, system.tolerance, std::max<Index>(limit, 0), options.progress);
  self.matrix_norm = self.probed_norm;

  SolveResult result;
  if (self.cg) {
    if (self.minres_qlp) copy(self.exec, self.guess, x);
    result.stop = self.run_cycles(*self.cg, system, residual);
  }
  // CG's iterate is given up after a breakdown, since it may have run far along the null space.
  if (!self.cg || (self.minres_qlp && result.stop == Stop::breakdown)) {
    if (self.cg) {
      copy(self.exec, x, self.guess);
      residual = self.recompute_residual(system);
    }
    result.method = Method::minres_qlp;
    result.stop = self.run_cycles(*self.minres_qlp, system, residual);
  }
  result.iterations = self.history.iterations();
  result.residual_norm = residual;
  result.relative_residual = b_norm > 0 ? residual / b_norm : 0;
  result.normal_residual = self.normal_residual(system, residual);
  result.solution_norm = self.norm(x);
  result.matrix_norm = self.matrix_norm;
  return result;
}

template <class T>
std::span<double const> Solver<T>::residual_history() const {
  return implementation_->history.residuals();
}

template class Solver<double>;

}  // namespace quadriga::krylov
