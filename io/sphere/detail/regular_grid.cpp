#include "quadriga/io/sphere/detail/regular_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "quadriga/core/runtime/error.hpp"

namespace quadriga::io::detail {
namespace {

/// In spacings. Coordinates are often floats or rounded, and different kinds of grid are a quarter apart somewhere.
constexpr double coordinate_slack = 0.05;

/// The furthest that a column is from where equal steps from the first would put it.
double unevenness(std::vector<double> const& degrees, double step) {
  double furthest = 0;
  for (std::size_t j = 0; j < degrees.size(); ++j) {
    double const off = std::abs(std::remainder(degrees[j] - degrees[0] - static_cast<double>(j) * step, 360));
    furthest = std::isnan(off) ? HUGE_VAL : std::max(furthest, off);
  }
  return furthest;
}

/// `rounding` is how far off the degrees may be.
Meridians place_columns(std::vector<double> const& degrees, Index nphi, Index direction, double rounding) {
  double const step = 360 / static_cast<double>(nphi);
  double steps = std::remainder(degrees.front(), 360) / step;
  // Nearly all grids start on a whole or half step, and the rounding of that must not turn the coefficients.
  if (double const usual = std::round(2 * steps) / 2; std::abs(steps - usual) * step <= rounding) steps = usual;
  Meridians meridians{degrees, {}, std::ssize(degrees) - nphi, (steps - std::floor(steps)) * step};
  Index const first = std::llround(std::floor(steps));
  if (first == 0 && direction == 1 && meridians.repeats == 0) return meridians;
  for (Index j = 0; j < std::ssize(degrees); ++j) meridians.pixels.push_back((first + direction * j + 2 * nphi) % nphi);
  return meridians;
}

}  // namespace

Meridians meridians_at(std::vector<double> const& degrees) {
  constexpr double float_rounding = 2e-5;
  for (Index const repeats : {0, 1}) {
    Index const nphi = std::ssize(degrees) - repeats;
    if (nphi < 1 + repeats) break;
    double const step = 360 / static_cast<double>(nphi);
    for (Index const direction : {1, -1}) {
      double const off = unevenness(degrees, static_cast<double>(direction) * step);
      if (off <= coordinate_slack * step) return place_columns(degrees, nphi, direction, std::max(off, float_rounding));
    }
  }
  throw InputError(fmt::format(
      "its {} longitudes run from {:g} to {:g}; they must go once round the sphere in equal steps, as no regional "
      "grid's do",
      degrees.size(), degrees.front(), degrees.back()));
}

sphere::Grid grid_at(std::vector<double> const& latitudes, Index nphi, std::optional<sphere::Grid::Kind> named) {
  using sphere::Grid;
  Index const ntheta = std::ssize(latitudes);
  auto const is_near = [&](double a, double b) {
    return std::abs(a - b) <= coordinate_slack * 180 / static_cast<double>(ntheta);
  };
  auto const fits = [&](Grid::Kind kind) {
    if (kind == Grid::Kind::healpix || ntheta < 2) return false;
    Grid const grid = Grid::regular(kind, ntheta, nphi);
    return std::ranges::equal(latitudes, latitudes_in_degrees(grid, latitudes.front() < latitudes.back()), is_near);
  };
  // One ring is a region, unless it is said to be the whole of a grid.
  if (named && (ntheta == 1 ? is_near(latitudes[0], latitudes_in_degrees(Grid::regular(*named, 1, nphi), false)[0])
                            : fits(*named))) {
    return Grid::regular(*named, ntheta, nphi);
  }
  auto const* const kind = std::ranges::find_if(Grid::kinds, fits);
  std::string const these =
      fmt::format("its {} latitudes, from {:g} to {:g} degrees, are", ntheta, latitudes.front(), latitudes.back());
  if (kind == Grid::kinds.end()) throw InputError(these + " not those of a global gl, cc, f1, dh or mw grid");
  if (!named) return Grid::regular(*kind, ntheta, nphi);
  throw InputError(fmt::format("{} those of a {} grid, and not of {}; give --grid {}", these, Grid::name_of(*kind),
                               Grid::name_of(*named), Grid::name_of(*kind)));
}

bool is_same_longitude(double a, double b, Index nphi) {
  return std::abs(std::remainder(a - b, 360)) <= coordinate_slack * 360 / static_cast<double>(nphi);
}

std::vector<double> latitudes_in_degrees(sphere::Grid const& grid, bool south_first) {
  constexpr double degrees_in_radian = 180 / std::numbers::pi;
  std::vector<double> latitudes = grid.colatitudes();
  for (double& value : latitudes) value = 90 - value * degrees_in_radian;
  if (south_first) std::ranges::reverse(latitudes);
  return latitudes;
}

void read_regular_rings(Hdf5Object const& dataset, sphere::Grid const& grid, MapAxes const& axes, Index plane,
                        Index first, std::span<double> values) {
  std::vector<Index> const& pixels = axes.meridians.pixels;
  if (!axes.south_first && pixels.empty()) return dataset.read(plane * grid.pixels() + first, values);
  constexpr Index block_items = Index{1} << 18;
  Index const nphi = grid.nphi(), columns = nphi + axes.meridians.repeats, rings = std::ssize(values) / nphi;
  Index const block_rings = std::max<Index>(block_items / columns, 1);
  std::vector<double> block;
  for (Index done = 0; done < rings; done += block_rings) {
    Index const count = std::min(block_rings, rings - done), ring = first / nphi + done;
    Index const row = axes.south_first ? grid.mirror(ring + count - 1) : ring;
    block.resize(count * columns);
    dataset.read((plane * grid.rings() + row) * columns, std::span(block));
    for (Index i = 0; i < count; ++i) {
      double const* const from = &block[(axes.south_first ? count - 1 - i : i) * columns];
      double* const to = &values[(done + i) * nphi];
      for (Index j = 0; j < nphi; ++j) to[pixels.empty() ? j : pixels[j]] = from[j];
    }
  }
}

}  // namespace quadriga::io::detail
