// Products with the sizes of a matrix's entries, from which its scaling and the rounding of its rows are judged.
#pragma once

#include <cmath>

#include "quadriga/core/runtime/context.hpp"
#include "quadriga/core/runtime/scalar.hpp"

namespace quadriga::dense {

/// What stands for an entry a that is not zero: |a|, 1, or log |a|.
enum class Measure { magnitude, pattern, logarithm };

/// y += F x, or y += F^T x, where F has the measures of a matrix's entries.
struct MagnitudeProduct {
  Measure measure = Measure::magnitude;
  bool transposed = false;

  /// The element of F for an entry of this magnitude.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double of(double size) const {
    if (size == 0 || measure == Measure::magnitude) return size;
    return measure == Measure::pattern ? 1 : math::log(size);
  }
};

/// The least and greatest of some magnitudes that are not zero.
struct MagnitudeRange {
  double least = HUGE_VAL, greatest = 0;

  /// Their ratio, or 1 if there are none.
  [[nodiscard]] double spread() const { return greatest > least ? greatest / least : 1; }

  [[nodiscard]] MagnitudeRange with(double size) const { return size > 0 ? with({size, size}) : *this; }
  [[nodiscard]] MagnitudeRange with(MagnitudeRange const& other) const {
    return {std::fmin(least, other.least), std::fmax(greatest, other.greatest)};
  }
};

/// Of all ranks' `values`. Collective.
template <Scalar T>
[[nodiscard]] MagnitudeRange magnitude_range(Context const& context, Vector<T> const& values);

}  // namespace quadriga::dense
