#include "quadriga/io/sphere/detail/result_axes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "quadriga/core/sphere/grids/shares.hpp"
#include "quadriga/io/sphere/detail/regular_grid.hpp"

namespace quadriga::io::detail {
namespace {

TextAttributes of_latitude() { return {{"units", "degrees_north"}, {"standard_name", "latitude"}}; }
TextAttributes of_longitude() { return {{"units", "degrees_east"}, {"standard_name", "longitude"}}; }

std::vector<double> equal_longitudes(Index count) {
  std::vector<double> degrees(count);
  for (Index j = 0; j < count; ++j) degrees[j] = 360 * static_cast<double>(j) / static_cast<double>(count);
  return degrees;
}

}  // namespace

ResultAxes::ResultAxes(ResultFile& file, SkyLayout const& layout, std::set<std::string> taken, bool kept)
    : file_(file), layout_(layout), taken_(std::move(taken)) {
  taken_.insert({"component", "pixel", "cell", "point", "crs", "theta", "phi", "latitude", "longitude"});
  std::vector<BatchAxis> axes = layout.axes.batch;
  for (std::size_t i = axes.size(); i < layout.axes.leading.size(); ++i) axes.push_back({layout.axes.leading[i]});
  Index entries = 1;
  for (BatchAxis const& axis : axes) entries *= axis.extent;
  if (entries != layout.entries() || axes.empty() || (axes.size() > 1 && !kept && !layout.netcdf)) {
    axes.assign(layout.batch ? 1 : 0, {layout.entries()});
  }
  for (BatchAxis const& axis : axes) {
    batch_.push_back({free_name(axis.stored_name, "batch"), axis.extent});
    write_coordinate(batch_.back().name, {batch_.back()}, axis.values);
  }
  if (layout.netcdf) std::ranges::for_each(layout.labels.coordinates, [&](auto const& one) { write_auxiliary(one); });
}

bool ResultAxes::write_coordinate(std::string const& name, std::vector<NamedAxis> const& axes,
                                  CoordinateValues const& values) {
  auto const [shape, names] = shape_and_names(axes);
  Index const size = std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies());
  if (std::ssize(values.integers) == size) {
    file_.write_whole(name, shape, values.integers);
  } else if (std::ssize(values.numbers) == size) {
    file_.write_whole(name, shape, values.numbers);
  } else if (std::ssize(values.labels) == size && shape.size() == 1) {
    file_.write_strings(name, file_.comm().rank() == 0 ? size : 0,
                        [&](Index i) { return std::string_view(values.labels[i]); });
  } else {
    return false;
  }
  file_.name_axes(name, names);
  set_texts(file_, name, values.attributes);
  return true;
}

void ResultAxes::write_auxiliary(AuxiliaryCoordinate const& auxiliary) {
  std::vector<NamedAxis> axes;
  for (std::string const& name : auxiliary.dimensions) {
    auto const axis = std::ranges::find(batch_, name, &NamedAxis::name);
    if (axis == batch_.end()) return;
    axes.push_back(*axis);
  }
  if (is_variable_name(auxiliary.name) && taken_.insert(auxiliary.name).second &&
      write_coordinate(auxiliary.name, axes, auxiliary.values)) {
    listed_.push_back(auxiliary.name);
  }
}

ResultAxes::Shape ResultAxes::shape_and_names(std::vector<NamedAxis> const& axes) {
  Shape shape;
  for (NamedAxis const& axis : axes) {
    shape.extents.push_back(axis.extent);
    shape.names.push_back(axis.name);
  }
  return shape;
}

void ResultAxes::describe(std::string const& name) {
  set_texts(file_, name, of_maps_);
  if (!listed_.empty()) file_.set_text("coordinates", fmt::format("{}", fmt::join(listed_, " ")), name);
}

void ResultAxes::set_texts(ResultFile& file, std::string const& object, TextAttributes const& attributes) {
  for (auto const& [name, text] : attributes) file.set_text(name, text, object);
}

