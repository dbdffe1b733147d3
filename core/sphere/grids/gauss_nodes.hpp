#pragma once

#include <vector>

#include "quadriga/core/sphere/grids/grid.hpp"

namespace quadriga::sphere::detail {

/// The nodes with cos >= 0 of Gauss-Legendre quadrature on n points, from the pole. All n weights sum to 2.
[[nodiscard]] std::vector<Latitude> gauss_nodes(Index n);

}  // namespace quadriga::sphere::detail
