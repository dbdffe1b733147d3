#include "quadriga/io/sphere/detail/coordinates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "quadriga/io/sphere/detail/hdf5_layout.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::io::detail {
namespace {

using sphere::Grid;

constexpr double degrees_in_radian = 180 / std::numbers::pi;

/// Whether a variable's name or attributes make it the coordinate `axis`, whose units are degrees to the `bearing`.
bool is_coordinate(Hdf5Object const& variable, std::string const& name, std::string const& axis, char bearing) {
  if (!variable.is_dataset()) return false;
  std::vector<Index> shape = variable.shape();
  if (variable.is_from_matlab()) std::erase(shape, 1);
  if (shape.size() != 1) return false;
  auto const says = [&](char const* key) {
    try {
      return lower_case(variable.text_attribute(key).value_or(""));
    } catch (InputError const&) {
      return std::string();  // Any variable is asked, and its attribute of that name need not be text.
    }
  };
  if (says("NAME").starts_with("this is a netcdf dimension but not")) return false;
  std::string const lower = lower_case(name), brief = axis.substr(0, 3), units = says("units");
  return lower == axis || lower == axis + "s" || lower == brief || lower == brief + "s" ||
         says("standard_name") == axis || units.starts_with(std::string("degrees_") + bearing) ||
         units.starts_with(std::string("degree_") + bearing);
}

/// The coordinate that is beside the dataset, or else at the file's root, or none.
std::vector<double> find_coordinate(Hdf5Object const& dataset, std::string const& axis, char bearing, Index extent) {
  Location const& location = dataset.location();
  for (Hdf5Object const& group : {group_of(dataset), Hdf5Object(Location{location.file})}) {
    std::string misfit;
    for (std::string const& name : group.children()) {
      Hdf5Object const variable(group.location() / name);
      if (!is_coordinate(variable, name, axis, bearing)) continue;
      if (variable.size() == extent) return variable.read<double>(0, extent);
      misfit =
          fmt::format("{}: has the shape ({}), but {} has {} values; the last two axes must be latitude and longitude",
                      location.str(), fmt::join(dataset.shape(), ", "), name, variable.size());
    }
    if (!misfit.empty()) throw InputError(misfit);
  }
  return {};
}

/// In spacings. Coordinates are often floats or rounded, and different kinds of grid are a quarter apart somewhere.
constexpr double coordinate_slack = 0.05;

bool is_near(std::vector<double> const& found, std::vector<double> const& expected, double spacing) {
  return std::ranges::equal(found, expected,
                            [&](double a, double b) { return std::abs(a - b) <= coordinate_slack * spacing; });
}

void require_whole_circle(std::vector<double> const& longitudes) {
  double const spacing = 360 / static_cast<double>(longitudes.size());
  for (std::size_t j = 0; j < longitudes.size(); ++j) {
    if (is_same_longitude(longitudes[j], longitudes[0] + static_cast<double>(j) * spacing, std::ssize(longitudes))) {
      continue;
    }
    throw InputError(
        fmt::format("its {} longitudes run from {:g} to {:g}; they must go eastward once round the sphere in "
                    "equal steps, and not repeat the first",
                    longitudes.size(), longitudes.front(), longitudes.back()));
  }
}

Grid grid_with(std::vector<double> const& latitudes, bool south_first, Index nphi,
               std::optional<GridChoice> const& named) {
  Index const ntheta = std::ssize(latitudes);
  for (Grid::Kind const kind : Grid::kinds) {
    if (kind == Grid::Kind::healpix || (named && named->kind != kind)) continue;
    Grid const grid = Grid::regular(kind, ntheta, nphi);
    if (is_near(latitudes, latitudes_in_degrees(grid, south_first), 180 / static_cast<double>(ntheta))) return grid;
  }
  throw InputError(fmt::format("its {} latitudes, from {:g} to {:g} degrees, are not those of a global {} grid", ntheta,
                               latitudes.front(), latitudes.back(),
                               named ? Grid::name_of(named->kind) : "gl, cc, f1, dh or mw"));
}

}  // namespace

bool is_same_longitude(double a, double b, Index nphi) {
  return std::abs(std::remainder(a - b, 360)) <= coordinate_slack * 360 / static_cast<double>(nphi);
}

std::vector<double> latitudes_in_degrees(Grid const& grid, bool south_first) {
  std::vector<double> latitudes = grid.colatitudes();
  for (double& value : latitudes) value = 90 - value * degrees_in_radian;
  if (south_first) std::ranges::reverse(latitudes);
  return latitudes;
}

Coordinates coordinates_of(Hdf5Object const& dataset, std::optional<GridChoice> const& named) {
  std::string const name = dataset.location().str();
  std::vector<Index> const shape = dataset.shape();
  if (shape.size() < 2 || dataset.size() == 0) {
    throw InputError(fmt::format("{}: has the shape ({}), where it should end in (latitude, longitude)", name,
                                 fmt::join(shape, ", ")));
  }
  if (named && named->kind == Grid::Kind::healpix)
    throw InputError(name + ": winds are on a latitude-longitude grid, not HEALPix");
  Index const ntheta = shape[shape.size() - 2], nphi = shape.back();
  // With nothing else to go by, an odd number of rings has both poles, and an even number has neither.
  Grid::Kind const kind = named ? named->kind : ntheta % 2 == 1 ? Grid::Kind::clenshaw_curtis : Grid::Kind::fejer;
  Coordinates found{blaming(name, [&] { return Grid::regular(kind, ntheta, nphi); }), false, !named, {}};
  std::vector<double> const latitudes = find_coordinate(dataset, "latitude", 'n', ntheta);
  found.longitudes = find_coordinate(dataset, "longitude", 'e', nphi);
  blaming(name, [&] {
    if (!found.longitudes.empty()) require_whole_circle(found.longitudes);
    if (!latitudes.empty()) {
      found.south_first = latitudes.front() < latitudes.back();
      found.is_assumed = false;
      found.grid = grid_with(latitudes, found.south_first, nphi, named);
    }
    if (named && named->grid && named->grid != found.grid) {
      throw InputError(fmt::format("is on {}, and not on {}", found.grid.name(), named->grid->name()));
    }
  });
  return found;
}

}  // namespace quadriga::io::detail
