#include "apps/sht/request.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "quadriga/core/sphere/nested.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::app::sht {
namespace {

using sphere::Band;
using sphere::Grid;

bool is_generated(std::string const& name) { return name.starts_with("gen:"); }

std::optional<Index> generated_batch(std::string const& name) {
  if (name == "gen:random") return std::nullopt;
  std::string const prefix = "gen:random:";
  auto const batch = name.starts_with(prefix) ? io::parse_integer(name.substr(prefix.size())) : std::nullopt;
  if (!batch || *batch < 1) {
    throw InputError(io::quote(name) + " is not gen:random, or gen:random:BATCH with a batch of at least 1");
  }
  return batch;
}

/// The highest degree that a grid's maps determine well.
Index usual_lmax(Grid const& grid) { return grid.kind() == Grid::Kind::healpix ? 2 * grid.nside() : grid.rings() - 1; }

/// An mmax that is not given follows lmax, unless the input or the grid holds fewer orders.
Band choose_band(io::SkySettings const& asked, Index default_lmax, std::optional<Index> mmax_limit) {
  Index const lmax = asked.lmax.value_or(default_lmax);
  return {lmax, asked.mmax.value_or(std::min(lmax, mmax_limit.value_or(lmax)))};
}

Band band_on(Grid const& grid, io::SkySettings const& asked, io::SkySettings const& stored) {
  std::optional<Index> mmax_limit;
  if (grid.kind() == Grid::Kind::gauss) mmax_limit = (grid.nphi() - 1) / 2;
  if (stored.mmax && (!asked.lmax || stored.mmax != stored.lmax)) mmax_limit = stored.mmax;
  return choose_band(asked, stored.lmax.value_or(usual_lmax(grid)), mmax_limit);
}

/// Without a size, a Gauss grid is the usual one for the band.
Grid grid_for(std::optional<io::GridChoice> const& choice, Index lmax) {
  if (choice && choice->grid) return *choice->grid;
  if (choice && choice->kind == Grid::Kind::healpix) throw InputError("give the grid's size, as in --grid healpix:512");
  return Grid::gauss(lmax + 1, 2 * (lmax + 1));
}

io::SkyLayout generated_layout(std::string const& name, io::SkySettings const& asked) {
  auto const batch = generated_batch(name);
  if (!asked.lmax && !(asked.grid && asked.grid->grid)) {
    throw InputError(name + " needs a size: give --lmax, or a grid such as --grid healpix:512");
  }
  Grid const grid = grid_for(asked.grid, asked.lmax.value_or(0));
  return {grid, band_on(grid, asked, {}), batch};
}

void note_other_fields(Job& job, std::string const& name, io::FieldChoice field) {
  if (!field.leaves_others) return;
  job.note(fmt::format("{}: only field {} is used, as a scalar; polarisation is not transformed", name, field.index));
}

Input<io::MapFile> open_map_file(Job& job, Request const& request, std::string const& name) {
  io::SkySettings const& asked = request.settings;
  io::MapFile file(job.context(), io::Location::parse(name), asked, request.fields);
  note_other_fields(job, name, file.field());
  if (asked.ordering && file.stored().ordering && asked.ordering != file.stored().ordering) {
    job.note(name + ": --ordering contradicts the file's own ordering, and is taken in its place");
  }
  return {file, {file.grid(), band_on(file.grid(), asked, file.stored()), file.batch()}};
}

}  // namespace

Input<io::CoefficientFile> open_coefficients(Job& job, Request const& request) {
  io::SkySettings const& asked = request.settings;
  auto const with_ordering = [&](io::SkyLayout layout, std::optional<io::Ordering> stored) {
    if (layout.grid.kind() != Grid::Kind::healpix) stored.reset();
    layout.ordering = asked.ordering.value_or(stored.value_or(io::Ordering::ring));
    if (layout.ordering == io::Ordering::nested) sphere::require_nestable(layout.grid);
    return layout;
  };
  if (is_generated(request.input)) return {std::nullopt, with_ordering(generated_layout(request.input, asked), {})};

  io::CoefficientFile file(comm_of(job.context()), io::Location::parse(request.input), asked, request.fields);
  note_other_fields(job, request.input, file.field());
  Band const band = choose_band(asked, file.band().lmax(), file.band().mmax());
  Grid const grid = grid_for(file.stored().grid ? file.stored().grid : asked.grid, band.lmax());
  return {file, with_ordering({grid, band, file.batch()}, file.stored().ordering)};
}

Input<io::MapFile> open_maps(Job& job, Request const& request, std::string const& name,
                             std::optional<io::SkyLayout> const& like) {
  if (is_generated(name) && request.settings.ordering == io::Ordering::nested && !like) {
    sphere::require_nestable(generated_layout(name, request.settings).grid);
  }
  Input<io::MapFile> input = !is_generated(name) ? open_map_file(job, request, name)
                             : like ? Input<io::MapFile>{std::nullopt, {like->grid, like->band, generated_batch(name)}}
                                    : Input<io::MapFile>{std::nullopt, generated_layout(name, request.settings)};
  if (!like) return input;
  if (input.layout.grid != like->grid || input.layout.entries() != like->entries()) {
    throw InputError(fmt::format("{}: holds {} on {}, but {} holds {} on {}", name, input.layout.entries(),
                                 input.layout.grid.name(), request.input, like->entries(), like->grid.name()));
  }
  input.layout = *like;
  return input;
}

io::MapFile open_mask(Job& job, Request const& request, Grid const& grid) {
  io::SkySettings asked;
  asked.grid = io::GridChoice{grid.kind(), std::nullopt};
  asked.ordering = request.settings.ordering;
  io::Location const location = io::Location::parse(request.mask);
  io::MapFile mask(job.context(), location, asked);
  if (mask.grid() != grid || mask.batch().value_or(1) != 1) {
    throw InputError(fmt::format("{}: a mask is one map on {}, but this holds {} on {}", request.mask, grid.name(),
                                 mask.batch().value_or(1), mask.grid().name()));
  }
  // --ordering is about the map. A mask that states its own keeps it.
  if (!mask.stored().ordering || !asked.ordering) return mask;
  asked.ordering.reset();
  return {job.context(), location, asked};
}

void report_layout(Job& job, io::SkyLayout const& layout) {
  job.summary().set("grid", layout.grid.name()).set("lmax", layout.band.lmax()).set("mmax", layout.band.mmax());
  job.summary().set("spin", 0).set("batch", layout.entries());
  job.summary().set("pixels", layout.grid.pixels()).set("coefficients", layout.band.size());
}

std::string describe(io::SkyLayout const& layout) {
  return fmt::format("transforming {} to lmax {} on {}",
                     layout.batch ? fmt::format("a batch of {}", *layout.batch) : "one field", layout.band.lmax(),
                     layout.grid.name());
}

}  // namespace quadriga::app::sht
