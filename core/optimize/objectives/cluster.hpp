// Lennard-Jones clusters, described on the host. A point is x, y and z of each atom in turn.
#pragma once

#include <span>

#include "quadriga/core/optimize/driver/bounds.hpp"

namespace quadriga::optimize {

inline constexpr Index largest_cluster = 1000;

/// A cube with room for any compact cluster. Throws InputError unless there are from 2 to largest_cluster atoms.
[[nodiscard]] Bounds cluster_bounds(Index atoms);

/// Whether `value` is the energy at `point`, to the rounding of a number with this machine epsilon. Uses extended
/// precision, and shares no code with the kernels.
[[nodiscard]] bool has_energy(std::span<double const> point, double value, double epsilon);

}  // namespace quadriga::optimize
