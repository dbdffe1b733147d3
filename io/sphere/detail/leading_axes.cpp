#include "quadriga/io/sphere/detail/leading_axes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "quadriga/io/sphere/detail/hdf5_layout.hpp"
#include "quadriga/io/sphere/detail/names.hpp"
#include "quadriga/io/sphere/detail/variables.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::io::detail {
namespace {

struct LeadingAxis {
  BatchAxis coordinate;
  bool has_meaning = false;  ///< Its scale has units, or attributes that make it a time, a level or the like.

  void take_scale(Hdf5Object const& scale) {
    if (!is_vector(scale) || scale.size() != coordinate.extent) return;
    coordinate.values = read_coordinate(scale);
    has_meaning = !coordinate.values.units.empty() || !text_of(scale, "axis").empty() ||
                  names_batch_axis(text_of(scale, "standard_name") + " " + text_of(scale, "long_name"));
  }

  [[nodiscard]] Planes::Kind kind() const {
    using enum Planes::Kind;
    std::vector<std::string> const& labels = coordinate.values.labels;
    if (!stokes_planes(labels).empty()) return stokes;
    if (names_stokes_axis(coordinate.name)) return labels.empty() ? stokes : unknown;
    if (lower_case(fmt::format("{}", fmt::join(labels, ""))) == "teb") return unknown;
    if (names_batch_axis(coordinate.name) || has_meaning || !std::ranges::all_of(labels, says_nothing)) return scalars;
    if (!is_counting(coordinate.values.numbers)) return scalars;
    return says_nothing(coordinate.name) || coordinate.extent == 3 ? unknown : scalars;
  }
};

/// With `looks_beside`, an axis that has no name takes that of a vector of its length beside the dataset, such as
/// `level`.
std::vector<LeadingAxis> describe_leading_axes(Hdf5Object const& dataset, std::size_t count, bool looks_beside) {
  std::vector<Index> const shape = dataset.shape();
  std::vector<Dimension> const dimensions = dataset.dimensions();
  std::vector<Hdf5Object> neighbours;
  if (looks_beside && count > 0) {
    neighbours = variables_in(group_of(dataset), [](Hdf5Object const& variable) {
      std::string const name = variable_name(variable.location().object);
      return (names_batch_axis(name) || names_stokes_axis(name)) && is_vector(variable);
    });
  }
  std::vector<LeadingAxis> axes(count);
  for (std::size_t i = 0; i < count; ++i) {
    LeadingAxis& axis = axes[i];
    axis.coordinate.extent = shape[i];
    axis.coordinate.name = axis_name(dimensions[i]);
    axis.coordinate.stored_name = stored_name(dimensions[i]);
    std::vector<Hdf5Object> const scales = scales_of(dataset, dimensions[i]);
    if (!scales.empty()) axis.take_scale(scales.front());
    auto const neighbour = std::ranges::find(neighbours, shape[i], &Hdf5Object::size);
    if (!axis.coordinate.name.empty() || neighbour == neighbours.end()) continue;
    axis.coordinate.name = variable_name(neighbour->location().object);
    axis.coordinate.stored_name = stored_name(neighbour->location().object);
    axis.take_scale(*neighbour);
    neighbours.erase(neighbour);
  }
  return axes;
}

/// The one that says so; or else the last that is not known to be a batch; or else, if one is `needed`, the last.
/// If there is none, the number of axes.
std::size_t component_axis(std::vector<LeadingAxis> const& axes, bool needed) {
  for (Planes::Kind const kind : {Planes::Kind::stokes, Planes::Kind::unknown}) {
    for (std::size_t i = axes.size(); i-- > 0;) {
      if (axes[i].kind() == kind) return i;
    }
  }
  return needed && !axes.empty() ? axes.size() - 1 : axes.size();
}

}  // namespace

LeadingAxes::LeadingAxes(Hdf5Object const& dataset, std::size_t count, std::vector<Index> const& fields,
                         SkySettings const& asked, std::optional<Index> stored_spin) {
  std::string const name = dataset.location().str();
  if (dataset.size() == 0) {
    throw InputError(fmt::format("{}: has the shape ({}), and so is empty", name, fmt::join(dataset.shape(), ", ")));
  }
  std::vector<LeadingAxis> const axes = describe_leading_axes(dataset, count, !stored_spin);
  bool const has_spin = !asked.scalars && asked.spin.value_or(stored_spin.value_or(0)) != 0;
  std::size_t chosen_axis = component_axis(axes, has_spin || !fields.empty());
  bool const all_are_scalars = asked.scalars || (stored_spin == 0 && !has_spin && chosen_axis < count &&
                                                 axes[chosen_axis].coordinate.extent > 1);
  if (all_are_scalars && fields.empty()) chosen_axis = count;
  if (chosen_axis < count) {
    LeadingAxis const& axis = axes[chosen_axis];
    planes = {axis.coordinate.extent, 0, axis.coordinate.extent, axis.kind(), axis.coordinate.values.labels};
  }
  bool const are_named = !stokes_planes(planes.names).empty();
  if (fields.empty() && !are_named && (planes.count > 3 || (planes.count == 2 && !has_spin))) {
    throw InputError(
        fmt::format("{}: has {} components, where a scalar has 1, a field with --spin has 2 and I, Q, U have 3; choose "
                    "with --fields, or give --scalars if each is a scalar",
                    name, planes.count));
  }
  field = choose_fields(planes, fields, asked, stored_spin, name);
  for (std::size_t i = 0; i < count; ++i) {
    if (i != chosen_axis) {
      batch_axes.push_back(axes[i].coordinate);
      if (i > chosen_axis) inner_ *= axes[i].coordinate.extent;
    } else if (field.are_scalars) {
      batch_axes.push_back({std::ssize(field.indices)});
    }
  }
  for (BatchAxis const& axis : batch_axes) batch = batch.value_or(1) * axis.extent;
}

}  // namespace quadriga::io::detail
