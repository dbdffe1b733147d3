// Finding one's way in a sorted array of indices.
#pragma once

#include "quadriga/core/runtime/partition.hpp"
#include "quadriga/core/runtime/vector.hpp"

namespace quadriga::sparse::detail {

/// How many items of `sorted` are less than `value`.
template <class View>
KOKKOS_INLINE_FUNCTION Index count_less(View const& sorted, Index value) {
  Index low = 0;
  for (Index high = length(sorted); low < high;) {
    Index const middle = low + (high - low) / 2;
    if (sorted(middle) < value) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// Where each run of equal items starts, and last the length of `sorted`.
[[nodiscard]] Vector<Index> run_starts(Exec const& exec, ConstVector<Index> const& sorted);

/// Splits `sorted` by the rank that has each index in `shares`.
[[nodiscard]] Partition split_sorted(Exec const& exec, ConstVector<Index> const& sorted, Partition const& shares);

}  // namespace quadriga::sparse::detail
