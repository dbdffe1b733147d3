// What candidates are ranked by: one integer, of which less is better.
#pragma once

#include <bit>
#include <cstdint>

namespace quadriga::optimize::detail {

/// Feasible points come first, by value and with no bit lost. The bit patterns that are left, those of NaN, hold the
/// infeasible points by their violation. Invalid points are last.
using Merit = std::uint64_t;

inline constexpr Merit first_infeasible = 0xfff0000000000000;
inline constexpr Merit invalid_merit = ~Merit{1};  ///< One more than any merit still fits.
inline constexpr Merit sign_bit = Merit{1} << 63;

constexpr Merit merit_of(double value, double violation = 0) {
  auto const bits = std::bit_cast<Merit>(value + 0.0);  // Which turns -0 into 0.
  if ((bits | sign_bit) >= first_infeasible || !(violation > 0 || violation <= 0)) return invalid_merit;
  if (violation > 0) return first_infeasible + (std::bit_cast<Merit>(violation) >> 11);
  return (bits & sign_bit) != 0 ? ~bits : bits | sign_bit;
}

/// Infinite unless the point is feasible.
constexpr double value_of(Merit merit) {
  if (merit > first_infeasible) merit = first_infeasible;
  return std::bit_cast<double>((merit & sign_bit) != 0 ? merit ^ sign_bit : ~merit);
}

/// Whether two values differ by at most about `tolerance` of their size, whatever that is.
constexpr bool are_level(Merit a, Merit b, double tolerance) {
  return static_cast<double>(a < b ? b - a : a - b) <= tolerance * 0x1p52;
}

}  // namespace quadriga::optimize::detail
