// GMRES (Saad and Schultz, SIAM J. Sci. Stat. Comput. 7, 1986), preconditioned from the right, and its flexible form
// FGMRES (Saad, SIAM J. Sci. Comput. 14, 1993), which keeps the preconditioned vectors so that M may vary.
//
// Orthogonalisation is modified Gram-Schmidt in two passes over the basis, with two reductions: its coefficients h
// solve (I + L) h = V^H w, where L is the part of V^H V below the diagonal (Swirydowicz, Langou, Ananthan, Yang and
// Thomas, Numer. Linear Algebra Appl. 28, 2021). Vectors are stored as they come out, with their norms beside them.
// The small matrices are on the host.
#include <optional>

#include "quadriga/core/krylov/methods/basis.hpp"
#include "quadriga/core/krylov/methods/cycle.hpp"

namespace quadriga::krylov::detail {
namespace {

/// The least-squares problem with the Hessenberg matrix, which plane rotations keep triangular.
template <class W>
class Hessenberg {
 public:
  explicit Hessenberg(Index most) : r_(most * (most + 1) / 2), g_(most + 1), c_(most), s_(most), y_(most) {}

  void start() {
    columns_ = 0;
    g_[0] = 1;
  }

  /// Takes in a column, whose last entry is `below`, and returns |R^-1 e| for it. It counts only after accept().
  double append(std::span<W const> column, double below) {
    Index const k = columns_;
    W* const r = &r_[k * (k + 1) / 2];
    std::ranges::copy(column, r);
    for (Index j = 0; j < k; ++j) {
      W const upper = conjugate(c_[j]) * r[j] + s_[j] * r[j + 1];
      r[j + 1] = c_[j] * r[j + 1] - s_[j] * r[j];
      r[j] = upper;
    }
    double const diagonal = std::hypot(magnitude(r[k]), below);
    if (!(diagonal > 0)) return HUGE_VAL;
    c_[k] = r[k] / diagonal;
    s_[k] = below / diagonal;
    r[k] = diagonal;

    std::fill_n(y_.begin(), k, W(0));
    y_[k] = 1;
    substitute_back(k + 1);
    double squares = 0;
    for (Index j = 0; j <= k; ++j) squares += squared_magnitude(y_[j]);
    return std::sqrt(squares);
  }

  /// Returns the norm of the residual.
  double accept() {
    Index const k = columns_++;
    g_[k + 1] = -s_[k] * g_[k];
    g_[k] *= conjugate(c_[k]);
    return magnitude(g_[k + 1]);
  }

  [[nodiscard]] std::span<W> solve() {
    std::copy_n(g_.begin(), columns_, y_.begin());
    substitute_back(columns_);
    return std::span(y_).first(columns_);
  }

 private:
  void substitute_back(Index size) {
    for (Index k = size - 1; k >= 0; --k) {
      W const* const r = &r_[k * (k + 1) / 2];
      W const element = y_[k] /= r[k];
      for (Index j = 0; j < k; ++j) y_[j] -= r[j] * element;
    }
  }

  std::vector<W> r_;  ///< By columns.
  std::vector<W> g_, c_;
  std::vector<double> s_;
  std::vector<W> y_;
  Index columns_ = 0;
};

template <class T>
class Gmres final : public Cycle<RealOf<T>> {
 public:
  using R = RealOf<T>;
  using W = Wide<T>;

  Gmres(Workspace<R> const& workspace, Index restart, bool flexible)
      : work_(workspace),
        restart_(restart),
        v_(work_.reduction->context(), length(work_.residual) / parts<T>, restart + 1),
        hessenberg_(restart),
        norms_(restart + 1),
        overlaps_(restart * (restart + 1) / 2),
        h_(restart),
        weights_(restart) {
    if (flexible && work_.precondition) z_.emplace(work_.reduction->context(), length(v_[0]), restart);
  }

