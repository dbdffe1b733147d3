#include "quadriga/io/sphere/detail/coordinates.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "quadriga/io/sphere/detail/hdf5_layout.hpp"
#include "quadriga/io/sphere/detail/names.hpp"
#include "quadriga/io/sphere/detail/variables.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::io::detail {
namespace {

/// The words for latitude, or for longitude.
struct Bearing {
  std::string_view name, brief, compass, letter, angle;
};

constexpr Bearing northward{"latitude", "lat", "north", "y", "theta"};
constexpr Bearing eastward{"longitude", "lon", "east", "x", "phi"};

/// How firmly a variable is the coordinate of an axis.
enum Tie { untied, as_angle, at_root, beside, on_same_axis, as_listed, as_scale };

struct Claim {
  int tie = untied;  ///< An axis that has the bearing's name adds `on_same_axis`.
  std::vector<double> degrees;
  std::string variable, rival;
};

/// Of a name that may say more, as lat_v does.
bool mentions(std::string const& name, Bearing const& bearing) {
  std::string const plural = std::string(bearing.name) + "s", brief_plural = std::string(bearing.brief) + "s";
  return has_word(name, {bearing.name, bearing.brief, plural, brief_plural});
}

bool is_projected(Hdf5Object const& variable) {
  std::string const meaning = text_of(variable, "standard_name");
  return meaning.starts_with("projection_") || meaning.starts_with("grid_") ||
         has_word(text_of(variable, "units"), {"m", "km", "metre", "metres", "meter", "meters"});
}

bool has_bearing(Hdf5Object const& variable, Bearing const& bearing) {
  std::string name = variable_name(variable.location().object);
  if (name.ends_with('s')) name.pop_back();
  std::string units = lower_case(text_of(variable, "units"));
  std::erase_if(units, [](char c) { return c == '_' || c == ' '; });
  auto const has_units = [&](std::string const& start) {
    return units == start + bearing.compass.front() || units == start + std::string(bearing.compass);
  };
  auto const says = [&](char const* attribute) { return lower_case(text_of(variable, attribute)) == bearing.name; };
  return (name == bearing.name || name == bearing.brief || has_units("degree") || has_units("degrees") ||
          says("standard_name") || says("long_name") || says("NAME")) &&
         !is_projected(variable);
}

/// Whether it is the colatitude theta, as in our own results, or phi.
bool is_polar_angle(Hdf5Object const& variable, Bearing const& bearing) {
  std::string const name = variable_name(variable.location().object), units = lower_case(text_of(variable, "units"));
  return (name == bearing.angle || (&bearing == &northward && name.starts_with("colat"))) &&
         (units.empty() || units.starts_with("rad") || units.starts_with("deg"));
}

/// Whether a scale is called y or x, and neither counts its axis nor belongs to a projection.
bool is_plane_axis(Hdf5Object const& scale, Bearing const& bearing) {
  std::string const units = lower_case(text_of(scale, "units"));
  if (variable_name(scale.location().object) != bearing.letter &&
      lower_case(text_of(scale, "axis")) != bearing.letter) {
    return false;
  }
  if (is_projected(scale) || !units.empty()) return !is_projected(scale) && units.starts_with("deg");
  return !is_counting(scale.read<double>(0, std::min(scale.size(), sphere::Grid::largest_extent)));
}

std::vector<double> in_degrees(std::vector<double> values, Hdf5Object const& variable, Bearing const& bearing) {
  std::string const units = lower_case(text_of(variable, "units"));
  bool const is_angle = is_polar_angle(variable, bearing) && !has_bearing(variable, bearing);
  bool const is_small = std::ranges::all_of(values, [](double value) { return std::abs(value) < 7; });
  bool const has_radians = units.starts_with("rad") || (is_angle && units.empty() && is_small);
  for (double& value : values) {
    if (has_radians) value *= 180 / std::numbers::pi;
    if (is_angle && &bearing == &northward) value = 90 - value;
  }
  return values;
}

/// In degrees, and more than a float is rounded by.
bool is_same_place(double a, double b) { return std::abs(a - b) <= 1e-4; }

/// Finds, for each axis of a dataset, the variable that has the best claim to be its latitude or its longitude.
class CoordinateSearch {
 public:
  CoordinateSearch(Hdf5Object const& dataset, Bearing const& bearing)
      : dataset_(dataset),
        bearing_(bearing),
        shape_(dataset.shape()),
        dimensions_(dataset.dimensions()),
        claims_(shape_.size()) {
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) try_scales(axis);
    if (!has_tie(as_scale)) try_others();
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      if (mentions(axis_name(dimensions_[axis]), bearing)) claims_[axis].tie += on_same_axis;
    }
  }

  [[nodiscard]] Claim const& on(std::size_t axis) const { return claims_[axis]; }
  [[nodiscard]] std::string const& misfit() const { return misfit_; }

 private:
  [[nodiscard]] bool has_tie(int least) const {
    return std::ranges::any_of(claims_, [&](Claim const& claim) { return claim.tie >= least; });
  }

  void offer(std::size_t axis, int tie, Hdf5Object const& variable, std::vector<double> values) {
    Claim& claim = claims_[axis];
    values = in_degrees(std::move(values), variable, bearing_);
    if (tie == claim.tie && !std::ranges::equal(values, claim.degrees, is_same_place)) {
      claim.rival = variable.location().object;
    }
    if (tie > claim.tie) claim = {tie, std::move(values), variable.location().object, {}};
  }

  void offer_vector(std::size_t axis, int tie, Hdf5Object const& variable) {
    offer(axis, tie, variable, variable.read<double>(0, std::min(variable.size(), sphere::Grid::largest_extent + 1)));
  }

  void try_scales(std::size_t axis) {
    for (Hdf5Object const& scale : scales_of(dataset_, dimensions_[axis])) {
      if (!is_vector(scale) || scale.size() != shape_[axis] || is_projected(scale)) continue;
      if (has_bearing(scale, bearing_) || mentions(variable_name(scale.location().object), bearing_)) {
        offer_vector(axis, as_scale, scale);
      } else if (is_polar_angle(scale, bearing_) || is_plane_axis(scale, bearing_)) {
        offer_vector(axis, beside, scale);
      }
    }
  }

  void try_others() {
    auto const wanted = [&](Hdf5Object const& variable) {
      return variable.location().object != dataset_.location().object &&
             (has_bearing(variable, bearing_) || is_polar_angle(variable, bearing_));
    };
    std::vector<std::pair<Tie, std::vector<Hdf5Object>>> sources;
    sources.emplace_back(as_listed, listed_coordinates(dataset_));
    std::erase_if(sources.back().second, [&](Hdf5Object const& variable) { return !wanted(variable); });
    Hdf5Object const group = group_of(dataset_);
    sources.emplace_back(beside, variables_in(group, wanted));
    if (group.location().names_object() && !is_in_result(dataset_)) {
      sources.emplace_back(at_root, variables_in(Hdf5Object(Location{group.location().file}), wanted));
    }
    for (auto const& [tie, variables] : sources) {
      for (Hdf5Object const& variable : variables) try_vector(variable, tie);
    }
    for (auto const& [tie, variables] : sources) {
      if (has_tie(tie)) return;
      for (Hdf5Object const& variable : variables) try_mesh(variable, tie);
    }
  }

  /// The tie that a variable has to an axis, where its own axis is `own`. That of another dimension has none.
  [[nodiscard]] Tie tie_to(std::size_t axis, Dimension const& own, Tie source) const {
    std::vector<std::string> const& scales = dimensions_[axis].scales;
    if (scales.empty() || (source == as_listed && own.scales.empty())) return source;
    bool const shares = !own.scales.empty() && std::ranges::find(scales, own.scales.front()) != scales.end();
    return shares ? std::max(source, on_same_axis) : untied;
  }

  void try_vector(Hdf5Object const& variable, Tie source) {
    if (!is_vector(variable)) return;
    Dimension const own = variable.dimensions().front();
    bool const is_named = has_bearing(variable, bearing_);
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      Tie const tie = variable.size() == shape_[axis] ? tie_to(axis, own, source) : untied;
      if (tie != untied) offer_vector(axis, is_named ? tie : as_angle, variable);
    }
    if (is_named && dimensions_.back().scales.empty()) {
      misfit_ = fmt::format("has the shape ({}), but {} has {} values", fmt::join(shape_, ", "),
                            variable.location().object, variable.size());
    }
  }

  /// A coordinate that is given at every pixel, as meshgrid makes it, must vary along one axis only.
  void try_mesh(Hdf5Object const& stored, Tie source) {
    Hdf5Object const mesh = with_long_axis_last(Hdf5Object(stored.location()));
    std::vector<Index> const shape = mesh.shape();
    if (shape.size() < 2 || shape_.size() < 2 || !std::equal(shape.end() - 2, shape.end(), shape_.end() - 2)) return;
    std::size_t const last = shape_.size() - 1;
    Tie const tie = tie_to(last, mesh.dimensions().back(), source);
    if (tie == untied || !has_bearing(mesh, bearing_)) return;
    Index const rows = shape_[last - 1], columns = shape_[last];
    std::vector<double> const of_columns = mesh.read<double>(0, columns);
    std::vector<double> of_rows;
    bool by_row = true, by_column = true;
    for (Index row = 0; row < rows; ++row) {
      std::vector<double> const values = mesh.read<double>(row * columns, columns);
      of_rows.push_back(values.front());
      by_row = by_row && std::ranges::all_of(values, [&](double value) { return is_same_place(value, values[0]); });
      by_column = by_column && std::ranges::equal(values, of_columns, is_same_place);
      if (by_row || by_column) continue;
      throw InputError(fmt::format("{}: its {} in {} varies along both axes; regrid it to latitudes and longitudes",
                                   dataset_.location().str(), bearing_.name, mesh.location().object));
    }
    offer(by_row ? last - 1 : last, tie, mesh, by_row ? of_rows : of_columns);
  }

  Hdf5Object const& dataset_;
  Bearing const& bearing_;
  std::vector<Index> shape_;
  std::vector<Dimension> dimensions_;
  std::vector<Claim> claims_;
  std::string misfit_;
};

