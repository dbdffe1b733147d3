#include "quadriga/io/sphere/wind_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "quadriga/core/sphere/grids/unseen.hpp"
#include "quadriga/io/sphere/detail/coordinates.hpp"
#include "quadriga/io/sphere/detail/find_field.hpp"
#include "quadriga/io/sphere/detail/hdf5_geometry.hpp"
#include "quadriga/io/sphere/detail/hdf5_layout.hpp"
#include "quadriga/io/sphere/detail/names.hpp"
#include "quadriga/io/sphere/detail/reduced_grid.hpp"
#include "quadriga/io/sphere/detail/variables.hpp"
#include "quadriga/io/text/column_names.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::io {
namespace {

bool has_usual_name(std::string const& name, WindFile::Direction direction) {
  if (direction == WindFile::Direction::vorticity) {
    return detail::is_among(lower_case(name),
                            "vorticity vort vor vo vrt zeta relative_vorticity atmosphere_relative_vorticity");
  }
  if (direction == WindFile::Direction::divergence)
    return detail::is_among(lower_case(name), "divergence div d divergence_of_wind");
  bool const east = direction == WindFile::Direction::eastward;
  auto const is_it = [lower = lower_case(name), east](char const* ending) {
    return lower == std::string(east ? "u" : "v") + ending;
  };
  return std::ranges::any_of(std::array{"", "wnd", "wind", "_wind", "a", "as", "10", "grd"}, is_it) ||
         name == (east ? "eastward_wind" : "northward_wind");
}

Hdf5Object find_wind(Location const& location, WindFile::Direction direction) {
  constexpr std::array meanings{"eastward wind", "northward wind", "vorticity", "divergence"};
  if (!has_variables(location)) throw InputError(location.str() + ": is neither an HDF5 nor a NetCDF file");
  Hdf5Object named(location);
  if (named.is_dataset()) return named;
  auto const other = static_cast<WindFile::Direction>(static_cast<int>(direction) ^ 1);
  std::vector<std::string> fields, usual;
  for (std::string const& name : detail::fields_in(named)) {
    Hdf5Object const field = named.dataset(name);
    if (detail::is_vector(field) && !field.has_attribute("coordinates")) continue;
    fields.push_back(name);
    if (has_usual_name(name, direction) || has_usual_name(detail::text_of(field, "standard_name"), direction)) {
      usual.push_back(name);
    }
  }
  if (usual.size() == 1) return named.dataset(usual.front());
  if (fields.size() == 1 && !has_usual_name(fields.front(), other)) return named.dataset(fields.front());
  if (fields.empty()) throw InputError(location.str() + ": holds no field on latitudes and longitudes");
  throw InputError(fmt::format("{}: holds {}; name the {}, as in {}", location.str(), fmt::join(fields, ", "),
                               meanings[static_cast<int>(direction)], (location / fields.front()).str()));
}

SkySettings as_scalars(SkySettings asked) {
  asked.scalars = true;
  asked.spin = 0;
  return asked;
}

/// The unit of length in a speed, of which there are many spellings.
std::string length_in_speed(std::string const& unit) {
  if (detail::has_word(unit, {"kt", "kts", "kn", "knot", "knots"})) return "nautical mile";
  if (detail::has_word(unit, {"km", "kmh", "kph"})) return "km";
  if (detail::has_word(unit, {"cm", "centimeter", "centimeters", "centimetre", "centimetres"})) return "cm";
  if (detail::has_word(unit, {"mph", "mi", "mile", "miles"})) return "mile";
  return "m";
}

/// Whether two coordinates are known to be of other times or levels.
bool differ(CoordinateValues const& a, CoordinateValues const& b) {
  auto const is_same = [](double x, double y) {
    return x == y || (std::isnan(x) && std::isnan(y)) || x == static_cast<float>(y) || static_cast<float>(x) == y;
  };
  return !a.numbers.empty() && !b.numbers.empty() && a.units == b.units &&
         !std::ranges::equal(a.numbers, b.numbers, is_same);
}

}  // namespace

