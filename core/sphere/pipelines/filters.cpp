#include "quadriga/core/sphere/pipelines/filters.hpp"

#include <cmath>
#include <numbers>

namespace quadriga::sphere {

Filters gaussian_beam(Components const& components, Index lmax, double fwhm) {
  double const variance = fwhm * fwhm / (8 * std::numbers::ln2);
  Filters filters;
  for (Index component = 0; component < components.count(); ++component) {
    Index const spin = components.spin_of(component);
    filters.push_back({component, std::vector<double>(lmax + 1)});
    for (Index l = spin; l <= lmax; ++l) {
      filters.back().factors[l] = std::exp(-static_cast<double>(l * (l + 1) - spin * spin) * variance / 2);
    }
  }
  return filters;
}

// The wind's components along theta and phi are -v + iu = i (u + iv), so its gradient is minus the curl of u + iv, and
// its curl is the gradient of that.
Filters helmholtz_filters(Index lmax, double radius) {
  std::vector<double> const none(lmax + 1);
  Filters filters{{0, none}, {1, none}, {0, none}, {1, none}};
  for (Index l = 1; l <= lmax; ++l) {
    double const wavenumber = std::sqrt(static_cast<double>(l * (l + 1))) / radius;
    filters[0].factors[l] = -wavenumber;
    filters[1].factors[l] = wavenumber;
    filters[2].factors[l] = 1 / wavenumber;
    filters[3].factors[l] = -1 / wavenumber;
  }
  return filters;
}

}  // namespace quadriga::sphere
