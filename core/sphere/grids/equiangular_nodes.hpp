#pragma once

#include <vector>

#include "quadriga/core/sphere/grids/grid.hpp"

namespace quadriga::sphere::detail {

/// The pairs of a grid whose rings are equally spaced, from the pole. The weights of all its rings sum to 2.
[[nodiscard]] std::vector<Latitude> equiangular_nodes(Grid const& grid);

}  // namespace quadriga::sphere::detail