WindFile::Found WindFile::find(Location const& location, Direction direction, SkySettings const& asked,
                               WindFile const* other) {
  using Kind = sphere::Grid::Kind;
  Hdf5Object const dataset = detail::with_long_axis_last(find_wind(location, direction));
  std::string const name = dataset.location().str();
  std::vector<Index> const shape = dataset.shape();
  auto const is_reduced = [&] {
    return detail::reduced_grid_of(dataset, detail::coordinates_of(dataset), asked, {}).has_value();
  };
  if (dataset.size() > 0 && blaming(name, is_reduced)) return {dataset.location(), {}};
  if (shape.size() < 2 || dataset.size() == 0) {
    throw InputError(fmt::format("{}: has the shape ({}), where it should end in (latitude, longitude)", name,
                                 fmt::join(shape, ", ")));
  }
  Found found{dataset.location(), {}};
  if (asked.grid || detail::labelled_kind(dataset)) return found;
  detail::Coordinates const coordinates = detail::coordinates_of(dataset);
  if (!coordinates.misfit.empty()) {
    throw InputError(fmt::format("{}: {}; give --grid if that is not its coordinate", name, coordinates.misfit));
  }
  if (!coordinates.latitudes.empty()) return found;
  // With nothing else to go by, an odd number of rings has both poles, and an even number has neither.
  Kind const usual = shape[coordinates.order[shape.size() - 2]] % 2 == 1 ? Kind::clenshaw_curtis : Kind::fejer;
  found.assumed.grid = GridChoice{other != nullptr ? other->maps().grid().kind() : usual, std::nullopt};
  return found;
}

WindFile::WindFile(Context const& context, Location const& location, Direction direction, SkySettings const& asked,
                   WindFile const* other)
    : comm_(&comm_of(context)),
      found_(comm_->agree([&] { return find(location, direction, asked, other); })),
      maps_(context, found_.location, as_scalars(asked), {}, found_.assumed,
            other != nullptr ? other->maps().axes() : MapAxes()) {
  if (maps_.grid().kind() == sphere::Grid::Kind::healpix) {
    throw InputError(found_.location.str() + ": winds are on a latitude-longitude grid, not HEALPix");
  }
}

void WindFile::read(Index entry, std::span<double> share, bool allows_holes) const {
  maps_.read(entry, share);
  if (allows_holes) return;
  comm_->agree([&] {
    auto const hole = std::ranges::find_if(share, sphere::is_unseen);
    if (hole == share.end()) return;
    throw InputError(
        fmt::format("{}: {} is missing or outside its valid range, and one hole spoils the result everywhere; fill the "
                    "holes first, or give --fill VALUE",
                    location().str(), maps_.pixel_name(entry, hole - share.begin())));
  });
}

void require_alike(WindFile const& u, WindFile const& v) {
  auto const refuse = [&](std::string const& of_v, std::string const& of_u) {
    throw InputError(fmt::format("{}: {}, but {} {}", v.location().str(), of_v, u.location().str(), of_u));
  };
  auto const held = [](WindFile const& file) {
    return fmt::format("holds ({}) on {}", fmt::join(file.maps().axes().leading, ", "), file.maps().grid().name());
  };
  if (held(u) != held(v)) refuse(held(v), held(u));
  Meridians const of_u = u.maps().axes().meridians, of_v = v.maps().axes().meridians;
  if ((u.grid_is_assumed() && v.maps().axes().south_first) || (of_u.degrees.empty() && !of_v.pixels.empty())) {
    refuse("is not stored north first and eastward from 0", "has no coordinates that say whether it is");
  }
  if (!of_u.coincide_with(of_v, u.maps().grid().nphi())) {
    refuse(fmt::format("has a column at longitude {:g}", of_v.offset), fmt::format("has one at {:g}", of_u.offset));
  }
  auto const compare = [&](auto const& a, auto const& b) {
    auto const span_of = [](auto const& one) {
      return fmt::format("has {} from {} to {}", one.name, one.values.numbers.front(), one.values.numbers.back());
    };
    if (differ(a.values, b.values)) refuse(span_of(b), "differs, and " + span_of(a));
  };
  for (std::size_t i = 0; i < u.maps().batch_axes().size(); ++i) {
    compare(u.maps().batch_axes()[i], v.maps().batch_axes()[i]);
  }
  for (AuxiliaryCoordinate const& a : u.maps().labels().coordinates) {
    for (AuxiliaryCoordinate const& b : v.maps().labels().coordinates) {
      if (a.name == b.name) compare(a, b);
    }
  }
  std::string const u_unit = u.maps().labels().unit_of(0), v_unit = v.maps().labels().unit_of(0);
  if (!u_unit.empty() && !v_unit.empty() && length_in_speed(u_unit) != length_in_speed(v_unit)) {
    refuse("is in " + quote(v_unit), "is in " + quote(u_unit));
  }
}

}  // namespace quadriga::io