/// The axes of latitude and longitude that are best supported. They are the last two unless both are known.
std::pair<std::size_t, std::size_t> best_axes(CoordinateSearch const& north, CoordinateSearch const& east,
                                              std::size_t axes) {
  std::pair<std::size_t, std::size_t> best{axes - 2, axes - 1};
  auto const support = [&](std::size_t a, std::size_t b) { return north.on(a).tie + east.on(b).tie; };
  for (std::size_t a = axes; a-- > 0;) {
    for (std::size_t b = axes; b-- > 0;) {
      bool const may_be = std::min(a, b) == axes - 2 || std::min(north.on(a).tie, east.on(b).tie) != untied;
      if (a != b && may_be && support(a, b) > support(best.first, best.second)) best = {a, b};
    }
  }
  return best;
}

}  // namespace

bool is_coordinate(Hdf5Object const& variable) {
  return has_bearing(variable, northward) || has_bearing(variable, eastward);
}

Coordinates coordinates_of(Hdf5Object const& dataset) {
  std::size_t const axes = dataset.shape().size();
  Coordinates found;
  found.order.resize(axes);
  std::iota(found.order.begin(), found.order.end(), std::size_t{0});
  if (axes == 0) return found;
  CoordinateSearch const north(dataset, northward), east(dataset, eastward);
  auto const take = [&](Coordinates::Kind kind, std::size_t a, std::size_t b) {
    found.kind = kind;
    std::erase_if(found.order, [&](std::size_t axis) { return axis == a || axis == b; });
    found.order.push_back(a);
    if (b != a) found.order.push_back(b);
    found.latitudes = north.on(a).degrees;
    found.longitudes = east.on(b).degrees;
    for (Claim const* const claim : {&north.on(a), &east.on(b)}) {
      if (claim->rival.empty()) continue;
      throw InputError(
          fmt::format("{}: both {} and {} could be its coordinate; attach the right one as a dimension scale, or list "
                      "it in the attribute coordinates",
                      dataset.location().str(), claim->variable, claim->rival));
    }
  };
  auto const [of_rings, of_columns] = axes > 1 ? best_axes(north, east, axes) : std::pair<std::size_t, std::size_t>();
  int const north_tie = axes > 1 ? north.on(of_rings).tie : 0, east_tie = axes > 1 ? east.on(of_columns).tie : 0;
  bool const has_both = north_tie != untied && east_tie != untied;
  for (std::size_t axis = axes; !has_both && axis-- > 0;) {
    int const weaker = std::min(north.on(axis).tie, east.on(axis).tie);
    if (weaker < (axis == axes - 1 ? as_angle : on_same_axis)) continue;
    take(Coordinates::Kind::points, axis, axis);
    return found;
  }
  if (north_tie != untied || east_tie != untied) take(Coordinates::Kind::rings, of_rings, of_columns);
  found.is_firm = has_both || std::max(north_tie, east_tie) >= on_same_axis;
  for (std::size_t axis = 0; axis < axes && !has_both; ++axis) {
    bool const is_placed = axes > 1 && axis + 2 >= axes;
    if (is_placed || std::max(north.on(axis).tie, east.on(axis).tie) < on_same_axis) continue;
    throw InputError(dataset.location().str() + ": has an axis of latitude or of longitude, but a map needs both");
  }
  if (north_tie == untied) found.misfit = north.misfit();
  if (east_tie == untied && found.misfit.empty()) found.misfit = east.misfit();
  return found;
}

void require_horizontal_axes(Hdf5Object const& dataset, Coordinates const& coordinates) {
  std::vector<Dimension> const dimensions = dataset.dimensions();
  for (std::size_t from_end = 1; from_end <= std::min<std::size_t>(dimensions.size(), 2); ++from_end) {
    Dimension const& dimension = dimensions[dimensions.size() - from_end];
    std::string const name = axis_name(dimension);
    bool const is_known = !(from_end == 1 ? coordinates.longitudes : coordinates.latitudes).empty();
    if (is_known || name == "height") continue;  // That of an image.
    if (!names_batch_axis(name) && !std::ranges::any_of(scales_of(dataset, dimension), is_projected)) continue;
    throw InputError(fmt::format("its axis {} is not {}, as that of a map on a regular grid must be", quote(name),
                                 from_end == 1 ? "longitude" : "latitude"));
  }
}

}  // namespace quadriga::io::detail
