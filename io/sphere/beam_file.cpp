#include "quadriga/io/sphere/beam_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "quadriga/io/sphere/detail/classic_netcdf.hpp"
#include "quadriga/io/sphere/detail/fits_table.hpp"
#include "quadriga/io/sphere/detail/hdf5_layout.hpp"
#include "quadriga/io/sphere/detail/listed_degrees.hpp"
#include "quadriga/io/sphere/results.hpp"
#include "quadriga/io/text/column_names.hpp"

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

bool may_name_window(std::string const& name) {
  constexpr std::array others{"err", "sigma", "uncert", "std", "var", "rms", "note", "remark", "comment"};
  return !name.starts_with('+') && !name.starts_with('-') &&
         std::ranges::none_of(others, [&](char const* word) { return name.find(word) != std::string::npos; });
}

/// 0 for T, 1 for E and 2 for B, or -1 for a name of another kind.
int place_of(std::string const& name) {
  static std::map<std::string, int> const places{{"t", 0},  {"tt", 0},  {"temperature", 0}, {"p", 1},
                                                 {"e", 1},  {"ee", 1},  {"gradient", 1},    {"b", 2},
                                                 {"bb", 2}, {"curl", 2}};
  std::string letters = detail::letters_of(name);
  for (std::string_view const prefix : {"beam", "bl", "wl", "b", "w"}) {
    if (!places.contains(letters) && letters.starts_with(prefix) && places.contains(letters.substr(prefix.size()))) {
      letters.erase(0, prefix.size());
    }
  }
  auto const found = places.find(name.find_first_of("0123456789") == std::string::npos ? letters : name);
  return found == places.end() ? -1 : found->second;
}

bool names_window(std::string const& name) {
  return place_of(name) >= 0 || detail::is_among(detail::letters_of(name), "beam window bl wl bell well fl");
}

/// In the order T, E, B if all have names of that kind, where T may then be left empty, and else in the file's order.
std::vector<std::vector<double>> windows_of(detail::DegreeTable table) {
  std::vector<std::string> names = table.names;
  names.resize(table.columns.size());
  using Placed = std::pair<int, std::vector<double>>;
  std::vector<Placed> placed;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (may_name_window(names[i])) placed.emplace_back(place_of(names[i]), std::move(table.columns[i]));
  }
  std::vector<std::vector<double>> windows;
  if (std::ranges::none_of(placed, [](auto const& column) { return column.first < 0; })) {
    std::ranges::sort(placed, {}, &Placed::first);
    if (std::ranges::adjacent_find(placed, {}, &Placed::first) != placed.end()) {
      throw InputError("two of its columns are named for the same component");
    }
    if (placed.size() > 1 && placed.front().first > 0) windows.emplace_back();
  }
  for (auto& column : placed) windows.push_back(std::move(column.second));
  return windows;
}

std::vector<std::vector<double>> read_windows(Location const& location, Index degrees, Notes* notes) {
  auto const is_wanted = [](std::string const& name, bool knows_any) {
    return may_name_window(name) &&
           (!knows_any || name.find("beam") != std::string::npos || name.find("pol") != std::string::npos);
  };
  bool const in_hdf5 = detail::has_variables(location), is_fits = !in_hdf5 && names_fits(location);
  detail::DegreeTable table = in_hdf5   ? windows_in_hdf5(location, degrees)
                              : is_fits ? detail::read_fits_degree_table(location.file, degrees)
                                        : detail::read_degree_table(location.file, {names_window, is_wanted});
  if (notes != nullptr) notes->insert(notes->end(), table.notes.begin(), table.notes.end());
  if (table.first_degree > 0) {
    throw InputError(fmt::format("{}: starts at l = {}, but a beam starts at 0", location.str(), table.first_degree));
  }
  return blaming(location.str(), [&] { return windows_of(std::move(table)); });
}

}  // namespace

void require_window_of(Location const& location, sphere::Grid const& grid) {
  require_readable(location.file);
  auto const nside = names_fits(location) ? detail::FitsTable::read(location.file).integer("NSIDE") : std::nullopt;
  if (!nside || nside == grid.nside()) return;
  throw InputError(
      fmt::format("{}: is the pixel window of nside {}, but the grid is {}", location.str(), *nside, grid.name()));
}

sphere::Filters read_beam(Location const& location, sphere::Components const& components, Index lmax, Notes* notes) {
  return beam_of(read_windows(location, lmax + 1, notes), location.str(), components, lmax);
}

sphere::Filters beam_of(std::vector<std::vector<double>> const& windows, std::string const& name,
                        sphere::Components const& components, Index lmax) {
  if (windows.empty()) throw InputError(name + ": holds no beam");
  sphere::Filters filters;
  for (Index c = 0; c < components.count(); ++c) {
    std::vector<double> const& window =
        windows[std::min(c + (components.has_scalar() ? 0 : 1), std::ssize(windows) - 1)];
    if (window.empty() && c == 0 && components.has_scalar()) throw InputError(name + ": has no window for T");
    if (std::ssize(window) <= lmax) {
      throw InputError(fmt::format("{}: ends at l = {}, but lmax is {}", name, std::ssize(window) - 1, lmax));
    }
    for (Index l = 0; l <= lmax; ++l) {
      if (!std::isfinite(window[l])) throw InputError(fmt::format("{}: the beam at l = {} is not finite", name, l));
    }
    filters.push_back({c, window});
  }
  return filters;
}

}  // namespace quadriga::io
