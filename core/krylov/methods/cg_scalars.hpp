#pragma once

#include "quadriga/core/krylov/methods/inverse_norm.hpp"
#include "quadriga/core/krylov/methods/recurrence.hpp"

namespace quadriga::krylov::detail {

/// What all forms of conjugate gradients keep. z is the preconditioned residual, and p the direction.
struct CgScalars {
  Scales scales;
  double rho = 0;    ///< r.z
  double p_m_p = 0;  ///< p.Mp, which follows from rho and beta.
  double alpha = 0, beta = 0;
  InverseNorm inverse = {};  ///< Of the Cholesky factor of the Lanczos matrix, which alpha and beta give.

  /// Takes in the new r.z, from which p = z + beta p follows.
  KOKKOS_INLINE_FUNCTION void turn(double r_z) {
    beta = rho > 0 ? r_z / rho : 0;
    rho = r_z;
    p_m_p = rho + beta * beta * p_m_p;
  }

  /// Takes in p.Ap, from which the step alpha follows. Ends the cycle if A or M proves not to be positive.
  KOKKOS_INLINE_FUNCTION void step(double p_a_p, Control& control) {
    if (!(rho > 0)) return control.abandon(CycleEnd::indefinite_precond);
    if (!(p_a_p > control.task.null_tolerance * p_m_p)) return control.abandon(CycleEnd::indefinite);
    double const above = beta > 0 ? beta / alpha : 0, diagonal = p_a_p / rho;
    alpha = rho / p_a_p;
    control.note_gain(diagonal + above);
    inverse.append(0, math::sqrt(above), math::sqrt(diagonal));
    control.inverse_gain = inverse.y_y;
  }

  /// Both from r.r, r.z and z.Az, for the forms with one reduction. They see a residual only in the next iteration.
  KOKKOS_INLINE_FUNCTION void turn_and_step(dense::Sums<3> const& sums, Control& control) {
    bool const first = alpha == 0;
    if (!first) control.count(math::sqrt(sums[0]));
    if (control.end != CycleEnd::running) return control.abandon(control.end);
    turn(sums[1]);
    step(sums[2] - (first ? 0 : beta * rho / alpha), control);
  }
};

}  // namespace quadriga::krylov::detail
