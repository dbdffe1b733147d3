// The Legendre stage: between a rank's coefficients and the phases F_m(ring) = sum_l a_lm P_lm(ring) of its orders.
// A step on a ring pair takes 6 fused multiply-adds: 2 for the recurrence, and 4 for the even and odd complex sums.
#pragma once

#include "quadriga/core/sphere/complex.hpp"
#include "quadriga/core/sphere/detail/recurrence.hpp"

namespace quadriga::sphere::detail {

/// The parts of a complex quantity that are even and odd about the equator, the latter without its factor cos(theta).
struct Parts {
  Complex even, odd;
};

/// The rows of a pair's rings among the phases. They are the same on the equator.
struct PairRows {
  int north, south;
};

/// The phases of a rank's orders on every ring. Pairs count from the equator.
struct OrderPhases {
  Complex* data;  ///< [row][slot]
  Index stride;
  PairRows const* rows;  ///< [pair]

  KOKKOS_INLINE_FUNCTION void store(Index slot, PairRows pair, double cos, Parts const& sums) const {
    data[pair.south * stride + slot] = sums.even - cos * sums.odd;
    data[pair.north * stride + slot] = sums.even + cos * sums.odd;
  }

  /// The adjoint of store(). `weights` has one for each pair, or is null.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Parts load(Index slot, int pair, double cos, double const* weights) const {
    double const weight = weights == nullptr ? 1 : weights[pair];
    PairRows const at = rows[pair];
    Complex const north = data[at.north * stride + slot], south = data[at.south * stride + slot];
    return {(at.north == at.south ? weight / 2 : weight) * (north + south), weight * cos * (north - south)};
  }
};

/// What multiplies p_k in the two sums, given the order's coefficients. A real field has no imaginary part at m = 0.
KOKKOS_INLINE_FUNCTION Parts fold_coefficients(OrderTables const& order, Complex const* alm, int k) {
  Fold const fold = order.fold[k];
  int const last = order.degrees - 1;  // Degrees past it have a factor of zero, and need only stay in bounds.
  auto const at = [&](int degree) { return alm[degree < last ? degree : last]; };
  Parts parts{fold.even * at(2 * k) + fold.next * at(2 * k + 2), fold.odd * at(2 * k + 1)};
  if (order.m == 0) parts = {parts.even.real(), parts.odd.real()};
  return parts;
}

/// One form of the stage. Both kernels are asynchronous.
struct LegendreKernels {
  /// How many neighbouring pairs should start together. A multiple of 16.
  int group;

  /// Sets every phase of the rank's orders.
  void (*synthesize)(Exec const&, RecurrenceTables const&, Complex const* alm, OrderPhases const&);

  /// Adds the adjoint of that, with pairs weighted as OrderPhases::load() does, to `alm`.
  /// Uses no phase of an order beyond a pair's reach.
  void (*accumulate)(Exec const&, RecurrenceTables const&, OrderPhases const&, double const* weights, Complex* alm);
};

/// In Kokkos alone.
[[nodiscard]] LegendreKernels portable_legendre();

/// In CPU vectors on the host, in warps on CUDA, and the portable form on any other device.
[[nodiscard]] LegendreKernels native_legendre();

}  // namespace quadriga::sphere::detail
