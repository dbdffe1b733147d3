#pragma once

#include "quadriga/core/runtime/kokkos_compat.hpp"

namespace quadriga::krylov::detail {

/// Estimates |R^-1| from below for an upper triangular R with three diagonals that grows by a column at a time
/// (Duff and Voemel, BIT 42, 2002). It keeps y, a long combination of the columns w of R^-1, and looks for the longest
/// one in the plane of y and the new column. Only inner products are needed, and they follow from one another.
struct InverseNorm {
  double y_y = 0;            ///< The square of the estimate.
  double y_w = 0, y_w1 = 0;  ///< A suffix counts back from the last column.
  double w_w = 0, w_w1 = 0, w1_w1 = 0;

  /// The new column of R ends in (epsilon, delta, gamma).
  KOKKOS_INLINE_FUNCTION void append(double epsilon, double delta, double gamma) {
    double const inverse = 1 / gamma, d = delta * inverse, e = epsilon * inverse;
    double const new_new = inverse * inverse + d * d * w_w + 2 * d * e * w_w1 + e * e * w1_w1;
    double const new_w = -(d * w_w + e * w_w1), y_new = -(d * y_w + e * y_w1);

    // The larger eigenvalue of (y_y, y_new; y_new, new_new), whose vector is along (keep, take).
    double const half_gap = (y_y - new_new) / 2, root = math::sqrt(half_gap * half_gap + y_new * y_new);
    double keep = half_gap > 0 ? half_gap + root : y_new, take = half_gap > 0 ? y_new : root - half_gap;
    double const squares = keep * keep + take * take, unit = squares > 0 ? 1 / math::sqrt(squares) : 0;
    keep *= unit;
    take = squares > 0 ? take * unit : 1;

    y_y = (y_y + new_new) / 2 + root;
    y_w1 = keep * y_w + take * new_w;
    y_w = keep * y_new + take * new_new;
    w1_w1 = w_w;
    w_w1 = new_w;
    w_w = new_new;
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION double estimate() const { return math::sqrt(y_y); }
};

}  // namespace quadriga::krylov::detail
