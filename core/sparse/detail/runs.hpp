// Finding one's way in arrays of indices that are sorted, or laid out in runs.
#pragma once

#include "quadriga/core/runtime/partition.hpp"
#include "quadriga/core/sparse/detail/kernels.hpp"
#include "quadriga/core/device/scan.hpp"

namespace quadriga::sparse::detail {

/// How many elements of `sorted` are less than `value`.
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

/// Where `column` is among the ascending elements [first, end) of `indices`, or -1.
template <class View>
KOKKOS_INLINE_FUNCTION Index find_column(View const& indices, Index first, Index end, Index column) {
  if (first == end) return -1;
  using Element = typename View::non_const_value_type;
  Index const place = first + last_at_most<Element>(indices.data() + first, end - first, Element(column));
  return indices(place) == column ? place : -1;
}

/// The offsets of `runs` runs, of which run i has count(i) elements. Waits for the device.
template <class Count>
Vector<Index> offsets_of(Exec const& exec, std::string const& label, Index runs, Count const& count) {
  auto offsets = allocate<Index>(label, runs + 1);
  Kokkos::parallel_for(
      label, range(exec, runs + 1), KOKKOS_LAMBDA(Index i) { offsets(i) = i < runs ? Index(count(i)) : 0; });
  exclusive_scan(exec, offsets);
  return offsets;
}

/// Where each run of equal elements starts, and last the length of `sorted`.
[[nodiscard]] Vector<Index> run_starts(Exec const& exec, ConstVector<Index> const& sorted);

/// Splits `sorted` by the rank that has each index in `shares`.
[[nodiscard]] Partition split_sorted(Exec const& exec, ConstVector<Index> const& sorted, Partition const& shares);

}  // namespace quadriga::sparse::detail
