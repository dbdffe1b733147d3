// The random numbers of a search, and how a launch shares out the making of random points.
#pragma once

#include <algorithm>

#include "quadriga/core/runtime/kernel.hpp"
#include "quadriga/core/runtime/random.hpp"

namespace quadriga::optimize::detail {

/// One draw serves this many coordinates of a point.
inline constexpr int coordinates_per_draw = 4;

/// Which random point: that of candidate `member` in iteration `iteration`.
struct RandomStream {
  std::uint64_t seed;
  Index member, iteration;
};

/// Calls `use(coordinate, fraction)`, with a fraction uniform in (-1, 1), for the coordinates of one draw.
template <class T, class Use>
KOKKOS_INLINE_FUNCTION void for_each_fraction(RandomStream const& stream, int dimension, int draw, Use const& use) {
  int const draws = (dimension + coordinates_per_draw - 1) / coordinates_per_draw;
  RandomBits const bits = random_bits(stream.seed, stream.member * draws + draw, stream.iteration);
  for (int k = 0; k < coordinates_per_draw; ++k) {
    // An odd number over a power of two, which T holds exactly: symmetric about zero, and never an end.
    constexpr int dropped = sizeof(T) == 4 ? 7 : 0;
    T const fraction =
        static_cast<T>(static_cast<std::int32_t>(bits.word[k]) >> dropped | 1) * T(0x1p-31 * (1 << dropped));
    if (int const coordinate = draw * coordinates_per_draw + k; coordinate < dimension) use(coordinate, fraction);
  }
}

/// Uniform in (0, 1).
KOKKOS_INLINE_FUNCTION float open_unit(std::uint32_t word) { return static_cast<float>(word >> 8 | 1) * 0x1p-24F; }

/// Uniform in [0, count).
KOKKOS_INLINE_FUNCTION int pick(std::uint32_t word, int count) {
  return static_cast<int>(std::uint64_t{word} * static_cast<std::uint32_t>(count) >> 32);
}

/// Two standard normal numbers (Box and Muller). Single precision is enough for a random step.
struct NormalPair {
  float first, second;

  KOKKOS_INLINE_FUNCTION NormalPair(std::uint32_t one, std::uint32_t other) {
    float const radius = math::sqrt(-2 * math::log(open_unit(one))), angle = 6.2831853F * (open_unit(other) - 0.5F);
    first = radius * math::cos(angle);
    second = radius * math::sin(angle);
  }
};

/// The launch of a kernel over every draw of `count` points. A GPU gives each thread a few draws, and neighbouring
/// threads neighbouring points; the host gives each thread whole points. For points that are stored one after another,
/// `by_points` gives neighbouring threads the same point.
class DrawGrid {
 public:
  DrawGrid(Index count, Index dimension, bool by_points = false)
      : count_(count),
        by_points_(by_points),
        dimension_(static_cast<int>(dimension)),
        draws_(static_cast<int>(ceil_div(dimension, coordinates_per_draw))),
        groups_(runs_on_host ? 1 : int(std::clamp<Index>(busy_threads / std::max<Index>(count, 1), 1, draws_))) {}

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index threads() const { return count_ * groups_; }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index point(Index thread) const {
    if (groups_ == 1) return thread;
    return by_points_ ? std::uint32_t(thread) / groups_ : std::uint32_t(thread) % std::uint32_t(count_);
  }
  /// It is 0 for one thread of each point.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION int first_draw(Index thread) const {
    if (groups_ == 1) return 0;
    return int(by_points_ ? std::uint32_t(thread) % groups_ : std::uint32_t(thread) / std::uint32_t(count_));
  }

  template <class Use>
  KOKKOS_INLINE_FUNCTION void for_each_draw(Index thread, Use const& use) const {
    for (int draw = first_draw(thread); draw < draws_; draw += groups_) use(draw);
  }

  /// Calls `use(coordinate)` for the coordinates of those draws.
  template <class Use>
  KOKKOS_INLINE_FUNCTION void for_each_coordinate(Index thread, Use const& use) const {
    for_each_draw(thread, [&](int draw) {
      for (int k = 0; k < coordinates_per_draw; ++k) {
        if (int const d = draw * coordinates_per_draw + k; d < dimension_) use(d);
      }
    });
  }

 private:
  static constexpr Index busy_threads = Index{1} << 19;
  Index count_;
  bool by_points_;
  int dimension_, draws_, groups_;
};

}  // namespace quadriga::optimize::detail
