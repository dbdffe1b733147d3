// The latitudes and longitudes that NetCDF's CF conventions keep beside a field. Nothing here communicates.
#pragma once

#include "quadriga/io/hdf5/reader.hpp"
#include "quadriga/io/sphere/settings.hpp"

namespace quadriga::io::detail {

struct Coordinates {
  sphere::Grid grid;
  bool south_first = false;
  bool is_assumed = false;         ///< Nothing says which kind of grid it is.
  std::vector<double> longitudes;  ///< In degrees, or none.
};

/// Those of a dataset that ends in the axes (latitude, longitude). `named` is what an option or attribute says.
/// Throws InputError if they are not those of a whole sphere on a regular grid, or disagree with `named`.
[[nodiscard]] Coordinates coordinates_of(Hdf5Object const& dataset, std::optional<GridChoice> const& named);

/// Of two in degrees, but for the rounding that files have on rings of `nphi` pixels.
[[nodiscard]] bool is_same_longitude(double a, double b, Index nphi);

/// In degrees north, in the order of a file's rows.
[[nodiscard]] std::vector<double> latitudes_in_degrees(sphere::Grid const& grid, bool south_first);

}  // namespace quadriga::io::detail
