// Factors that depend on the degree alone: beams, derivatives and their inverses.
#pragma once

#include <vector>

#include "quadriga/core/sphere/grids/grid.hpp"

namespace quadriga::sphere {

/// Makes one component: another's coefficients times factors[l].
struct DegreeFilter {
  Index source;
  std::vector<double> factors;
};

/// One for each component of the result.
using Filters = std::vector<DegreeFilter>;

/// exp(-(l (l + 1) - s^2) sigma^2 / 2) for each component, with the full width at half maximum in radians.
[[nodiscard]] Filters gaussian_beam(Components const& components, Index lmax, double fwhm);

/// Vorticity, divergence, stream function and velocity potential on a sphere of that radius, from the coefficients of
/// the spin-1 field whose components are the eastward and the northward wind.
[[nodiscard]] Filters helmholtz_filters(Index lmax, double radius);

}  // namespace quadriga::sphere
