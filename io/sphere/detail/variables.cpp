#include "quadriga/io/sphere/detail/variables.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "quadriga/io/sphere/detail/hdf5_layout.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::io::detail {

std::string text_of(Hdf5Object const& object, char const* attribute) {
  try {
    return object.text_attribute(attribute).value_or("");
  } catch (InputError const&) {
    return {};
  }
}

std::string variable_name(std::string const& path) { return lower_case(stored_name(path)); }

std::string axis_name(Dimension const& dimension) { return lower_case(stored_name(dimension)); }

bool is_in_result(Hdf5Object const& dataset) { return group_of(dataset).has_attribute("quadriga_version"); }

std::optional<Hdf5Object> open_variable(Location const& location) {
  try {
    Hdf5Object object(location);
    if (!object.is_dataset() || text_of(object, "NAME").starts_with("This is a netCDF dimension but not")) return {};
    return object;
  } catch (InputError const&) {
    return {};  // A name or a link that leads nowhere.
  }
}

std::optional<Hdf5Object> find_variable(Hdf5Object const& field, std::string const& name) {
  if (name.empty()) return {};
  std::filesystem::path group = name.starts_with('/') ? std::string("/") : field.location().object;
  do {
    group = group.parent_path();
    for (std::string const& stored : {name, "_nc4_non_coord_" + name}) {
      if (auto found = open_variable(Location{field.location().file, group.string()} / stored)) return found;
    }
  } while (group.has_relative_path());
  return {};
}

std::vector<Hdf5Object> listed_coordinates(Hdf5Object const& field) {
  std::vector<Hdf5Object> listed;
  std::istringstream names(text_of(field, "coordinates"));
  for (std::string name; names >> name;) {
    if (auto found = find_variable(field, name)) listed.push_back(std::move(*found));
  }
  return listed;
}

std::vector<Hdf5Object> scales_of(Hdf5Object const& field, Dimension const& dimension) {
  std::vector<Hdf5Object> scales;
  for (std::string const& path : dimension.scales) {
    if (path == field.location().object) continue;
    if (auto found = open_variable({field.location().file, path})) scales.push_back(std::move(*found));
  }
  if (dimension.scales.empty()) {
    if (auto found = find_variable(field, dimension.label)) scales.push_back(std::move(*found));
  }
  return scales;
}

std::vector<Hdf5Object> variables_in(Hdf5Object const& group, std::function<bool(Hdf5Object const&)> const& wanted) {
  std::vector<Hdf5Object> found;
  for (std::string const& name : group.children()) {
    auto child = open_variable(group.location() / name);
    if (child && wanted(*child)) found.push_back(std::move(*child));
  }
  return found;
}

bool is_vector(Hdf5Object const& dataset) {
  std::vector<Index> shape = dataset.shape();
  if (dataset.is_from_matlab()) std::erase(shape, 1);
  return shape.size() == 1;
}

bool is_counting(std::vector<double> const& values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] != (values.front() == 1 ? 1.0 : 0.0) + static_cast<double>(i)) return false;
  }
  return true;
}

std::string stored_name(std::string const& path) {
  constexpr std::string_view prefix = "_nc4_non_coord_";  // Of a variable that is named as another's dimension is.
  std::string const name = path.substr(path.rfind('/') + 1);
  return name.substr(name.starts_with(prefix) ? prefix.size() : 0);
}

std::string stored_name(Dimension const& dimension) {
  return !dimension.label.empty() || dimension.scales.empty() ? dimension.label : stored_name(dimension.scales.front());
}

TextAttributes descriptions_of(Hdf5Object const& variable, std::initializer_list<char const*> names) {
  TextAttributes found;
  for (char const* const name : names) {
    if (std::string text = text_of(variable, name); !text.empty()) found.emplace_back(name, std::move(text));
  }
  return found;
}

CoordinateValues read_coordinate(Hdf5Object const& variable) {
  constexpr Index most_values = Index{1} << 22;
  CoordinateValues values{.units = text_of(variable, "units")};
  values.attributes =
      descriptions_of(variable, {"units", "calendar", "standard_name", "long_name", "axis", "positive"});
  if (variable.size() > most_values) return values;
  values.labels = variable.read_strings();
  try {
    values.numbers = variable.read<double>(0, variable.size());
    if (std::ranges::any_of(values.numbers, [](double number) { return std::abs(number) >= 0x1p53; })) {
      values.integers = variable.read<std::int64_t>(0, variable.size());
    }
  } catch (InputError const&) {  // NOLINT(bugprone-empty-catch): it need not hold numbers, or whole ones.
  }
  return values;
}

}  // namespace quadriga::io::detail
