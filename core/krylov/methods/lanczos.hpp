// What MINRES and MINRES-QLP share, in the symbols of Choi, Paige and Saunders: the Lanczos process A V = M V' T, where
// V' has one more column than V, and the reflections from the left that make T triangular. q is M v.
#pragma once

#include "quadriga/core/krylov/methods/inverse_norm.hpp"
#include "quadriga/core/krylov/methods/orthogonaliser.hpp"
#include "quadriga/core/krylov/methods/recurrence.hpp"
#include "quadriga/core/krylov/methods/reflection.hpp"

namespace quadriga::krylov::detail {

/// The last entries of a column of R = Q T, and the entry of the right-hand side that the column settles.
struct TriangularColumn {
  double epsilon = 0, delta = 0, gamma = 0, tau = 0;
};

/// After iteration k.
struct LanczosScalars {
  Scales scales;
  double phi = 1;                 ///< |r_k| in the norm of the inverse of M.
  double alpha = 0, beta = 0;     ///< alpha_k and beta_{k+1}
  Reflection left = {};           ///< Q_{k,k+1}
  double delta = 0, epsilon = 0;  ///< Column k + 1 of T above the diagonal, after all of Q but `left`.
  double kept = 0;                ///< r_k = kept r_{k-1} - phi c q_{k+1}

  /// Takes in column k of T, whose last entry is `next_beta`.
  KOKKOS_INLINE_FUNCTION TriangularColumn reflect(double next_beta, Control& control) {
    control.note_gain(math::sqrt(beta * beta + alpha * alpha + next_beta * next_beta));
    beta = next_beta;
    TriangularColumn column{epsilon, delta, alpha};
    left.apply(column.delta, column.gamma);
    epsilon = 0;
    delta = next_beta;
    left.apply(epsilon, delta);
    left = Reflection::zeroing(column.gamma, next_beta);
    column.gamma = left.r;
    column.tau = left.c * phi;
    phi *= left.s;
    kept = left.s * left.s;
    return column;
  }
};

/// The vectors of the process, as kernels see them. Without a preconditioner, v is q and t is p.
template <class R>
struct LanczosVectors {
  R *q, *q1, *v;
  R *p, *t;  ///< The next q and v, before they are scaled.

  /// Moves element i on to iteration k + 1, and returns that of v_k.
  KOKKOS_INLINE_FUNCTION double advance(LanczosScalars const& s, Index i) const {
    double const basis = v[i], own = q[i], next_q = p[i], next_v = t[i], unit = s.beta == 0 ? 0 : 1 / s.beta;
    q1[i] = R(own);
    q[i] = R(next_q * unit);
    v[i] = R(next_v * s.scales.m * unit);
    return basis;
  }
};

template <class R>
class Lanczos {
 public:
  explicit Lanczos(Workspace<R> const& workspace)
      : work_(workspace),
        q1_(work_.another("quadriga::krylov::previous_basis"_label)),
        v_(work_.preconditioned(work_.residual)),
        t_(work_.preconditioned(work_.product)),
        r_(work_.precondition || work_.kept_vectors > 0 ? work_.another("quadriga::krylov::carried_residual"_label)
                                                        : Vector<R>()),
        orthogonaliser_(work_) {}

  [[nodiscard]] LanczosVectors<R> vectors() const {
    return {work_.residual.data(), q1_.data(), v_.data(), work_.product.data(), t_.data()};
  }

  /// Starts from the workspace's residual. Returns nothing if M proves not to be positive.
  [[nodiscard]] std::optional<LanczosScalars> start(Scales const& scales) {
    orthogonaliser_.start(work_.residual);
    zero(work_.exec(), q1_);
    zero(work_.exec(), r_);
    if (!work_.precondition) return LanczosScalars{.scales = scales};
    work_.precondition(work_.residual, v_);
    double const beta = std::sqrt(scales.m * dense::dot(*work_.reduction, work_.residual, v_));
    if (!(beta > 0)) return std::nullopt;
    dense::axpby(work_.exec(), 1 / beta, work_.residual, 0, work_.residual);
    dense::axpby(work_.exec(), scales.m / beta, v_, 0, v_);
    return LanczosScalars{.scales = scales, .phi = beta};
  }

  /// Launches the product and the two reductions of an iteration, which end in `scalars.take(column, |r_k|, control)`.
  /// They read or write a vector 7 times, or 12 with a preconditioner.
  template <class Scalars>
  void extend(Recurrence<Scalars>& recurrence) {
    Vector<R> const q = work_.residual, q1 = q1_, v = v_, p = work_.product, t = t_, r = r_;
    Index const n = length(q);

    work_.a(v, p);
    recurrence.template reduce<1>(
        "quadriga::krylov::lanczos_alpha"_label, n,
        QUADRIGA_LAMBDA(Scalars const& s, Index i, dense::Sums<1>& sums) {
          sums[0] += v(i) * (s.scales.a * p(i) - s.beta * q1(i));
        },
        QUADRIGA_LAMBDA(Scalars & s, dense::Sums<1> const& sums, Control&) { s.alpha = sums[0]; });

    if (!work_.precondition && !orthogonaliser_) {
      return recurrence.template reduce<1>(
          "quadriga::krylov::lanczos_beta"_label, n,
          QUADRIGA_LAMBDA(Scalars const& s, Index i, dense::Sums<1>& sums) {
            double const next = (s.scales.a * p(i) - s.beta * q1(i)) - s.alpha * q(i);
            p(i) = R(next);
            sums[0] += next * next;
          },
          QUADRIGA_LAMBDA(Scalars & s, dense::Sums<1> const& sums, Control& control) {
            TriangularColumn const column = s.reflect(math::sqrt(sums[0]), control);
            s.take(column, s.phi, control);
          });
    }

    recurrence.update(
        "quadriga::krylov::lanczos_next"_label, n, QUADRIGA_LAMBDA(Scalars const& s, Index i) {
          p(i) = R((s.scales.a * p(i) - s.beta * q1(i)) - s.alpha * q(i));
        });
    work_.precondition ? work_.precondition(p, t) : orthogonaliser_.absorb(p);
    // With a preconditioner phi is not the 2-norm that the goal is set in, and so the residual itself is carried along.
    recurrence.template reduce<4>(
        "quadriga::krylov::lanczos_beta"_label, n,
        QUADRIGA_LAMBDA(Scalars const& s, Index i, dense::Sums<4>& sums) {
          double const residual = s.kept * r(i) - s.phi * s.left.c * q(i), next = p(i);
          sums[0] += next * (s.scales.m * t(i));
          sums[1] += residual * residual;
          sums[2] += residual * next;
          sums[3] += next * next;
          r(i) = R(residual);
        },
        QUADRIGA_LAMBDA(Scalars & s, dense::Sums<4> const& sums, Control& control) {
          if (sums[0] < 0) return control.abandon(CycleEnd::indefinite_precond);
          TriangularColumn const column = s.reflect(math::sqrt(sums[0]), control);
          double const along = s.beta == 0 ? 0 : -s.phi * s.left.c / s.beta;
          double const squares = s.kept * s.kept * sums[1] + 2 * s.kept * along * sums[2] + along * along * sums[3];
          s.take(column, math::sqrt(math::fabs(squares)), control);
        });
  }

 private:
  Workspace<R> work_;
  Vector<R> q1_, v_, t_, r_;
  Orthogonaliser<R> orthogonaliser_;
};

}  // namespace quadriga::krylov::detail