std::string ResultAxes::free_name(std::string const& wanted, std::string const& otherwise) {
  if (is_variable_name(wanted) && taken_.insert(wanted).second) return wanted;
  std::string name = otherwise;
  for (int number = 2; !taken_.insert(name).second; ++number) name = otherwise + std::to_string(number);
  return name;
}

std::vector<NamedAxis> ResultAxes::components() const {
  if (layout_.netcdf && layout_.components.count() == 1) return {};
  return {{"component", layout_.components.count()}};
}

NamedAxis ResultAxes::coordinate(std::string const& name, std::vector<double> const& values,
                                 TextAttributes const& attributes) {
  NamedAxis axis{name, std::ssize(values)};
  write_coordinate(name, {axis}, {.numbers = values, .attributes = attributes});
  return axis;
}

std::vector<NamedAxis> ResultAxes::with_grid(std::vector<NamedAxis> before, bool needed) {
  sphere::Grid const& grid = layout_.grid;
  MapAxes const& axes = layout_.axes;
  bool const netcdf = layout_.netcdf;
  if (!grid.is_regular()) {
    if (netcdf) grid.nside() > 0 ? write_healpix_mapping() : write_point_coordinates();
    before.push_back({grid.nside() == 0 ? "point" : netcdf ? "cell" : "pixel", grid.pixels()});
    return before;
  }
  // NetCDF has the input's own names and numbers, so that the two line up exactly.
  auto const named = [&](std::string const& stored, std::string const& usual) {
    taken_.erase(usual);
    return free_name(netcdf ? stored : "", usual);
  };
  NamedAxis rings{"theta", grid.rings()}, columns{"phi", grid.nphi() + axes.meridians.repeats};
  if (netcdf || needed || axes.has_coordinates) {
    bool const has_own = netcdf && std::ssize(axes.latitudes) == grid.rings();
    rings = coordinate(named(axes.latitude_name, "latitude"),
                       has_own ? axes.latitudes : latitudes_in_degrees(grid, axes.south_first), of_latitude());
  }
  if (netcdf || !axes.meridians.degrees.empty()) {
    columns = coordinate(named(axes.longitude_name, "longitude"),
                         axes.meridians.degrees.empty() ? equal_longitudes(grid.nphi()) : axes.meridians.degrees,
                         of_longitude());
  }
  before.insert(before.end(), {rings, columns});
  return before;
}

void ResultAxes::write_healpix_mapping() {
  auto const nside = static_cast<std::uint64_t>(layout_.grid.nside());
  file_.write_whole<std::int32_t>("crs", {}, {0});
  set_texts(
      file_, "crs",
      {{"grid_mapping_name", "healpix"}, {"indexing_scheme", layout_.ordering == Ordering::ring ? "ring" : "nested"}});
  file_.set_integer("healpix_nside", layout_.grid.nside(), "crs");
  if (std::has_single_bit(nside)) file_.set_integer("refinement_level", std::countr_zero(nside), "crs");
  of_maps_.emplace_back("grid_mapping", "crs");
}

void ResultAxes::write_point_coordinates() {
  sphere::Grid const& grid = layout_.grid;
  Communicator const& comm = file_.comm();
  std::vector<double> const of_rings = latitudes_in_degrees(grid, false);
  Partition const rings = Partition::even(grid.rings(), comm.size());
  for (std::string const name : {"latitude", "longitude"}) {
    std::vector<double> own;
    for (Index ring = rings.first(comm.rank()); ring < rings.first(comm.rank() + 1); ++ring) {
      std::vector<double> const along = name == "latitude" ? std::vector(grid.ring_size(ring), of_rings[ring])
                                                           : equal_longitudes(grid.ring_size(ring));
      own.insert(own.end(), along.begin(), along.end());
    }
    file_.write_shares(name, own);
    file_.name_axes(name, {"point"});
    set_texts(file_, name, name == "latitude" ? of_latitude() : of_longitude());
  }
  listed_.insert(listed_.end(), {"latitude", "longitude"});
}

}  // namespace quadriga::io::detail
