#include "quadriga/io/sphere/detail/healpix_mapping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "quadriga/core/sphere/grids/nested.hpp"
#include "quadriga/io/sphere/detail/hdf5_layout.hpp"
#include "quadriga/io/sphere/detail/names.hpp"
#include "quadriga/io/sphere/detail/ordering.hpp"
#include "quadriga/io/sphere/detail/regular_grid.hpp"
#include "quadriga/io/sphere/detail/variables.hpp"

namespace quadriga::io::detail {
namespace {

std::optional<Ordering> stated_ordering(Hdf5Object const& holder, bool is_healpix) {
  for (char const* const key : {"healpix_order", "healpix_ordering", "indexing_scheme", "ordering", "ORDERING"}) {
    if (std::string const text = text_of(holder, key); !text.empty()) return parse_ordering(text);
  }
  if (is_healpix && !text_of(holder, "order").empty()) return parse_ordering(text_of(holder, "order"));
  for (char const* const key : {"healpix_nest", "nest", "nested"}) {
    if (!holder.has_attribute(key)) continue;
    std::string const text = text_of(holder, key);
    bool const nested =
        text.empty() ? holder.integer_attribute(key) != 0 : text == "1" || has_word(text, {"true", "t"});
    return nested ? Ordering::nested : Ordering::ring;
  }
  return std::nullopt;
}

std::optional<Index> stated_nside(Hdf5Object const& holder, bool is_healpix) {
  if (auto const nside = holder.integer_attribute("healpix_nside")) return nside;
  if (!is_healpix) return std::nullopt;
  if (auto const nside = holder.integer_attribute("nside")) return nside;
  for (char const* const key : {"refinement_level", "healpix_level", "level"}) {
    auto const level = holder.integer_attribute(key);
    if (level && (*level < 0 || *level > 29)) throw InputError(fmt::format("its {} is {}", key, *level));
    if (level) return Index{1} << *level;
  }
  return std::nullopt;
}

/// Adds what one object says, where none before it has said so.
void add_statements(HealpixMapping& mapping, Hdf5Object const& holder) {
  bool const is_healpix = has_word(text_of(holder, "grid_mapping_name"), {"healpix"}) ||
                          has_word(text_of(holder, "grid_name"), {"healpix"});
  if (!mapping.ordering) mapping.ordering = stated_ordering(holder, is_healpix);
  if (!mapping.nside) mapping.nside = stated_nside(holder, is_healpix);
  mapping.is_stated = mapping.is_stated || is_healpix || mapping.nside || holder.has_attribute("healpix_order");
}

void find_pixel_numbers(HealpixMapping& mapping, Hdf5Object const& dataset) {
  std::vector<Dimension> const dimensions = dataset.dimensions();
  if (dimensions.empty()) return;
  for (std::size_t axis = 0; axis < dimensions.size(); ++axis) {
    if (names_pixel_axis(axis_name(dimensions[axis]))) mapping.axis = axis;
  }
  std::size_t const axis = mapping.axis.value_or(dimensions.size() - 1);
  std::vector<Hdf5Object> candidates = listed_coordinates(dataset);
  for (Hdf5Object& scale : scales_of(dataset, dimensions[axis])) candidates.push_back(std::move(scale));
  for (Hdf5Object& candidate : candidates) {
    std::string const name = variable_name(candidate.location().object);
    bool const numbers_pixels = names_pixel_axis(text_of(candidate, "standard_name") + " " + name) &&
                                !has_word(name, {"area", "lat", "lon", "latitude", "longitude"});
    if (!numbers_pixels || !is_vector(candidate) || candidate.size() != dataset.shape()[axis]) continue;
    mapping.numbers = std::move(candidate);
    return;
  }
}

}  // namespace

HealpixMapping healpix_mapping_of(Hdf5Object const& dataset) {
  HealpixMapping mapping;
  Hdf5Object const group = group_of(dataset);
  std::string const named = text_of(dataset, "grid_mapping");
  mapping.needs_ordering = !named.empty();
  std::optional<Hdf5Object> crs = find_variable(dataset, named.substr(0, named.find_first_of(": ")));
  if (!crs && group.contains("crs")) crs = open_variable(group.location() / "crs");
  if (crs) {
    add_statements(mapping, *crs);
    std::string const kind = text_of(*crs, "grid_mapping_name");
    if (!mapping.is_stated && kind != "latitude_longitude") mapping.other_mapping = kind;
  }
  find_pixel_numbers(mapping, dataset);
  if (mapping.numbers) add_statements(mapping, *mapping.numbers);
  add_statements(mapping, dataset);
  add_statements(mapping, group);
  mapping.needs_ordering = mapping.needs_ordering || mapping.is_stated;
  return mapping;
}

Ordering ordering_at(sphere::Grid const& grid, std::vector<double> const& latitudes) {
  std::vector<double> const of_rings = latitudes_in_degrees(grid, false);
  auto const fits = [&](Ordering ordering) {
    for (Index pixel = 0; pixel < std::ssize(latitudes); ++pixel) {
      Index const ring = ordering == Ordering::ring ? grid.ring_of(pixel) : sphere::from_nested(grid, pixel).ring;
      if (!(std::abs(latitudes[pixel] - of_rings[ring]) < 20 / static_cast<double>(grid.rings()))) return false;
    }
    return true;
  };
  if (fits(Ordering::ring)) return Ordering::ring;
  if (std::has_single_bit(static_cast<std::size_t>(grid.nside())) && fits(Ordering::nested)) return Ordering::nested;
  throw InputError(fmt::format("the latitudes of its points are not those of {}, in either ordering", grid.name()));
}

}  // namespace quadriga::io::detail
