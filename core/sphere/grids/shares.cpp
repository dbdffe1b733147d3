#include "quadriga/core/sphere/grids/shares.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "quadriga/core/runtime/error.hpp"

namespace quadriga::sphere {

LocalGrid::LocalGrid(Grid const& grid, int rank, int ranks) {
  for (Index ring = 0; ring < grid.rings(); ++ring) {
    if (owner(grid, ring, ranks) != rank) continue;
    rings_.push_back(ring);
    firsts_.push_back(firsts_.back() + grid.ring_size(ring));
  }
}

Index LocalGrid::row_of(Index place) const { return std::ranges::upper_bound(firsts_, place) - firsts_.begin() - 1; }

void require_part_size(char const* elements, std::size_t given, Index expected) {
  if (static_cast<Index>(given) == expected) return;
  throw InputError(fmt::format("an argument has {} {}, but this rank's shares have {}", given, elements, expected));
}

}  // namespace quadriga::sphere
