// Recurrences in the degree, all of the form p_{k+1} = (a_k u + b_k) p_k + p_{k-1}. With x = cos(theta):
//
// Legendre's functions take Ishioka's (J. Meteor. Soc. Japan 96, 2018). There u = x^2, and step k serves the degree
// l = m + 2k and the next:   P_l = even_k p_k + next_{k-1} p_{k-1}      P_{l+1} = odd_k x p_k
// One recurrence serves a pair of rings, because P_l is even in x and P_{l+1} is odd.
//
// Wigner's functions d^l_{m,-s} and d^l_{m,s} take one recurrence each, with u = x and a step for each degree. These
// are the two branches of an order. Each also gives the other's values on the mirrored ring, up to (-1)^(l+m+s).
//
// Towards a pole, the functions start far below the range of a double and grow with l. The plan follows them through
// those degrees once, with an exponent of its own, and stores the state at which each order and pair starts to matter.
// So the transforms neither rescale nor visit those degrees, and the tables have the size of the data.
#pragma once

#include <cstdint>
#include <span>

#include "quadriga/core/runtime/vector.hpp"
#include "quadriga/core/sphere/legendre/series.hpp"

namespace quadriga::sphere::detail {

/// Recurrences start at multiples of this many steps, and each order's steps are padded to one.
inline constexpr int chunk_steps = 8;

struct alignas(16) Step {
  double a, b;

  /// Near a pole the factor is taken as a (u - 1) + (a + b), since u has lost the angle to rounding there.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Step in_form(bool polar) const { return {a, polar ? a + b : b}; }
};

/// What p_k is multiplied by for the terms 2k, 2k + 1 and 2k + 2. Zero for a term past the last.
struct Fold {
  double even, odd, next;
};

struct alignas(16) State {
  double previous, current;
};

/// Where an order, or one branch of it, lies among the steps and among a field's terms.
struct alignas(16) OrderPlace {
  Index first_step, first_term;
  int m, terms;
  int steps;  ///< Padding included.
};

/// One order's part of the tables. Pairs count from the equator to the pole.
struct OrderTables {
  int terms, steps;
  bool real;  ///< The imaginary parts of its terms are to be ignored.
  Index first_term;
  Step const* step;            ///< [steps], and two more chunks may be read.
  Fold const* fold;            ///< The same.
  std::uint16_t const* chunk;  ///< [pairs] The chunk at which each pair starts; past the last if it never does.
  State const* state;          ///< [pairs] Its state there.

  [[nodiscard]] KOKKOS_INLINE_FUNCTION int start(int pair) const { return chunk[pair] * chunk_steps; }
};

/// What kernels take of a Recurrence. A slot is one of the rank's orders, or for Wigner's functions one branch of it.
struct RecurrenceTables {
  int slots, pairs;
  bool wigner;
  RingPair const* pair;
  OrderPlace const* place;
  Step* step;
  Fold* fold;
  std::uint16_t* chunk;
  State* state;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION OrderTables order(Index slot) const {
    OrderPlace const at = place[slot];
    return {at.terms,
            at.steps,
            at.m == 0 && !wigner,
            at.first_term,
            step + at.first_step,
            fold + at.first_step,
            chunk + slot * pairs,
            state + slot * pairs};
  }
};

/// The tables of a series for a rank's orders on some ring pairs.
class Recurrence {
 public:
  /// `latitudes` are listed from the pole. Each `group` of neighbouring pairs starts at the same step, but for any that
  /// are out of range there.
  Recurrence(Exec const& exec, Series const& series, std::span<Latitude const> latitudes, int group);

  [[nodiscard]] RecurrenceTables const& tables() const { return tables_; }

  [[nodiscard]] static double bytes(Series const& series, Index pairs);

 private:
  Vector<RingPair> pair_;
  Vector<OrderPlace> place_;
  Vector<Step> step_;
  Vector<Fold> fold_;
  Vector<std::uint16_t> chunk_;
  Vector<State> state_;
  RecurrenceTables tables_;
};

/// Elements that take very different times.
inline auto uneven_range(Exec const& exec, Index count) {
  return Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>, Kokkos::Schedule<Kokkos::Dynamic>>(exec, 0, count);
}

/// Sets `chunk` and `state` of tables that have all else.
void store_starts(Exec const& exec, Series const& series, RecurrenceTables const& tables, int group);

}  // namespace quadriga::sphere::detail
