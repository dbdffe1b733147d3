// The sums of the Legendre stage: between a rank's terms and the phases F_m(ring) of its orders.
// A step on a ring pair takes 2 fused multiply-adds for the recurrence, and 4 for the two complex sums of each field.
#pragma once

#include "quadriga/core/sphere/grids/complex.hpp"
#include "quadriga/core/sphere/legendre/recurrence.hpp"

namespace quadriga::sphere::detail {

/// The sums over an order's even and its odd terms. Of Legendre's functions those are even and odd about the equator,
/// the latter without its factor cos(theta).
struct Parts {
  Complex even, odd;
};

/// The rows of a pair's rings among the phases, or -1 for a ring that it lacks. The equator is northern.
struct PairRows {
  int north, south;
};

/// The phases of one slot and field on every ring.
struct Column {
  /// Of Wigner's functions, each sum is for one ring.
  enum class Form { by_parity, even_is_north, odd_is_north };

  KOKKOS_INLINE_FUNCTION void store(PairRows pair, double cos, Parts const& sums) const {
    Complex north = sums.even + cos * sums.odd, south = sums.even - cos * sums.odd;
    if (form != Form::by_parity) {
      north = form == Form::even_is_north ? sums.even : sums.odd;
      south = form == Form::even_is_north ? sums.odd : sums.even;
    }
    if (pair.north >= 0) data[pair.north * stride] = north;
    if (pair.south >= 0) data[pair.south * stride] = south;
  }

  /// The adjoint of store(), times a weight. Its loads take no branch, so that many can be in flight.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Parts load(PairRows pair, double cos, double weight) const {
    Complex const first = data[(pair.north >= 0 ? pair.north : pair.south) * stride];
    Complex const second = data[(pair.south >= 0 ? pair.south : pair.north) * stride];
    Complex const north = (pair.north >= 0 ? weight : 0) * first, south = (pair.south >= 0 ? weight : 0) * second;
    if (form == Form::by_parity) return {north + south, cos * (north - south)};
    return form == Form::even_is_north ? Parts{north, south} : Parts{south, north};
  }

  Complex* data;
  Index stride;
  Form form;
};

/// The phases of a rank's orders on every ring, for some fields. Orders are neighbours in memory.
struct OrderPhases {
  Complex* data;
  Index row_stride, field_stride;
  PairRows const* rows;             ///< [pair], from the equator.
  double const* weights = nullptr;  ///< [pair] Factors for the adjoint, or none.

  /// With Wigner's functions, a field of terms has a field of phases for each branch.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Column column(RecurrenceTables const& tables, Index slot, int field) const {
    if (!tables.wigner) return {data + field * field_stride + slot, row_stride, Column::Form::by_parity};
    return {data + (2 * field + slot % 2) * field_stride + slot / 2, row_stride,
            slot % 2 == 0 ? Column::Form::even_is_north : Column::Form::odd_is_north};
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION double weight(int pair) const { return weights == nullptr ? 1 : weights[pair]; }
};

/// The terms of some fields, or their coefficients.
template <class T>
struct Terms {
  T* data;
  Index stride;
  int fields;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION T* of(OrderTables const& order, int field) const {
    return data + field * stride + order.first_term;
  }
};

/// What step k takes of an order's terms. Loading is apart from folding, so that a kernel can load ahead.
struct StepTerms {
  StepTerms() = default;

  /// Terms past the last have a factor of zero, and need only stay in bounds.
  KOKKOS_INLINE_FUNCTION StepTerms(OrderTables const& order, Complex const* terms, int k) {
    int const last = order.terms - 1;
    even = terms[2 * k < last ? 2 * k : last];
    odd = terms[2 * k + 1 < last ? 2 * k + 1 : last];
    next = terms[2 * k + 2 < last ? 2 * k + 2 : last];
  }

  /// What multiplies p_k in the two sums.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Parts folded(OrderTables const& order, Fold const& fold) const {
    Parts const parts{fold.even * even + fold.next * next, fold.odd * odd};
    return order.real ? Parts{parts.even.real(), parts.odd.real()} : parts;
  }

  Complex even, odd, next;
};

/// One form of the sums. Both kernels are asynchronous, and take at least one slot, pair and field.
struct LegendreKernels {
  /// How many neighbouring pairs should start together. A multiple of 16.
  int group;

  /// Sets every phase of the slots on the pairs.
  void (*synthesize)(Exec const&, RecurrenceTables const&, Terms<Complex const> const&, OrderPhases const&);

  /// Adds the adjoint of that to the terms. Uses no phase of an order beyond a pair's reach.
  void (*accumulate)(Exec const&, RecurrenceTables const&, OrderPhases const&, Terms<Complex> const&);
};

/// On the warps of the device layer.
[[nodiscard]] LegendreKernels portable_legendre();

/// In CPU vectors on the host, and on CUDA in tensor cores, from Ampere on. Otherwise the portable form.
[[nodiscard]] LegendreKernels native_legendre();

}  // namespace quadriga::sphere::detail
