// Binary searches of ascending arrays, for kernels.
#pragma once

#include "quadriga/core/runtime/vector.hpp"

namespace quadriga::device {

/// The place of the last of `count` elements that is at most `value`, or 0 if none is.
template <class T, class Count>
KOKKOS_INLINE_FUNCTION Count last_at_most(T const* elements, Count count, T value) {
  Count low = 0;
  while (count > 1) {
    Count const half = count / 2;
    if (elements[low + half] <= value) low += half;
    count -= half;
  }
  return low;
}

/// How many elements of `sorted` are less than `value`.
template <class View>
KOKKOS_INLINE_FUNCTION Index lower_bound(View const& sorted, Index value) {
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

/// Where `value` is among the elements [first, end) of `sorted`, or -1.
template <class View>
KOKKOS_INLINE_FUNCTION Index binary_search(View const& sorted, Index first, Index end, Index value) {
  if (first == end) return -1;
  using Element = typename View::non_const_value_type;
  Index const place = first + last_at_most<Element>(sorted.data() + first, end - first, Element(value));
  return sorted(place) == value ? place : -1;
}

}  // namespace quadriga::device
