// Which functions of the colatitude a Legendre stage sums, and what the host works out about them.
#pragma once

#include <span>
#include <vector>

#include "quadriga/core/sphere/grids/shares.hpp"

namespace quadriga::sphere::detail {

/// The number value * 2^(256 scale), whose value is zero, or at least 1 and below 2^256 in size.
struct Scaled {
  double value;
  int scale;
};

struct RingPair {
  double cos, sin;
  double plain, near_pole;  ///< The variable u of the recurrence, and u - 1.
  int reach;                ///< Higher orders are negligible here at every degree.

  /// Whether the polar form of a step suits this pair, and so every pair nearer to the pole.
  [[nodiscard]] constexpr bool is_polar() const { return cos > 0.5; }
  [[nodiscard]] constexpr double argument(bool polar) const { return polar ? near_pole : plain; }
};

/// The highest order that matters at a latitude. Those above it stay below rounding up to lmax.
[[nodiscard]] int reach(Band const& band, Index spin, Latitude const& latitude);

/// The functions of a field with some spin, for a rank's first `orders` orders.
///
/// Legendre's are P_lm / sin^spin up to the degree lmax + spin, with a term for each degree. There may be more orders
/// than the rank has: those have no terms, and so pad the phases with zeros.
/// Wigner's have two terms for each coefficient, which both branches of the order share.
struct Series {
  enum class Kind { legendre, wigner };

  Kind kind;
  Band band;
  LocalBand share;
  Index spin;
  Index orders;

  [[nodiscard]] bool is_wigner() const { return kind == Kind::wigner; }
  [[nodiscard]] Index slots() const { return is_wigner() ? 2 * orders : orders; }

  /// The length of one field's terms.
  [[nodiscard]] Index terms() const {
    return is_wigner() ? 2 * share.first(orders) : share.size() + share.orders() * spin;
  }

  /// From the equator on, of `latitudes` that are listed from the pole.
  [[nodiscard]] std::vector<RingPair> ring_pairs(std::span<Latitude const> latitudes) const;

  /// For each m, the size of the first function without its powers of sines and cosines.
  [[nodiscard]] std::vector<Scaled> first_factors() const;
};

}  // namespace quadriga::sphere::detail
