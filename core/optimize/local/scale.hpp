// What a variable's range says of its size. A range that spans many orders of magnitude says nothing.
#pragma once

#include <algorithm>

#include "quadriga/core/optimize/driver/bounds.hpp"

namespace quadriga::optimize::detail {

/// Whether its far end is over a thousand times both 1 and the value in it that is nearest to 0.
constexpr bool is_wide(double lower, double upper) {
  double const far = -lower > upper ? -lower : upper, near = lower > 0 ? lower : -upper;
  return far > 1000 * (near > 1 ? near : 1);
}

/// The length by which to measure a move from `place`: half of the range, or if that is wide, the size of `place`.
constexpr double unit_at(double place, double lower, double upper) {
  double const half = upper / 2 - lower / 2, size = 10 * (place < 0 ? -place : place);
  return !is_wide(lower, upper) || size > half ? half : (size > 1 ? size : 1);
}

/// The step of a central difference at `place`, in the precision of T.
template <class T>
constexpr double difference_step(double place, double unit) {
  constexpr double usual = sizeof(T) == 4 ? 5e-3 : 6e-6;  // The cube root of the machine epsilon.
  double const size = place < 0 ? -place : place;
  return usual * (size < 1e-3 * unit ? 1e-3 * unit : (size > 4 * unit ? 4 * unit : size));
}

/// The largest end of any wide range, or 0.
inline double widest_end(Bounds const& bounds) {
  double widest = 0;
  for (Index d = 0; d < bounds.dimension(); ++d) {
    if (is_wide(bounds.lower[d], bounds.upper[d])) widest = std::max({widest, -bounds.lower[d], bounds.upper[d]});
  }
  return widest;
}

}  // namespace quadriga::optimize::detail
