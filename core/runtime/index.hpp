#pragma once

#include <cstdint>

namespace quadriga {

/// A global index or count. Local storage may be narrower where that fits.
using Index = std::int64_t;

/// The indices [first, end).
struct IndexRange {
  Index first, end;
};

/// std::min and std::max by value, since a kernel cannot refer to a constant of the host.
template <class T>
constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

/// The number of groups of `size` that hold `count` elements.
constexpr Index ceil_div(Index count, Index size) { return count / size + (count % size != 0 ? 1 : 0); }

/// The least multiple of `size` that is at least `count`.
constexpr Index round_up(Index count, Index size) { return ceil_div(count, size) * size; }

}  // namespace quadriga
