#include "quadriga/core/sphere/shares.hpp"

namespace quadriga::sphere {

GridShare::GridShare(Grid const& grid, int rank, int ranks) {
  for (Index ring = 0; ring < grid.rings(); ++ring) {
    if (owner(grid, ring, ranks) != rank) continue;
    rings_.push_back(ring);
    firsts_.push_back(firsts_.back() + grid.ring_size(ring));
  }
}

}  // namespace quadriga::sphere
