#include "quadriga/core/sphere/grids/shares.hpp"

#include <fmt/core.h>

#include "quadriga/core/runtime/error.hpp"

namespace quadriga::sphere {

LocalGrid::LocalGrid(Grid const& grid, int rank, int ranks) {
  for (Index ring = 0; ring < grid.rings(); ++ring) {
    if (owner(grid, ring, ranks) != rank) continue;
    rings_.push_back(ring);
    firsts_.push_back(firsts_.back() + grid.ring_size(ring));
  }
}

Index LocalGrid::end_of_run(Index row) const {
  Index end = row + 1;
  while (end < rows() && ring(end) == ring(end - 1) + 1) ++end;
  return end;
}

void require_part_size(char const* elements, std::size_t given, Index expected) {
  if (static_cast<Index>(given) == expected) return;
  throw InputError(fmt::format("an argument has {} {}, but this rank's shares have {}", given, elements, expected));
}

}  // namespace quadriga::sphere
