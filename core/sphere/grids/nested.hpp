// HEALPix's NESTED numbering of pixels. A Grid numbers them in RING order.
#pragma once

#include "quadriga/core/sphere/grids/grid.hpp"

namespace quadriga::sphere {

/// Throws InputError unless `grid` is HEALPix and its nside is a power of two.
void require_nestable(Grid const& grid);

/// A pixel's ring, and its place along that ring.
struct RingPixel {
  Index ring, along;
};

/// Where the pixel with this NESTED number lies.
[[nodiscard]] RingPixel from_nested(Grid const& grid, Index nested);

/// The NESTED number of a pixel.
[[nodiscard]] Index to_nested(Grid const& grid, RingPixel pixel);

}  // namespace quadriga::sphere