  CycleResult run(CycleTask const& task, Monitor& monitor) override {
    CycleResult result{CycleEnd::running};
    copy(work_.exec(), viewed_as<R>(v_[0]), work_.residual);
    norms_[0] = 1;
    preconditioner_scale_ = task.scales.m;
    hessenberg_.start();
    for (Index k = 0; result.end == CycleEnd::running; ++k) {
      double const gain = extend_basis(k, task.scales.both());
      double const inverse_gain = hessenberg_.append(std::span(h_).first(k + 1), norms_[k + 1]);
      if (!std::isfinite(gain) || !(inverse_gain * task.null_tolerance < 1)) {
        result.end = std::isfinite(gain) ? CycleEnd::singular : CycleEnd::overflow;
        break;
      }
      result.gain = std::max(result.gain, gain);
      result.inverse_gain = std::max(result.inverse_gain, inverse_gain);
      double const residual = hessenberg_.accept();
      monitor.record(residual);
      if (k + 1 == restart_) result.end = CycleEnd::restart;
      if (k + 1 == task.most_iterations) result.end = CycleEnd::iteration_limit;
      if (residual <= task.goal) result.end = CycleEnd::reached_goal;
      if (result.end == CycleEnd::running && monitor.interrupts()) result.end = CycleEnd::iteration_limit;
    }
    correction_so_far(work_.correction);
    return result;
  }

  void correction_so_far(Vector<R> const& correction) override {
    std::span<W> const y = hessenberg_.solve();
    bool const fixed_preconditioner = work_.precondition && !z_;
    for (std::size_t j = 0; j < y.size(); ++j) y[j] *= (fixed_preconditioner ? 1 : preconditioner_scale_) / norms_[j];
    (z_ ? *z_ : v_).combine(y, 0, viewed_as<T>(fixed_preconditioner ? work_.direction : correction));
    if (!fixed_preconditioner) return;
    work_.precondition(work_.direction, correction);
    dense::axpby(work_.exec(), preconditioner_scale_, correction, 0, correction);
  }

 private:
  /// One step of Arnoldi's process: makes v_{k+1} and h, and returns the gain |A v_k|.
  double extend_basis(Index k, double scale) {
    Vector<R> const plain = viewed_as<R>(v_[k]), preconditioned = z_ ? viewed_as<R>((*z_)[k]) : work_.direction;
    if (work_.precondition) work_.precondition(plain, preconditioned);
    work_.a(work_.precondition ? preconditioned : plain, viewed_as<R>(v_[k + 1]));

    double const unit = scale / norms_[k];
    std::span<W const> const sums = v_.project(k, unit);
    double squares = 0;
    for (Index j = 0; j <= k; ++j) {
      overlaps_[k * (k + 1) / 2 + j] = conjugate(sums[2 * j]) / (norms_[j] * norms_[k]);
      W coefficient = sums[2 * j + 1] / norms_[j];
      for (Index i = 0; i < j; ++i) coefficient -= overlaps_[j * (j + 1) / 2 + i] * h_[i];
      h_[j] = coefficient;
      weights_[j] = -coefficient / norms_[j];
      squares += squared_magnitude(coefficient);
    }
    double const left = v_.combine(std::span(weights_).first(k + 1), unit, v_[k + 1]);
    norms_[k + 1] = std::sqrt(work_.reduction->context().comm().all_reduce(left, Reduce::sum));
    return std::hypot(std::sqrt(squares), norms_[k + 1]);
  }

  Workspace<R> work_;
  Index restart_;
  double preconditioner_scale_ = 1;
  Basis<T> v_;
  std::optional<Basis<T>> z_;
  Hessenberg<W> hessenberg_;
  std::vector<double> norms_;
  std::vector<W> overlaps_;  ///< L, by rows.
  std::vector<W> h_, weights_;
};

}  // namespace

template <Scalar T>
std::unique_ptr<Cycle<RealOf<T>>> make_gmres(Workspace<RealOf<T>> const& workspace, Index restart, bool flexible) {
  return std::make_unique<Gmres<T>>(workspace, restart, flexible);
}

#define QUADRIGA_INSTANTIATE(T) \
  template std::unique_ptr<Cycle<RealOf<T>>> make_gmres<T>(Workspace<RealOf<T>> const&, Index, bool);
QUADRIGA_EACH_SCALAR(QUADRIGA_INSTANTIATE)
#undef QUADRIGA_INSTANTIATE

}  // namespace quadriga::krylov::detail
