#pragma once

#include <cstdint>

namespace quadriga {

/// A global index or count. Local storage may be narrower where that fits.
using Index = std::int64_t;

/// The number of groups of `size` that hold `count` elements.
constexpr Index ceil_div(Index count, Index size) { return count / size + (count % size != 0 ? 1 : 0); }

/// The least multiple of `size` that is at least `count`.
constexpr Index round_up(Index count, Index size) { return ceil_div(count, size) * size; }

}  // namespace quadriga
