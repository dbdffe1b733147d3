// The regular grid that latitudes and longitudes describe, and the order in which a file has its pixels.
#pragma once

#include <optional>
#include <span>

#include "quadriga/core/sphere/grids/grid.hpp"
#include "quadriga/io/hdf5/reader.hpp"
#include "quadriga/io/sphere/map_metadata.hpp"

namespace quadriga::io::detail {

/// Of columns at these degrees east. Throws InputError unless they go once round the sphere in equal steps.
[[nodiscard]] Meridians meridians_at(std::vector<double> const& degrees);

/// Of rings at these degrees north, from either pole. Throws InputError unless they are those of a global grid, and of
/// the `named` kind if there is one.
[[nodiscard]] sphere::Grid grid_at(std::vector<double> const& latitudes, Index nphi,
                                   std::optional<sphere::Grid::Kind> named);

/// Of two in degrees, but for the rounding that files have on rings of `nphi` pixels.
[[nodiscard]] bool is_same_longitude(double a, double b, Index nphi);

/// In degrees north, in the order of a file's rows.
[[nodiscard]] std::vector<double> latitudes_in_degrees(sphere::Grid const& grid, bool south_first);

/// Reads whole rings of a dataset's map number `plane`, from pixel `first` on, in the order that they have in memory.
void read_regular_rings(Hdf5Object const& dataset, sphere::Grid const& grid, MapAxes const& axes, Index plane,
                        Index first, std::span<double> values);

}  // namespace quadriga::io::detail
