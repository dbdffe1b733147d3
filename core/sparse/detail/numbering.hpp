#pragma once

#include <cstdint>

#include "quadriga/core/device/search.hpp"
#include "quadriga/core/runtime/context.hpp"
#include "quadriga/core/sparse/rows.hpp"

namespace quadriga::sparse::detail {

/// The columns that one rank owns or has entries in, numbered from 0 in ascending order.
struct Numbering {
  Index first = 0, end = 0;  ///< The rank's own columns.
  Vector<Index> foreign;     ///< The others, ascending.
  Index left = 0;            ///< How many of those come before `first`.

  [[nodiscard]] Index size() const { return end - first + length(foreign); }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool owns(Index column) const { return column >= first && column < end; }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION std::int32_t local(Index column) const {
    if (owns(column)) return std::int32_t(left + column - first);
    return std::int32_t(device::lower_bound(foreign, column) + (column < first ? 0 : end - first));
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index global(Index number) const {
    if (number < left) return foreign(number);
    return number < left + end - first ? first + number - left : foreign(number - (end - first));
  }
};

/// Numbers the columns in `indices`, which `shares` gives to the ranks.
/// Collective. Throws InputError on every rank if any would have more than 2^31 - 1 numbers.
[[nodiscard]] Numbering number_columns(Context const& context, Vector<Index> const& indices, Partition const& shares);

}  // namespace quadriga::sparse::detail
