#include "quadriga/io/sphere/ring_weights.hpp"

#include <fmt/format.h>

#include <cmath>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/io/hdf5/reader.hpp"
#include "quadriga/io/sphere/detail/fits_table.hpp"

namespace quadriga::io {

std::vector<double> read_ring_weights(std::filesystem::path const& file, sphere::Grid const& grid) {
  std::string const name = file.string();
  if (grid.kind() != sphere::Grid::Kind::healpix) {
    throw InputError(fmt::format("{}: ring weights are for HEALPix, and {} has exact ones", name, grid.name()));
  }
  if (is_hdf5({file})) throw InputError(name + ": is HDF5, but ring weights are read from HEALPix's FITS files");
  auto const table = detail::FitsTable::read(file);
  if (table.items(0) != grid.pairs()) {
    throw InputError(fmt::format("{}: holds {} weights, but nside {} has {} rings from pole to equator", name,
                                 table.items(0), grid.nside(), grid.pairs()));
  }
  std::vector<double> weights(grid.pairs());
  table.read(0, 0, weights);
  for (std::size_t ring = 0; ring < weights.size(); ++ring) {
    weights[ring] += 1;  // The file has the excess over a uniform weight.
    if (!std::isfinite(weights[ring]) || weights[ring] <= 0) {
      throw InputError(
          fmt::format("{}: the weight of ring {} is {}; it must be positive", name, ring + 1, weights[ring]));
    }
  }
  return weights;
}

}  // namespace quadriga::io
