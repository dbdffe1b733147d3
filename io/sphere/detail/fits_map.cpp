// A HEALPix map in FITS is a table with a column for each field. One of part of the sky has pixel numbers first.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "quadriga/core/sphere/unseen.hpp"
#include "quadriga/io/sphere/detail/fits_table.hpp"
#include "quadriga/io/sphere/detail/hdf5_layout.hpp"
#include "quadriga/io/sphere/detail/map_source.hpp"
#include "quadriga/io/sphere/detail/ordering.hpp"

namespace quadriga::io::detail {
namespace {

using sphere::Grid;

std::string card(FitsTable const& table, char const* key) { return lower_case(table.text(key).value_or("")); }

/// How many fields there are before the first whose name says that it describes the noise or the coverage.
Index sky_columns(FitsTable const& table, Index skipped) {
  Index column = skipped + 1;
  for (; column < table.columns(); ++column) {
    auto const has = [name = table.column_name(column)](char const* word) {
      return name.find(word) != std::string::npos;
    };
    if (std::ranges::any_of(std::array{"hit", "n_obs", "nobs", "cov", "var", "sigma", "rms", "err", "weight", "mask"},
                            has))
      break;
  }
  return column - skipped;
}

/// U is a field that is named for it, or else the third, or the last of two.
bool holds_u(FitsTable const& table, Index skipped, Index field) {
  auto const is_named = [&](Index column) {
    std::string const name = table.column_name(column);
    return name == "u" || name.starts_with("u_") || name.starts_with("u-") || name.starts_with("u ") ||
           name.ends_with("_u");
  };
  for (Index column = skipped; column < table.columns(); ++column) {
    if (is_named(column)) return is_named(field + skipped);
  }
  return field == (table.columns() - skipped == 2 ? 1 : 2);
}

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
  if (!grid && pixels) grid = Grid::healpix_with(*pixels);
  if (!grid) throw InputError("has no NSIDE card, and its length does not give one; is it a HEALPix map?");
  if (pixels && *pixels != grid->pixels()) {
    throw InputError(fmt::format("holds {} pixels, but nside {} has {}", *pixels, grid->nside(), grid->pixels()));
  }
  return *grid;
}

}  // namespace

MapSource open_fits_map(std::filesystem::path const& file, SkySettings const& asked, std::vector<Index> const& fields,
                        SkySettings const& assumed) {
  auto const table = std::make_shared<FitsTable>(FitsTable::read(file));
  std::string const name = file.string(), scheme = card(*table, "INDXSCHM");
  bool const partial = scheme == "explicit" || (scheme.empty() && card(*table, "OBJECT") == "partial");
  Index const skipped = partial ? 1 : 0;
  if (table->columns() <= skipped) throw InputError(name + ": its table has no column of values");
  SkySettings stored;
  stored.spin = table->integer("SPIN");
  if (stored.spin && !asked.spin) blaming(name, [&] { (void)sphere::Components::of_spin(*stored.spin); });
  Index const available = table->columns() - skipped;
  Index const usable = fields.empty() ? sky_columns(*table, skipped) : available;
  FieldChoice field = FieldChoice::from(fields, usable, name, asked.spin, stored.spin);
  field.leaves_others = fields.empty() && available > field.components.count();
  Index const items = table->items(field.indices.front() + skipped);
  if (partial && table->items(0) != items) {
    throw InputError(fmt::format("{}: holds {} pixel numbers but {} values", name, table->items(0), items));
  }
  std::string const convention = card(*table, "POLCCONV");
  std::vector<double> signs;
  for (Index const index : field.indices) {
    if (Index const own = table->items(index + skipped); own != items) {
      throw InputError(fmt::format("{}: field {} has {} values, but field {} has {}", name, index, own,
                                   field.indices.front(), items));
    }
    if (holds_u(*table, skipped, index) && !convention.empty() && convention != "iau" && convention != "cosmo") {
      throw InputError(fmt::format("{}: POLCCONV is {}, which is neither COSMO nor IAU", name, quote(convention)));
    }
    signs.push_back(convention == "iau" && holds_u(*table, skipped, index) ? -1 : 1);
  }

  auto const nside = table->integer("NSIDE");
  auto const ordering = table->text("ORDERING");
  Grid const grid = blaming(name, [&] {
    Grid const found = grid_of(nside, partial ? std::nullopt : std::optional(items), asked);
    if (ordering) stored.ordering = parse_ordering(*ordering);
    if (!ordering && !asked.ordering && !assumed.ordering) {
      throw InputError("has no ORDERING card; give --ordering ring or nested");
    }
    return found;
  });

  double const blank = table->real("BAD_DATA").value_or(sphere::unseen);
  MapSource source{grid, stored, std::nullopt, field, items, {}, {}};
  source.read_values = [table, field, skipped, blank, signs](Index, Index component, Index first,
                                                             std::span<double> values) {
    table->read(field.indices[component] + skipped, first, values);
    for (double& value : values) {
      bool const is_blank = sphere::is_unseen(value) || static_cast<float>(value) == static_cast<float>(blank);
      value = is_blank ? sphere::unseen : signs[component] * value;
    }
  };
  if (partial)
    source.read_numbers = [table](Index first, std::span<double> numbers) { table->read(0, first, numbers); };
  return source;
}

}  // namespace quadriga::io::detail
