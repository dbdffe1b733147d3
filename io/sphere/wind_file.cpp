#include "quadriga/io/sphere/wind_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <numeric>

#include "quadriga/core/sphere/shares.hpp"
#include "quadriga/core/sphere/unseen.hpp"
#include "quadriga/io/sphere/detail/coordinates.hpp"
#include "quadriga/io/sphere/detail/hdf5_layout.hpp"
#include "quadriga/io/sphere/detail/writing.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::io {
namespace {

bool has_usual_name(std::string const& name, WindFile::Direction direction) {
  bool const east = direction == WindFile::Direction::eastward;
  auto const is_it = [lower = lower_case(name), east](char const* ending) {
    return lower == std::string(east ? "u" : "v") + ending;
  };
  return std::ranges::any_of(std::array{"", "wnd", "wind", "_wind", "a", "as", "10", "grd"}, is_it) ||
         name == (east ? "eastward_wind" : "northward_wind");
}

/// MATLAB gives a vector, such as a coordinate, two axes.
bool is_field(std::vector<Index> const& shape) {
  return shape.size() > 2 || (shape.size() == 2 && std::ranges::min(shape) > 1);
}

Hdf5Object find_wind(Location const& location, WindFile::Direction direction) {
  if (!is_hdf5(location)) {
    std::string signature(3, ' ');
    std::ifstream(location.file).read(signature.data(), 3);
    throw InputError(location.str() + (signature == "CDF" ? ": is classic NetCDF; convert it with nccopy -k nc4"
                                                          : ": is neither an HDF5 nor a NetCDF-4 file"));
  }
  Hdf5Object named(location);
  if (named.is_dataset()) return named;
  auto const other =
      direction == WindFile::Direction::eastward ? WindFile::Direction::northward : WindFile::Direction::eastward;
  std::vector<std::string> fields, usual;
  for (std::string const& name : named.children()) {
    Hdf5Object const child(location / name);
    if (!child.is_dataset() || !is_field(child.shape()) || name.ends_with("bnds") || name.ends_with("bounds")) continue;
    fields.push_back(name);
    if (has_usual_name(name, direction)) usual.push_back(name);
  }
  if (usual.size() == 1) return named.dataset(usual.front());
  if (fields.size() == 1 && !has_usual_name(fields.front(), other)) return named.dataset(fields.front());
  if (fields.empty()) throw InputError(location.str() + ": holds no field on latitudes and longitudes");
  throw InputError(fmt::format("{}: holds {}; name the {} wind, as in {}", location.str(), fmt::join(fields, ", "),
                               direction == WindFile::Direction::eastward ? "eastward" : "northward",
                               (location / fields.front()).str()));
}

}  // namespace

std::optional<Index> WindAxes::batch() const {
  if (leading.empty()) return std::nullopt;
  return std::accumulate(leading.begin(), leading.end(), Index{1}, std::multiplies());
}

struct WindFile::Source {
  Source(Location const& location, Direction direction, SkySettings const& asked)
      : dataset(detail::with_long_axis_last(find_wind(location, direction))),
        coordinates(
            detail::coordinates_of(dataset, asked.grid ? asked.grid : detail::stored_settings(dataset, asked).grid)),
        axes{dataset.shape(), coordinates.south_first, coordinates.longitudes} {
    axes.leading.resize(axes.leading.size() - 2);
  }

  Hdf5Object dataset;
  detail::Coordinates coordinates;
  WindAxes axes;
};

WindFile::WindFile(Communicator const& comm, Location const& location, Direction direction, SkySettings const& asked)
    : comm_(&comm), source_(comm.agree([&] { return std::make_shared<Source>(location, direction, asked); })) {}

Location const& WindFile::location() const { return source_->dataset.location(); }
sphere::Grid const& WindFile::grid() const { return source_->coordinates.grid; }
WindAxes const& WindFile::axes() const { return source_->axes; }
bool WindFile::grid_is_assumed() const { return source_->coordinates.is_assumed; }

void WindFile::read(Index entry, std::span<double> share) const {
  comm_->agree([&] {
    sphere::GridShare const rows(grid(), comm_->rank(), comm_->size());
    sphere::detail::require_share("pixels", share.size(), rows.size());
    Index const nphi = grid().nphi();
    auto const in_file = [&](Index row) { return axes().south_first ? grid().mirror(rows.ring(row)) : rows.ring(row); };
    for (Index row = 0, end = 0; row < rows.rows(); row = end) {
      end = rows.end_of_run(row);
      auto const run = share.subspan(row * nphi, (end - row) * nphi);
      source_->dataset.read(entry * grid().pixels() + std::min(in_file(row), in_file(end - 1)) * nphi, run);
      for (Index i = 0; axes().south_first && 2 * i + 1 < end - row; ++i) {
        std::ranges::swap_ranges(run.subspan(i * nphi, nphi), run.last((i + 1) * nphi));
      }
    }
    for (Index i = 0; i < std::ssize(share); ++i) {
      if (sphere::is_unseen(share[i])) share[i] = std::nan("");
      if (!std::isinf(share[i])) continue;
      throw InputError(fmt::format("{}: the value in row {}, column {} of entry {} is not finite", location().str(),
                                   in_file(i / nphi), i % nphi, entry));
    }
  });
}

void require_alike(WindFile const& u, WindFile const& v) {
  auto const held = [](WindFile const& file) {
    return fmt::format("({}) on {}", fmt::join(file.axes().leading, ", "), file.grid().name());
  };
  if (held(u) != held(v)) {
    throw InputError(
        fmt::format("{}: holds {}, but {} holds {}", v.location().str(), held(v), u.location().str(), held(u)));
  }
  std::vector<double> const &of_u = u.axes().longitudes, &of_v = v.axes().longitudes;
  if (of_u.empty() || of_v.empty() || detail::is_same_longitude(of_u[0], of_v[0], u.grid().nphi())) return;
  throw InputError(fmt::format("{}: starts at longitude {:g}, but {} starts at {:g}", v.location().str(), of_v[0],
                               u.location().str(), of_u[0]));
}

void create_wind_fields(ResultFile& file, SkyLayout const& layout, WindAxes const& axes, double radius) {
  sphere::Grid const& grid = layout.grid;
  std::vector<Index> shape = axes.leading;
  shape.insert(shape.end(), {grid.rings(), grid.nphi()});
  for (char const* name : wind_fields) file.create<double>(name, shape, layout.single);
  file.write_whole("latitude", {grid.rings()}, detail::latitudes_in_degrees(grid, axes.south_first));
  if (!axes.longitudes.empty()) file.write_whole("longitude", {grid.nphi()}, axes.longitudes);
  SkyLayout scalars = layout;
  scalars.components = {};
  detail::describe(file, scalars);
  file.set_real("radius", radius);
}

void store_wind_fields(Context const& context, ResultFile& file, SkyLayout const& layout, WindAxes const& axes,
                       Index entry, std::span<double const> fields) {
  std::size_t const size = fields.size() / wind_fields.size();
  for (std::size_t i = 0; i < wind_fields.size(); ++i) {
    detail::MapPieces const placed(context, layout, fields.subspan(i * size, size), entry * layout.grid.pixels(),
                                   axes.south_first);
    file.write_into(wind_fields[i], placed.pieces());
  }
}

}  // namespace quadriga::io
