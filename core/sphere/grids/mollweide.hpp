#pragma once

#include <span>
#include <vector>

#include "quadriga/core/runtime/communicator.hpp"
#include "quadriga/core/sphere/grids/grid.hpp"

namespace quadriga::sphere {

/// The sky is seen from inside, with east to the left, and a planet from outside.
enum class Seen { from_inside, from_outside };

/// The equal-area projection of a map onto 2 `height` x `height` points, row by row from the top, with the grid's first
/// meridian in the middle. Each has the value of the nearest pixel, and those beyond the ellipse are NaN. `share` is
/// this rank's LocalGrid on the host. Collective, and every rank gets the whole.
[[nodiscard]] std::vector<double> mollweide(Communicator const& comm, Grid const& grid, std::span<double const> share,
                                            Index height, Seen seen);

}  // namespace quadriga::sphere
