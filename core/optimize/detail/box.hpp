// The bounds on the device, and random points inside them.
#pragma once

#include <algorithm>
#include <cmath>

#include "quadriga/core/optimize/objective.hpp"
#include "quadriga/core/runtime/random.hpp"

namespace quadriga::optimize::detail {

/// One variable's range.
template <class T>
struct Side {
  T lower, upper, middle, half_width;

  /// The place at `fraction`, in (-1, 1), of `reach` from `centre`. The multiply-add is fused by hand, so that every
  /// kernel which makes the same point again gets the same bits.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION T near(T centre, T reach, T fraction) const {
    T const place = std::fma(reach, fraction, centre);
    return place < lower ? lower : (place > upper ? upper : place);
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION T anywhere(T fraction) const { return near(middle, half_width, fraction); }
};

/// One draw serves this many coordinates of a point.
inline constexpr int coordinates_per_draw = 4;

/// Which random point: that of bee `bee` in iteration `iteration`.
struct Flight {
  std::uint64_t seed;
  Index bee, iteration;
};

/// Calls `use(coordinate, fraction)`, with a fraction uniform in (-1, 1), for the coordinates of one draw.
template <class T, class Use>
KOKKOS_INLINE_FUNCTION void for_each_fraction(Flight const& flight, Index dimension, Index draw, Use const& use) {
  RandomBits const bits =
      random_bits(flight.seed, flight.bee * ceil_div(dimension, coordinates_per_draw) + draw, flight.iteration);
  for (int k = 0; k < coordinates_per_draw; ++k) {
    // An odd number over a power of two, which T holds exactly: symmetric about zero, and never an end.
    constexpr int dropped = sizeof(T) == 4 ? 7 : 0;
    T const fraction =
        static_cast<T>(static_cast<std::int32_t>(bits.word[k]) >> dropped | 1) * T(0x1p-31 * (1 << dropped));
    if (Index const coordinate = draw * coordinates_per_draw + k; coordinate < dimension) use(coordinate, fraction);
  }
}

/// What the methods rank by: an invalid value is worse than any valid one.
template <class T>
KOKKOS_INLINE_FUNCTION T merit(T value) {
  return math::isfinite(value) ? value : T(HUGE_VAL);
}

/// The launch of a kernel over every draw of `count` points. A GPU gives each thread a few draws, and neighbouring
/// threads neighbouring points; the host gives each thread whole points.
class DrawGrid {
 public:
  DrawGrid(Index count, Index dimension)
      : count_(count),
        draws_(ceil_div(dimension, coordinates_per_draw)),
        groups_(runs_on_host ? 1 : std::clamp<Index>(busy_threads / std::max<Index>(count, 1), 1, draws_)) {}

  [[nodiscard]] Index threads() const { return count_ * groups_; }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index point(Index thread) const {
    return groups_ == 1 ? thread : thread % count_;
  }

  template <class Use>
  KOKKOS_INLINE_FUNCTION void for_each_draw(Index thread, Use const& use) const {
    for (Index draw = groups_ == 1 ? 0 : thread / count_; draw < draws_; draw += groups_) use(draw);
  }

 private:
  static constexpr Index busy_threads = Index{1} << 19;
  Index count_, draws_, groups_;
};

/// Memory for a batch of points.
template <class T>
class Batch {
 public:
  Batch(Index count, Index dimension)
      : storage_(allocate<T>("quadriga::optimize::points"_label, count * dimension)),
        points_{storage_.data(), count, dimension, runs_on_host ? dimension : 1, runs_on_host ? 1 : count} {}

  [[nodiscard]] Points<T> const& points() const { return points_; }

 private:
  Vector<T> storage_;
  Points<T> points_;
};

}  // namespace quadriga::optimize::detail
