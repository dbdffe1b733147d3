// What LSQR and LSMR share, in the symbols of their papers: Golub-Kahan bidiagonalisation A V = U B, and the rotations
// that make B upper bidiagonal. With a preconditioner the columns of V are orthonormal under M, and q is M v.
#pragma once

#include "quadriga/core/krylov/methods/inverse_norm.hpp"
#include "quadriga/core/krylov/methods/orthogonaliser.hpp"
#include "quadriga/core/krylov/methods/recurrence.hpp"
#include "quadriga/core/krylov/methods/reflection.hpp"

namespace quadriga::krylov::detail {

/// After iteration k.
struct BidiagonalScalars {
  Scales scales;
  double alpha = 0, beta = 1;   ///< alpha_{k+1} and beta_{k+1}
  double rho_bar = 0;           ///< Diagonal entry k + 1 of R, before its rotation.
  double rho = 1, theta = 0;    ///< Row k of R.
  Reflection left = {};         ///< Which made rho.
  double phi = 0, phi_bar = 1;  ///< Entries k and k + 1 of the rotated right-hand side.
  InverseNorm inverse = {};

  /// Takes in column k of B, which `beta` ends, and the alpha that follows it.
  KOKKOS_INLINE_FUNCTION void rotate(double next_alpha, Control& control) {
    control.note_gain(math::sqrt(alpha * alpha + beta * beta));
    alpha = next_alpha;
    left = Reflection::zeroing(rho_bar, beta);
    rho = left.r;
    inverse.append(0, theta, rho);
    control.inverse_gain = inverse.estimate();
    theta = left.s * alpha;
    rho_bar = left.c * alpha;
    phi = left.c * phi_bar;
    phi_bar *= -left.s;
  }

  /// Ends the iteration, given |r| and |A^H r|.
  KOKKOS_INLINE_FUNCTION static void conclude(double residual, double normal, Control& control) {
    if (residual > control.task.goal && normal <= control.task.null_tolerance * residual) {
      control.end = CycleEnd::least_squares;
    }
    control.count(residual);
  }
};

/// The vectors of the process, as kernels see them. Without a preconditioner, v is q and t is p.
template <class R>
struct BidiagonalVectors {
  R *q, *v;
  R *p, *t;  ///< The next q and v, before they are scaled.

  /// Moves element i on to iteration k + 1, and returns that of v_{k+1}.
  KOKKOS_INLINE_FUNCTION double advance(BidiagonalScalars const& s, Index i) const {
    double const unit = s.alpha == 0 ? 0 : 1 / s.alpha, next_q = p[i] * unit, next_v = t[i] * s.scales.m * unit;
    q[i] = R(next_q);
    v[i] = R(next_v);
    return next_v;
  }
};

template <class R>
class GolubKahan {
 public:
  explicit GolubKahan(Workspace<R> const& workspace)
      : work_(workspace),
        q_(work_.another("quadriga::krylov::right_basis"_label)),
        p_(work_.another("quadriga::krylov::adjoint_product"_label)),
        v_(work_.preconditioned(q_)),
        t_(work_.preconditioned(p_)),
        orthogonaliser_(work_) {}

  [[nodiscard]] BidiagonalVectors<R> vectors() const { return {q_.data(), v_.data(), p_.data(), t_.data()}; }

  /// Starts from the workspace's residual, with a correction of zero and v_1 as the direction. Returns
  /// CycleEnd::running unless there is nothing to do.
  [[nodiscard]] CycleEnd start(CycleTask const& task, BidiagonalScalars& s) {
    Exec const& exec = work_.exec();
    zero(exec, work_.correction);
    work_.adjoint(work_.residual, q_);
    dense::axpby(exec, task.scales.a, q_, 0, q_);
    if (work_.precondition) work_.precondition(q_, v_);
    double const squares = task.scales.m * dense::dot(*work_.reduction, q_, v_);
    if (squares < 0) return CycleEnd::indefinite_precond;
    s.scales = task.scales;
    s.rho_bar = s.alpha = std::sqrt(squares);
    if (s.alpha <= task.null_tolerance) return CycleEnd::least_squares;
    dense::axpby(exec, 1 / s.alpha, q_, 0, q_);
    if (work_.precondition) dense::axpby(exec, task.scales.m / s.alpha, v_, 0, v_);
    copy(exec, work_.direction, v_);
    orthogonaliser_.start(q_);
    return CycleEnd::running;
  }

  /// Launches the two products and two reductions of an iteration, which end in `scalars.take(alpha, control)`.
  template <class Scalars>
  void extend(Recurrence<Scalars>& recurrence) {
    Vector<R> const u = work_.residual, a_v = work_.product;  // u is kept times beta.
    Vector<R> const q = q_, v = v_, p = p_, t = t_;

    work_.a(v, a_v);
    recurrence.template reduce<1>(
        "quadriga::krylov::bidiagonal_beta"_label, length(u),
        QUADRIGA_LAMBDA(Scalars const& s, Index i, dense::Sums<1>& sums) {
          double const next = s.scales.a * a_v(i) - s.alpha / s.beta * u(i);
          u(i) = R(next);
          sums[0] += next * next;
        },
        QUADRIGA_LAMBDA(Scalars & s, dense::Sums<1> const& sums, Control&) { s.beta = math::sqrt(sums[0]); });

    work_.adjoint(u, p);
    auto const next = QUADRIGA_LAMBDA(Scalars const& s, Index i) {
      p(i) = R((s.beta == 0 ? 0 : 1 / s.beta) * (s.scales.a * p(i)) - s.beta * q(i));
    };
    bool const plain = !work_.precondition && !orthogonaliser_;
    if (!plain) {
      recurrence.update("quadriga::krylov::bidiagonal_next"_label, length(p), next);
      work_.precondition ? work_.precondition(p, t) : orthogonaliser_.absorb(p);
    }
    recurrence.template reduce<1>(
        "quadriga::krylov::bidiagonal_alpha"_label, length(p),
        QUADRIGA_LAMBDA(Scalars const& s, Index i, dense::Sums<1>& sums) {
          if (plain) next(s, i);
          sums[0] += p(i) * (s.scales.m * t(i));
        },
        QUADRIGA_LAMBDA(Scalars & s, dense::Sums<1> const& sums, Control& control) {
          sums[0] < 0 ? control.abandon(CycleEnd::indefinite_precond) : s.take(math::sqrt(sums[0]), control);
        });
  }

 private:
  Workspace<R> work_;
  Vector<R> q_, p_, v_, t_;
  Orthogonaliser<R> orthogonaliser_;
};

}  // namespace quadriga::krylov::detail
