#include "quadriga/io/sphere/beam_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "quadriga/io/sphere/detail/degree_table.hpp"
#include "quadriga/io/sphere/detail/fits_table.hpp"
#include "quadriga/io/sphere/detail/hdf5_layout.hpp"
#include "quadriga/io/sphere/results.hpp"

namespace quadriga::io {
namespace {

std::vector<std::vector<double>> read_windows(Location const& location, Index degrees) {
  if (is_hdf5(location)) {
    Hdf5Object const dataset = detail::with_long_axis_last(Hdf5Object(location).find_dataset("beam"));
    std::vector<Index> const shape = dataset.shape();
    if (shape.empty() || shape.size() > 2 || (shape.size() == 2 && shape[0] > 4)) {
      throw InputError(fmt::format("{}: has the shape ({}), where (l) or (component, l) is expected",
                                   dataset.location().str(), fmt::join(shape, ", ")));
    }
    std::vector<std::vector<double>> windows;
    for (Index row = 0; row < (shape.size() == 1 ? 1 : shape[0]); ++row) {
      windows.push_back(dataset.read<double>(row * shape.back(), std::min(shape.back(), degrees)));
    }
    return windows;
  }
  if (names_fits(location)) return detail::FitsTable::read_series(location.file, degrees);
  detail::DegreeTable table = detail::read_degree_table(location.file);
  if (table.first_degree > 0) {
    throw InputError(fmt::format("{}: starts at l = {}, but a beam starts at 0", location.str(), table.first_degree));
  }
  return std::move(table.columns);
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
