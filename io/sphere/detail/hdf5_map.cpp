#include <fmt/format.h>

#include <memory>

#include "quadriga/io/sphere/detail/hdf5_layout.hpp"
#include "quadriga/io/sphere/detail/map_source.hpp"

namespace quadriga::io::detail {
namespace {

using sphere::Grid;

/// The grid that a dataset's last axes hold, which must agree with what is `named`.
Grid grid_of(std::vector<Index> const& shape, std::optional<GridChoice> const& named) {
  std::size_t const axes = shape.size();
  std::string const has_shape = fmt::format("has the shape ({})", fmt::join(shape, ", "));
  std::optional<Grid> grid;
  if (named && named->kind != Grid::Kind::healpix) {
    if (axes < 2) throw InputError(has_shape + ", but a map on that grid ends in the axes (ntheta, nphi)");
    grid = Grid::regular(named->kind, shape[axes - 2], shape[axes - 1]);
  } else {
    if (axes > 0) grid = Grid::healpix_with(shape.back());
    bool const plainly_healpix = grid && (axes == 1 || shape[axes - 2] <= 3);
    if (!named && !plainly_healpix) {
      throw InputError(has_shape + " and no attribute that names its grid; give --grid healpix, gl, cc, f1, dh or mw");
    }
    if (!grid) throw InputError(has_shape + ", but a HEALPix map ends in an axis of 12 nside^2 pixels");
  }
  if (named && named->grid && named->grid != grid) {
    throw InputError(fmt::format("{}, which is {} and not {}", has_shape, grid->name(), named->grid->name()));
  }
  return *grid;
}

}  // namespace

MapSource open_hdf5_map(Location const& location, SkySettings const& asked, std::vector<Index> const& fields,
                        SkySettings const& assumed) {
  auto const dataset = std::make_shared<Hdf5Object>(with_long_axis_last(Hdf5Object(location).find_dataset("map")));
  std::string const name = dataset->location().str();
  if (dataset->is_complex()) throw InputError(name + ": is complex, and a map is real; are these coefficients?");
  SkySettings const stored = stored_settings(*dataset, asked);
  std::vector<Index> const shape = dataset->shape();
  auto const& named = stored.grid ? stored.grid : asked.grid ? asked.grid : assumed.grid;
  Grid const grid = blaming(name, [&] { return grid_of(shape, named); });
  std::size_t const map_axes = grid.kind() == Grid::Kind::healpix ? 1 : 2;
  LeadingAxes const axes(dataset->location(), std::span(shape).first(shape.size() - map_axes), fields, asked.spin,
                         stored.spin);
  auto const read = [dataset, axes, pixels = grid.pixels()](Index entry, Index component, Index first,
                                                            std::span<double> values) {
    dataset->read(axes.fields_before(entry, component) * pixels + first, values);
  };
  return {grid, stored, axes.batch, axes.field, grid.pixels(), read, {}};
}

}  // namespace quadriga::io::detail
