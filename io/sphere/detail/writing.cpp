#include "quadriga/io/sphere/detail/writing.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "quadriga/core/sphere/grids/nested.hpp"
#include "quadriga/core/sphere/grids/shares.hpp"
#include "quadriga/io/sphere/detail/regular_grid.hpp"
#include "quadriga/io/sphere/detail/scatter.hpp"

namespace quadriga::io::detail {
namespace {

using sphere::Grid;

/// This rank's stretch of a map in NESTED order.
std::vector<double> nested_stretch(Context const& context, Grid const& grid, sphere::LocalGrid const& rows,
                                   std::span<double const> map) {
  Communicator const& comm = comm_of(context);
  Partition const stretches = Partition::even(grid.pixels(), comm.size());
  auto stretch = comm.agree([&] { return std::vector<double>(stretches.count(comm.rank())); });
  Index row = 0;
  auto const make = [&](Index place, std::span<RoutedPixel> pixels) {
    for (RoutedPixel& pixel : pixels) {
      if (place == rows.first(row + 1)) ++row;
      Index const number = sphere::to_nested(grid, {rows.ring(row), place - rows.first(row)});
      int const rank = stretches.owner(number);
      pixel = {rank, number - stretches.first(rank), map[place++]};
    }
  };
  scatter(context, rows.size(), make, [&](std::span<RoutedPixel const> pixels) {
    for (RoutedPixel const& pixel : pixels) stretch[pixel.at] = pixel.value;
  });
  return stretch;
}

}  // namespace

MapPieces::MapPieces(Context const& context, SkyLayout const& layout, std::span<double const> map, Index planes) {
  Communicator const& comm = comm_of(context);
  Grid const& grid = layout.grid;
  sphere::LocalGrid const rows(grid, comm.rank(), comm.size());
  sphere::require_part_size("pixels", map.size(), rows.size());
  require_storable(context, layout, map);
  if (layout.ordering == Ordering::nested) {
    sphere::require_nestable(grid);
    stretch_ = nested_stretch(context, grid, rows, map);
    append<double>(pieces_, planes * grid.pixels() + even_split(grid.pixels(), comm.size(), comm.rank()), stretch_);
    return;
  }
  Meridians const& meridians = layout.axes.meridians;
  if (!meridians.pixels.empty()) {
    stretch_ = comm.agree([&] { return std::vector<double>(rows.rows() * meridians.pixels.size()); });
    auto place = stretch_.begin();
    for (Index row = 0; row < rows.rows(); ++row) {
      for (Index const pixel : meridians.pixels) *place++ = map[rows.first(row) + pixel];
    }
    map = stretch_;
  }
  Index const repeats = meridians.repeats, first = planes * (grid.pixels() + grid.rings() * repeats);
  for (Index row = 0; row < rows.rows(); ++row) {
    Index const ring = layout.axes.south_first ? grid.mirror(rows.ring(row)) : rows.ring(row);
    append(pieces_, first + grid.ring_first(ring) + ring * repeats,
           map.subspan(rows.first(row) + row * repeats, grid.ring_size(ring) + repeats));
  }
}

std::vector<Index> map_extents(SkyLayout const& layout) {
  return {layout.grid.rings(), layout.grid.nphi() + layout.axes.meridians.repeats};
}

void write_coordinates(ResultFile& file, SkyLayout const& layout) {
  file.write_whole("latitude", {layout.grid.rings()}, latitudes_in_degrees(layout.grid, layout.axes.south_first));
  file.set_text("units", "degrees_north", "latitude");
  std::vector<double> const& longitudes = layout.axes.meridians.degrees;
  if (longitudes.empty()) return;
  file.write_whole("longitude", {std::ssize(longitudes)}, longitudes);
  file.set_text("units", "degrees_east", "longitude");
}

void require_storable(Context const& context, SkyLayout const& layout, std::span<double const> values) {
  if (!layout.single) return;
  comm_of(context).agree([&] {
    for (double const value : values) {
      if (std::abs(value) <= std::numeric_limits<float>::max() || !std::isfinite(value)) continue;
      throw InputError(fmt::format("the result holds {:g}, which is too large for single precision", value));
    }
  });
}

void describe(ResultFile& file, SkyLayout const& layout) {
  file.set_integer("lmax", layout.band.lmax());
  file.set_integer("mmax", layout.band.mmax());
  file.set_integer("spin", layout.components.spin());
  if (layout.axes.leading.size() > 1) file.set_integers("batch_shape", layout.axes.leading);
  file.set_text("grid", Grid::name_of(layout.grid.kind()));
  if (layout.grid.kind() == Grid::Kind::healpix) {
    file.set_integer("nside", layout.grid.nside());
  } else {
    file.set_integer("ntheta", layout.grid.rings());
    file.set_integer("nphi", layout.grid.nphi());
  }
}

}  // namespace quadriga::io::detail
