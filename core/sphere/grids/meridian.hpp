#pragma once

#include <complex>
#include <span>

#include "quadriga/core/sphere/grids/shares.hpp"

namespace quadriga::sphere {

/// Moves fields east by `angle` radians, which multiplies a_lm by exp(-i m angle). That makes the coefficients of a map
/// whose rings start at longitude `angle` from those that a Grid, whose rings start at 0, gives for it. `alm` is on
/// the host, and has `share` for any number of components, one after another.
void turn_east(LocalBand const& share, double angle, std::span<std::complex<double>> alm);

}  // namespace quadriga::sphere
