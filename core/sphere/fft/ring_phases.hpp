// What the FFT stage works from: a rank's rings, and their phases at every order.
#pragma once

#include "quadriga/core/runtime/index.hpp"
#include "quadriga/core/sphere/grids/complex.hpp"

namespace quadriga::sphere::detail {

/// One of a rank's rings.
struct Row {
  Index first;  ///< In the rank's part of a map.
  int size;
  int reach;  ///< Higher orders are negligible on it.
  bool shifted;
};

/// A rank's parts of the maps of some fields, in entries of one field or two.
template <class Pixel>
struct FieldMaps {
  Pixel* data;
  Index field_stride, entry_stride;
  int entry_fields, fields;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Pixel* of_field(int field) const {
    return data + field / entry_fields * entry_stride + field % entry_fields * field_stride;
  }
};

/// One field's phases on a rank's rings, as the exchange leaves them: [rank that has the order][row][field][order].
struct RingPhases {
  Complex* data;
  Index rows;
  int ranks;
  int stride;  ///< The slots of each rank. The first `longer` ranks have one more.
  int longer;
  int field, fields;

  /// Given those of the first field. One rank keeps each field whole.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION RingPhases of_field(int other) const {
    return {ranks == 1 ? data + other * rows * stride : data, rows, ranks, stride, longer, other, fields};
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Complex& operator()(Index row, int m) const {
    return ranks == 1 ? at<true>(row, m) : at<false>(row, m);
  }

  /// The same without a branch.
  template <bool OneRank>
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Complex& at(Index row, int m) const {
    if (OneRank) return data[row * stride + m];
    int const rank = m % ranks;
    bool const is_longer = rank < longer;
    return data[rows * fields * (rank * stride + (is_longer ? rank : longer)) +
                (row * fields + field) * (is_longer ? stride + 1 : stride) + m / ranks];
  }

  /// The sum of the phases that the ring's pixels cannot tell from order k: those of k + j size, for j of either sign.
  /// On a shifted ring each turn changes the sign.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Complex aliased(Index row, Row const& ring, int k) const {
    double const turn = ring.shifted ? -1 : 1;
    Complex sum = 0;
    double sign = 1;
    for (int m = k; m <= ring.reach; m += ring.size, sign *= turn) sum += sign * (*this)(row, m);
    sign = turn;
    for (int m = ring.size - k; m <= ring.reach; m += ring.size, sign *= turn) sum += sign * conj((*this)(row, m));
    return sum;
  }

  /// The same for a northern ring, plus i times that of its mirror image.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Complex aliased_pair(Index row, Row const& ring, int k) const {
    Complex const north = aliased(row, ring, k), south = aliased(rows - 1 - row, ring, k);
    return {north.real() - south.imag(), north.imag() + south.real()};
  }

  /// Its adjoint at order m, given transformed(k). The sum and the difference of m and -m part the two rings.
  template <class Transformed>
  KOKKOS_FORCEINLINE_FUNCTION void part_pair(Index row, Row const& ring, int m, Transformed const& transformed) const {
    int const k = m % ring.size;
    double const turn = ring.shifted ? -1 : 1, half = m / ring.size % 2 == 0 ? 0.5 : turn * 0.5;
    Complex const up = half * transformed(k), down = conj(k == 0 ? up : turn * half * transformed(ring.size - k));
    (*this)(row, m) = up + down;
    (*this)(rows - 1 - row, m) = Complex(up.imag() - down.imag(), down.real() - up.real());
  }
};

}  // namespace quadriga::sphere::detail
