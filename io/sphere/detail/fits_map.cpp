// A HEALPix map in FITS is a table with a column for each field. One of part of the sky has pixel numbers first.
#include <fmt/core.h>

#include <cmath>

#include "quadriga/core/sphere/unseen.hpp"
#include "quadriga/io/sphere/detail/fits_table.hpp"
#include "quadriga/io/sphere/detail/hdf5_layout.hpp"
#include "quadriga/io/sphere/detail/map_source.hpp"
#include "quadriga/io/sphere/detail/ordering.hpp"

namespace quadriga::io::detail {
namespace {

using sphere::Grid;

std::string card(FitsTable const& table, char const* key) { return lower_case(table.text(key).value_or("")); }

/// `pixels` is the length of a map of the whole sky.
Grid grid_of(std::optional<Index> nside, std::optional<Index> pixels, SkySettings const& asked) {
  if (asked.grid && asked.grid->kind != Grid::Kind::healpix) {
    throw InputError("a FITS map is on a HEALPix grid, but --grid names another kind");
  }
  std::optional<Grid> grid = asked.grid ? asked.grid->grid : std::nullopt;
  if (nside && grid && grid->nside() != *nside) {
    throw InputError(fmt::format("NSIDE is {}, but --grid says {}", *nside, grid->name()));
  }
  if (nside) grid = Grid::healpix(*nside);
  if (!grid && pixels) grid = healpix_with(*pixels);
  if (!grid) throw InputError("has no NSIDE card, and its length does not give one; is it a HEALPix map?");
  if (pixels && *pixels != grid->pixels()) {
    throw InputError(fmt::format("holds {} pixels, but nside {} has {}", *pixels, grid->nside(), grid->pixels()));
  }
  return *grid;
}

}  // namespace

std::optional<Grid> healpix_with(Index pixels) {
  Index const nside = std::llround(std::sqrt(static_cast<double>(pixels) / 12));
  if (nside < 1 || nside > Grid::largest_nside || 12 * nside * nside != pixels) return std::nullopt;
  return Grid::healpix(nside);
}

MapSource open_fits_map(std::filesystem::path const& file, SkySettings const& asked, std::vector<Index> const& fields) {
  auto const table = std::make_shared<FitsTable>(FitsTable::read(file));
  std::string const name = file.string(), scheme = card(*table, "INDXSCHM");
  bool const partial = scheme == "explicit" || (scheme.empty() && card(*table, "OBJECT") == "partial");
  Index const skipped = partial ? 1 : 0;
  if (table->columns() <= skipped) throw InputError(name + ": its table has no column of values");
  FieldChoice const field = FieldChoice::from(fields, table->columns() - skipped, name);
  Index const column = field.index + skipped, items = table->items(column);
  if (partial && table->items(0) != items) {
    throw InputError(fmt::format("{}: holds {} pixel numbers but {} values", name, table->items(0), items));
  }

  SkySettings stored;
  auto const nside = table->integer("NSIDE");
  auto const ordering = table->text("ORDERING");
  Grid const grid = naming(name, [&] {
    Grid const found = grid_of(nside, partial ? std::nullopt : std::optional(items), asked);
    if (ordering) stored.ordering = parse_ordering(*ordering);
    if (!ordering && !asked.ordering) throw InputError("has no ORDERING card; give --ordering ring or nested");
    return found;
  });

  double const blank = table->real("BAD_DATA").value_or(sphere::unseen);
  double const sign = field.index == 2 && card(*table, "POLCCONV") == "iau" ? -1 : 1;  // Of U.
  MapSource source{grid, stored, std::nullopt, field, items, {}, {}};
  source.read_values = [table, column, blank, sign](Index, Index first, std::span<double> values) {
    table->read(column, first, values);
    for (double& value : values) {
      bool const is_blank = sphere::is_unseen(value) || static_cast<float>(value) == static_cast<float>(blank);
      value = is_blank ? sphere::unseen : sign * value;
    }
  };
  if (partial)
    source.read_numbers = [table](Index first, std::span<double> numbers) { table->read(0, first, numbers); };
  return source;
}

}  // namespace quadriga::io::detail
