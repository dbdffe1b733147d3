// Sines with no branch and no table, which a GPU interleaves and a CPU runs as vectors.
#pragma once

#include <bit>
#include <cstdint>
#include <numbers>

#include "quadriga/core/runtime/kokkos_compat.hpp"

namespace quadriga::optimize::detail {

/// Of Taylor's series of sin(unit r) / r.
constexpr double sine_coefficient(double unit, int power) {
  double term = unit;
  for (int k = 2; k <= power; k += 2) term *= -unit * unit / (k * (k + 1));
  return term;
}

/// sin(r) / r, or with `HalfTurns` sin(pi r) / r, from the square of r. Up to a quarter turn, the first term that is
/// left out is below the machine epsilon.
template <bool HalfTurns, class T, int Power = 0>
KOKKOS_FORCEINLINE_FUNCTION T sine_series(T square) {
  constexpr auto coefficient = static_cast<T>(sine_coefficient(HalfTurns ? std::numbers::pi : 1, Power));
  if constexpr (Power == (sizeof(T) == 4 ? 12 : 20)) {
    return coefficient;
  } else {
    return std::fma(sine_series<HalfTurns, T, Power + 2>(square), square, coefficient);
  }
}

inline constexpr double largest_plain_angle = 1e9;

/// sin(angle + pi shift), for a shift of 0 or 1/2, to 2 units in the last place.
KOKKOS_FORCEINLINE_FUNCTION double plain_sine(double angle, double shift) {
  // Adding this rounds to a whole number, whose parity is then the last bit.
  constexpr double rounder = 0x1.8p52;
  double const rounded = std::fma(angle, std::numbers::inv_pi, shift) + rounder, turns = rounded - rounder - shift;
  double rest = std::fma(turns, -std::numbers::pi, angle);
  rest = std::fma(turns, -1.2246467991473532e-16, rest);  // What pi has beyond the nearest double, in two parts.
  rest = std::fma(turns, 2.9947698097183397e-33, rest);
  double const square = rest * rest, sine = std::fma(rest * square, sine_series<false, double, 2>(square), rest);
  // Near a peak the series may be an ulp off, and cos(0) must be 1.
  double const capped = square > 2.4674010671 ? std::copysign(1.0, sine) : sine;
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(capped) ^ std::bit_cast<std::uint64_t>(rounded) << 63);
}

}  // namespace quadriga::optimize::detail
