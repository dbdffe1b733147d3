#include "quadriga/io/sphere/beam_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "quadriga/io/sphere/detail/hdf5_layout.hpp"
#include "quadriga/io/sphere/detail/listed_degrees.hpp"
#include "quadriga/io/sphere/results.hpp"

namespace quadriga::io {
namespace {

detail::DegreeTable windows_in_hdf5(Location const& location, Index degrees) {
  Hdf5Object const dataset = detail::with_long_axis_last(Hdf5Object(location).find_dataset("beam"));
  std::vector<Index> const shape = dataset.shape();
  if (shape.empty() || shape.size() > 2 || (shape.size() == 2 && shape[0] > 4)) {
    throw InputError(fmt::format("{}: has the shape ({}), where (l) or (component, l) is expected",
                                 dataset.location().str(), fmt::join(shape, ", ")));
  }
  detail::DegreeTable table{detail::first_degree_beside(dataset, shape.back()), {}, {}};
  for (Index row = 0; row < (shape.size() == 1 ? 1 : shape[0]); ++row) {
    std::vector<double>& window =
        table.columns.emplace_back(dataset.read<double>(row * shape.back(), std::min(shape.back(), degrees)));
    window.insert(window.begin(), table.first_degree, 0.0);
  }
  return table;
}

/// In the order T, E, B if a heading gives every column a name of that kind, and else in the file's order.
std::vector<std::vector<double>> in_order_of_names(detail::DegreeTable table) {
  static std::map<std::string, int> const places{{"t", 0},  {"tt", 0},  {"temperature", 0}, {"p", 1},
                                                 {"e", 1},  {"ee", 1},  {"gradient", 1},    {"b", 2},
                                                 {"bb", 2}, {"curl", 2}};
  if (table.headings.empty()) return std::move(table.columns);
  std::vector<std::string>& names = table.headings.back();
  std::erase_if(names, detail::names_degree);
  auto const is_known = [](std::string const& name) { return places.contains(name); };
  if (names.size() != table.columns.size() || !std::ranges::all_of(names, is_known)) return std::move(table.columns);
  std::vector<std::vector<double>> windows;
  for (int const place : {0, 1, 2}) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (places.at(names[i]) == place) windows.push_back(std::move(table.columns[i]));
    }
  }
  return windows;
}

std::vector<std::vector<double>> read_windows(Location const& location, Index degrees) {
  detail::DegreeTable table = is_hdf5(location)      ? windows_in_hdf5(location, degrees)
                              : names_fits(location) ? detail::read_fits_degree_table(location.file, degrees)
                                                     : detail::read_degree_table(location.file);
  if (table.first_degree > 0) {
    throw InputError(fmt::format("{}: starts at l = {}, but a beam starts at 0", location.str(), table.first_degree));
  }
  return in_order_of_names(std::move(table));
}

}  // namespace

sphere::Filters read_beam(Location const& location, sphere::Components const& components, Index lmax) {
  std::vector<std::vector<double>> const windows = read_windows(location, lmax + 1);
  if (windows.empty()) throw InputError(location.str() + ": holds no beam");
  sphere::Filters filters;
  for (Index c = 0; c < components.count(); ++c) {
    std::vector<double> const& window =
        windows[std::min(c + (components.has_scalar() ? 0 : 1), std::ssize(windows) - 1)];
    if (std::ssize(window) <= lmax) {
      throw InputError(fmt::format("{}: ends at l = {}, but lmax is {}", location.str(), std::ssize(window) - 1, lmax));
    }
    for (Index l = 0; l <= lmax; ++l) {
      if (!std::isfinite(window[l]))
        throw InputError(fmt::format("{}: the beam at l = {} is not finite", location.str(), l));
    }
    filters.push_back({c, window});
  }
  return filters;
}

}  // namespace quadriga::io
