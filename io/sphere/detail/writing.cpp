#include "quadriga/io/sphere/detail/writing.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "quadriga/core/runtime/host_threads.hpp"
#include "quadriga/core/sphere/grids/nested.hpp"
#include "quadriga/core/sphere/grids/shares.hpp"
#include "quadriga/io/sphere/detail/regular_grid.hpp"
#include "quadriga/io/sphere/detail/scatter.hpp"

namespace quadriga::io::detail {

using sphere::Grid;

PlacedMaps::PlacedMaps(Context const& context, SkyLayout const& layout, std::span<double const> maps, Index components)
    : components_(components),
      map_items_(layout.grid.pixels() + layout.grid.rings() * layout.axes.meridians.repeats),
      values_(maps) {
  Communicator const& comm = comm_of(context);
  Grid const& grid = layout.grid;
  sphere::LocalGrid const rows(grid, comm.rank(), comm.size());
  sphere::require_part_size("pixels", maps.size(), components * rows.size());
  require_storable(context, layout, maps);
  if (layout.ordering == Ordering::nested) {
    put_in_nested_order(context, grid);
    return;
  }
  Meridians const& meridians = layout.axes.meridians;
  if (!meridians.pixels.empty()) {
    std::size_t const count = components * rows.rows() * meridians.pixels.size();
    copy_ = comm.agree([&] { return std::make_unique_for_overwrite<double[]>(count); });
    double* place = copy_.get();
    for (Index row = 0; row < components * rows.rows(); ++row) {
      for (Index const pixel : meridians.pixels) *place++ = maps[row * grid.nphi() + pixel];
    }
    values_ = {copy_.get(), count};
  }
  Index const repeats = meridians.repeats;
  for (Index row = 0; row < rows.rows(); ++row) {
    Index const ring = layout.axes.south_first ? grid.mirror(rows.ring(row)) : rows.ring(row);
    add_run(runs_,
            {grid.ring_first(ring) + ring * repeats, grid.ring_size(ring) + repeats, rows.first(row) + row * repeats});
  }
}

/// Each rank gets one stretch of the file.
void PlacedMaps::put_in_nested_order(Context const& context, Grid const& grid) {
  sphere::require_nestable(grid);
  Communicator const& comm = comm_of(context);
  sphere::LocalGrid const rows(grid, comm.rank(), comm.size());
  Partition const stretches = Partition::even(grid.pixels(), comm.size());
  Index const count = stretches.count(comm.rank()), size = rows.size();
  copy_ = comm.agree([&] { return std::make_unique_for_overwrite<double[]>(components_ * count); });
  std::span const stretch(copy_.get(), components_ * count);
  auto const make = [&](Index first, std::span<RoutedPixel> pixels) {
    on_host_ranges(std::ssize(pixels), [&](IndexRange own) {
      Index row = rows.row_of(first + own.first);
      for (Index place = first + own.first; place < first + own.end; ++place) {
        if (place == rows.first(row + 1)) ++row;
        Index const number = sphere::to_nested(grid, {rows.ring(row), place - rows.first(row)});
        RoutedPixel& pixel = pixels[place - first];
        int const rank = stretches.owner(number);
        pixel.rank = rank;
        pixel.at = number - stretches.first(rank);
        for (Index c = 0; c < components_; ++c) pixel.values[c] = values_[c * size + place];
      }
    });
  };
  scatter(context, size, make,
          [&](std::span<RoutedPixel const> pixels) { place_pixels(pixels, components_, stretch); });
  values_ = stretch;
  add_run(runs_, {stretches.first(comm.rank()), count, 0});
}

std::vector<Piece<double>> PlacedMaps::pieces(Index component, Index planes) const {
  Index const first = component * (std::ssize(values_) / components_);
  std::vector<Piece<double>> all;
  for (ItemRun const& run : runs_)
    all.push_back({planes * map_items_ + run.first, values_.subspan(first + run.place, run.count)});
  return all;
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
