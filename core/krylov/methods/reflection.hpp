#pragma once

#include "quadriga/core/runtime/vector.hpp"

namespace quadriga::krylov {

/// The Givens reflection [c s; s -c]. The default one negates the first element of a pair.
struct Reflection {
  double c = -1, s = 0;
  double r = 0;  ///< What it leaves of the pair that it was made from. Never negative.

  /// The reflection that takes (a, b) to (r, 0), with no overflow or underflow on the way (Choi's SymOrtho).
  [[nodiscard]] static KOKKOS_INLINE_FUNCTION Reflection zeroing(double a, double b) {
    if (a == 0 && b == 0) return {1, 0, 0};
    if (math::fabs(b) > math::fabs(a)) {
      double const ratio = a / b, sine = (b > 0 ? 1 : -1) / math::sqrt(1 + ratio * ratio);
      return {sine * ratio, sine, b / sine};
    }
    double const ratio = b / a, cosine = (a > 0 ? 1 : -1) / math::sqrt(1 + ratio * ratio);
    return {cosine, cosine * ratio, a / cosine};
  }

  KOKKOS_INLINE_FUNCTION void apply(double& x, double& y) const {
    double const first = c * x + s * y;
    y = s * x - c * y;
    x = first;
  }
};

/// Applies `reflection` to each pair (x_i, y_i). Reads and writes both vectors once. Asynchronous.
inline void reflect(Exec const& exec, Reflection reflection, Vector<double> const& x, Vector<double> const& y) {
  Kokkos::parallel_for(
      "quadriga::krylov::reflect"_label, range(exec, length(x)),
      QUADRIGA_LAMBDA(Index i) { reflection.apply(x(i), y(i)); });
}

}  // namespace quadriga::krylov
