// Ishioka's recurrence for the associated Legendre functions (J. Meteor. Soc. Japan 96, 2018).
//
// With x = cos(theta) and l = m + 2k, step k is p_{k+1} = (a_k x^2 + b_k) p_k + p_{k-1}, and serves two degrees:
//   P_l = even_k p_k + next_{k-1} p_{k-1}      P_{l+1} = odd_k x p_k
// One recurrence serves a pair of rings, because P_l is even in x and P_{l+1} is odd.
//
// Towards a pole, P_lm starts far below the range of a double and grows with l. The plan follows it through that
// stretch once, with an exponent of its own, and stores the state at which each order and pair starts to matter.
// So the transforms neither rescale nor visit those degrees, and the tables have the size of the data.
#pragma once

#include <cstdint>
#include <span>

#include "quadriga/core/runtime/vector.hpp"
#include "quadriga/core/sphere/shares.hpp"

namespace quadriga::sphere::detail {

/// Recurrences start at multiples of this many steps, and each order's steps are padded to one.
inline constexpr int chunk_steps = 8;

struct alignas(16) Step {
  double a, b;

  /// Near a pole the factor is taken as a (-sin^2) + (a + b), since x^2 has lost the angle to rounding there.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Step in_form(bool polar) const { return {a, polar ? a + b : b}; }
};

/// What p_k adds to the degrees l, l + 1 and l + 2. Zero for a degree past lmax.
struct Fold {
  double even, odd, next;
};

struct alignas(16) State {
  double previous, current;
};

struct RingPair {
  double cos, sin, cos2, sin2;
  int reach;  ///< Higher orders are negligible here at every degree.

  /// Whether the polar form of a step suits this pair, and so every pair nearer to the pole.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool is_polar() const { return cos2 > 0.25; }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double argument(bool polar) const { return polar ? -sin2 : cos2; }
};

/// One order's part of the tables. Pairs count from the equator to the pole.
struct OrderTables {
  int m, degrees;
  int steps;                   ///< Padding included.
  Step const* step;            ///< [steps], and one more chunk may be read.
  Fold const* fold;            ///< [steps]
  std::uint16_t const* chunk;  ///< [pairs] The chunk at which each pair starts; past the last if it never does.
  State const* state;          ///< [pairs] Its state there.

  [[nodiscard]] KOKKOS_INLINE_FUNCTION int start(int pair) const { return chunk[pair] * chunk_steps; }
};

/// What kernels take of a Recurrence.
struct RecurrenceTables {
  BandShare share;
  int pairs;
  RingPair const* pair;
  Index const* first_step;
  Step* step;
  Fold* fold;
  std::uint16_t* chunk;
  State* state;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION OrderTables order(Index slot) const {
    Index const first = first_step[slot];
    return {static_cast<int>(share.order(slot)),
            static_cast<int>(share.degrees(slot)),
            static_cast<int>(first_step[slot + 1] - first),
            step + first,
            fold + first,
            chunk + slot * pairs,
            state + slot * pairs};
  }
};

/// The highest order that matters at a latitude. Those above it stay below rounding up to lmax.
[[nodiscard]] int reach(Band const& band, Latitude const& latitude);

/// The tables for a rank's orders on all ring pairs.
class Recurrence {
 public:
  /// Each `group` of neighbouring pairs starts at the same step, but for any that are out of range there.
  Recurrence(Exec const& exec, Band const& band, BandShare const& share, std::span<Latitude const> latitudes,
             int group);

  [[nodiscard]] RecurrenceTables const& tables() const { return tables_; }

  [[nodiscard]] static double bytes(BandShare const& share, Index pairs);

 private:
  Vector<RingPair> pair_;
  Vector<Index> first_step_;
  Vector<Step> step_;
  Vector<Fold> fold_;
  Vector<std::uint16_t> chunk_;
  Vector<State> state_;
  RecurrenceTables tables_;
};

}  // namespace quadriga::sphere::detail
