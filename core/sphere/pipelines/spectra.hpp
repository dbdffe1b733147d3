// Which angular power spectra a field has, and a model of them.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "quadriga/core/sphere/grids/grid.hpp"

namespace quadriga::sphere {

/// The cross spectrum of one component of a first field and one of a second.
struct Spectrum {
  Index first, second;
  std::string name;  ///< As "TE".
};

/// Those that the components have of TT, EE, BB, TE, TB and EB; and between two fields, also of ET, BT and BE.
[[nodiscard]] std::vector<Spectrum> spectra_of(Components const& components, bool two_fields = false);

/// Indexed by the components.
using Matrix3 = std::array<std::array<double, 3>, 3>;

/// The statistics of a Gaussian sky.
struct SkyModel {
  Components components;
  std::vector<Matrix3> cl;  ///< Symmetric, from l = 0.

  /// The lower triangular R with R R^T = cl[l], for each l up to `lmax`. Past the model's last degree, and below a
  /// component's spin, the spectra are zero. Throws InputError for a degree whose spectra no sky can have.
  [[nodiscard]] std::vector<Matrix3> roots(Index lmax) const;
};

}  // namespace quadriga::sphere
