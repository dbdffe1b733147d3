// What NetCDF files say of a HEALPix grid: in a grid mapping, as CF and easygems have it, or on the cells, as xdggs.
#pragma once

#include "quadriga/io/hdf5/reader.hpp"
#include "quadriga/io/sphere/settings.hpp"

namespace quadriga::io::detail {

struct HealpixMapping {
  bool is_stated = false;
  std::optional<Index> nside;
  std::optional<Ordering> ordering;
  bool needs_ordering = false;        ///< The dataset has a grid mapping, so that RING is no safe default.
  std::string other_mapping;          ///< The name of one that is neither HEALPix nor latitude and longitude.
  std::optional<std::size_t> axis;    ///< The one that is named for pixels.
  std::optional<Hdf5Object> numbers;  ///< Of the pixels along that axis, or else along the last.
};

/// Does not communicate. Throws InputError for an ordering or a size that is not offered.
[[nodiscard]] HealpixMapping healpix_mapping_of(Hdf5Object const& dataset);

/// The ordering in which a grid's first pixels have these latitudes, in degrees. Throws InputError if there is none.
[[nodiscard]] Ordering ordering_at(sphere::Grid const& grid, std::vector<double> const& latitudes);

}  // namespace quadriga::io::detail
