#pragma once

namespace quadriga::graph::detail {

/// value * 2^(256 scale), at a vertex of some depth. The shortest paths across a grid of 600 x 600 are too many for a
/// double.
struct alignas(16) PathCount {
  double value = 0;
  std::int32_t scale = 0;
  std::int32_t depth = -1;

  /// 2^(256 steps), or 0 where that cannot matter. Steps are at most 1.
  [[nodiscard]] KOKKOS_FUNCTION static double power(int steps) {
    if (steps >= 0) return steps == 0 ? 1 : 0x1p256;
    return steps == -1 ? 0x1p-256 : steps == -2 ? 0x1p-512 : 0;
  }

  KOKKOS_FUNCTION PathCount& operator+=(PathCount const& other) {
    if (other.value == 0) return *this;
    if (value == 0) scale = other.scale;
    if (other.scale == scale) {
      value += other.value;
    } else {
      std::int32_t const top = greater(scale, other.scale);
      value = value * power(scale - top) + other.value * power(other.scale - top);
      scale = top;
    }
    return *this;
  }

  /// With the value brought within 2^128 of 1.
  [[nodiscard]] KOKKOS_FUNCTION PathCount at_depth(std::int32_t level) const {
    int const steps = value >= 0x1p128 ? 1 : value < 0x1p-128 ? -1 : 0;
    return {value * power(-steps), scale + steps, level};
  }

  /// The product, which must be below 2^64.
  [[nodiscard]] KOKKOS_FUNCTION double times(PathCount const& other) const {
    return other.value == 0 ? 0 : value * other.value * power(scale + other.scale);
  }
};

}  // namespace quadriga::graph::detail
