#include "apps/sht/inputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/sphere/grids/nested.hpp"
#include "quadriga/io/files/generator.hpp"
#include "quadriga/io/sphere/beam_file.hpp"
#include "quadriga/io/sphere/spectrum_file.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::app::sht {
namespace {

using sphere::Band;
using sphere::Grid;

std::optional<Index> generated_batch(std::string const& name) {
  std::optional<Index> const batch = io::Generator::parse(name, {"random", "random:BATCH"}).size;
  if (batch && *batch < 1) throw InputError(io::quote(name) + ": a batch has at least 1 entry");
  return batch;
}

/// An mmax that is not given follows lmax, unless the input or the grid holds fewer orders.
Band choose_band(io::SkySettings const& asked, Index default_lmax, std::optional<Index> mmax_limit) {
  Index const lmax = asked.lmax.value_or(default_lmax);
  return {lmax, asked.mmax.value_or(std::min(lmax, mmax_limit.value_or(lmax)))};
}

Band band_on(Grid const& grid, io::SkySettings const& asked, io::SkySettings const& stored) {
  std::optional<Index> mmax_limit;
  if (grid.kind() != Grid::Kind::healpix) mmax_limit = (grid.nphi() - 1) / 2;
  if (stored.mmax && (!asked.lmax || stored.mmax != stored.lmax)) mmax_limit = stored.mmax;
  return choose_band(asked, stored.lmax.value_or(grid.usual_lmax()), mmax_limit);
}

/// Without a size, a regular grid is the usual one for the band.
Grid grid_for(std::optional<io::GridChoice> const& choice, Index lmax) {
  if (choice && choice->grid) return *choice->grid;
  if (choice && choice->kind == Grid::Kind::healpix) throw InputError("give the grid's size, as in --grid healpix:512");
  return Grid::minimal(choice ? choice->kind : Grid::Kind::gauss, lmax);
}

/// Adds how the result is written, and refuses what no command can do.
io::SkyLayout completed(io::SkyLayout layout, Request const& request, std::optional<io::Ordering> stored) {
  if (layout.grid.kind() != Grid::Kind::healpix) stored.reset();
  layout.ordering = request.settings.ordering.value_or(stored.value_or(io::Ordering::ring));
  layout.single = request.single;
  if (request.settings.scalars && request.settings.spin.value_or(0) > 0) {
    throw InputError("give --scalars or a --spin above 0, and not both");
  }
  if (layout.ordering == io::Ordering::nested) sphere::require_nestable(layout.grid);
  if (!layout.components.has_scalar() && layout.components.spin() > layout.band.lmax()) {
    throw InputError(fmt::format("a field of spin {0} starts at l = {0}, but lmax is {1}", layout.components.spin(),
                                 layout.band.lmax()));
  }
  return layout;
}

io::SkyLayout generated_layout(std::string const& name, Request const& request) {
  io::SkySettings const& asked = request.settings;
  auto const batch = generated_batch(name);
  if (asked.scalars && !request.fields.empty()) throw InputError(name + " has no fields for --scalars to choose");
  if (!asked.lmax && !(asked.grid && asked.grid->grid)) {
    throw InputError(name + " needs a size: give --lmax, or a grid such as --grid healpix:512");
  }
  Grid const grid = grid_for(asked.grid, asked.lmax.value_or(0));
  Index const available = !request.fields.empty() ? 3 : asked.spin.value_or(0) == 0 ? 1 : 2;
  return completed({grid,
                    band_on(grid, asked, {}),
                    batch,
                    {},
                    io::FieldChoice::from(request.fields, available, name, asked.spin).components},
                   request, {});
}

void note_other_fields(Job& job, std::string const& name, io::FieldChoice const& field) {
  if (!field.leaves_others) return;
  job.note(fmt::format("{}: only {} {} used; --fields chooses others", name,
                       field.indices.size() == 1 ? fmt::format("field {}", field.indices.front())
                                                 : fmt::format("fields {}", fmt::join(field.indices, ",")),
                       field.indices.size() == 1 ? "is" : "are"));
}

/// A synthesis gives the field's exact values at any pixels, but an analysis of too few cannot tell its modes apart.
void note_aliasing(Job& job, io::SkyLayout const& layout) {
  Grid const& grid = layout.grid;
  bool const is_healpix = grid.kind() == Grid::Kind::healpix;
  Index const most_degree = is_healpix ? 3 * grid.nside() - 1 : grid.usual_lmax();
  Index const most_order = is_healpix ? most_degree : (grid.nphi() - 1) / 2;
  if (layout.band.lmax() <= most_degree && layout.band.mmax() <= most_order) return;
  job.note(fmt::format(
      "warning: {} is too coarse for lmax {} and mmax {}, so the finer modes alias into the coarser; give a finer "
      "--grid, or --lmax {} to cut them first",
      grid.name(), layout.band.lmax(), layout.band.mmax(), std::min(grid.usual_lmax(), most_order)));
}

void require_same_frame(std::string const& name, io::MapLabels const& labels, std::string const& other_name,
                        io::MapLabels const& other) {
  if (!labels.frame_differs_from(other)) return;
  throw InputError(fmt::format("{}: its COORDSYS is {}, but that of {} is {}; rotate one into the other's frame first",
                               name, io::quote(labels.frame), other_name, io::quote(other.frame)));
}

/// Throws InputError unless the pixels of a map lie where those of the first input do, on the same grid.
void require_same_places(std::string const& name, io::MapAxes const& axes, io::MapLabels const& labels,
                         Request const& request, io::SkyLayout const& first) {
  require_same_frame(name, labels, request.input, first.labels);
  if (axes.meridians.coincide_with(first.axes.meridians, first.grid.nphi())) return;
  throw InputError(fmt::format("{}: has a column at longitude {:g}, but {} has one at {:g}", name,
                               axes.meridians.offset, request.input, first.axes.meridians.offset));
}

Input<io::MapFile> open_map_file(Job& job, Request const& request, std::string const& name, Reordering reordering,
                                 io::MapAxes const& like) {
  io::SkySettings asked = request.settings, assumed;
  if (reordering == Reordering::on_writing) std::swap(asked.ordering, assumed.ordering);
  io::MapFile file(job.context(), io::Location::parse(name), asked, request.fields, assumed, like);
  note_other_fields(job, name, file.field());
  pass_on(job, file.notes());
  if (asked.ordering && file.stored().ordering && asked.ordering != file.stored().ordering) {
    job.note(name + ": --ordering contradicts the file's own ordering, and is taken in its place");
  }
  io::SkyLayout layout{
      file.grid(), band_on(file.grid(), asked, file.stored()), file.batch(), {}, file.field().components};
  layout.axes = file.axes();
  layout.labels = file.labels();
  return {file, completed(layout, request, file.stored().ordering)};
}

std::string contents(io::SkyLayout const& layout) {
  sphere::Components const& components = layout.components;
  return fmt::format("{} on {}, {}", layout.entries(), layout.grid.name(),
                     components.count() == 3 ? "of I, Q and U" : fmt::format("of spin {}", components.spin()));
}

}  // namespace

void pass_on(Job& job, io::Notes const& notes) {
  for (std::string const& note : notes) job.note(note);
}

Input<io::CoefficientFile> open_coefficients(Job& job, Request const& request) {
  if (io::Generator::is_named_by(request.input)) {
    io::SkyLayout const layout = generated_layout(request.input, request);
    if (request.operation == sphere::Operation::synthesis) note_aliasing(job, layout);
    return {std::nullopt, layout};
  }
  io::SkySettings const& asked = request.settings;
  io::CoefficientFile file(comm_of(job.context()), io::Location::parse(request.input), asked, request.fields);
  note_other_fields(job, request.input, file.field());
  Band const band = choose_band(asked, file.band().lmax(), file.band().mmax());
  Grid const grid = grid_for(file.stored().grid ? file.stored().grid : asked.grid, band.lmax());
  io::SkyLayout layout{grid, band, file.batch(), {}, file.field().components};
  layout.labels = file.labels();
  layout.axes.batch = file.batch_axes();
  if (request.operation == sphere::Operation::synthesis) note_aliasing(job, layout);
  job.summary().set("fields", file.field().indices);
  return {file, completed(layout, request, file.stored().ordering)};
}

MapSources open_maps(Job& job, Request const& request, Reordering reordering) {
  std::optional<MapSources> maps;
  for (std::string const& name : {request.input, request.second_input}) {
    if (maps && name.empty()) break;
    Input<io::MapFile> input =
        !io::Generator::is_named_by(name)
            ? open_map_file(job, request, name, reordering, maps ? maps->layout.axes : io::MapAxes())
            : Input<io::MapFile>{{}, maps ? maps->layout : generated_layout(name, request)};
    if (!input.file) input.layout.batch = generated_batch(name);
    if (!maps && input.file) job.summary().set("fields", input.file->field().indices);
    if (!maps) maps = MapSources{input.layout, {}};
    if (contents(input.layout) != contents(maps->layout)) {
      throw InputError(fmt::format("{}: holds {}, but {} holds {}", name, contents(input.layout), request.input,
                                   contents(maps->layout)));
    }
    require_same_places(name, input.layout.axes, input.layout.labels, request, maps->layout);
    maps->last_labels = input.layout.labels;
    auto& reader = maps->readers.emplace_back();
    if (input.file) reader = [file = *input.file](Index entry, std::span<double> shares) { file.read(entry, shares); };
  }
  return *maps;
}

MapSources open_winds(Job& job, Request const& request) {
  Request vectors = request;
  vectors.settings.spin = request.reverses ? 0 : 1;
  if (io::Generator::is_named_by(request.input) || io::Generator::is_named_by(request.second_input)) {
    if (request.input != request.second_input)
      throw InputError("a random wind needs the same gen:random for both U and V");
    io::SkyLayout layout = generated_layout(request.input, vectors);
    if (layout.grid.kind() == Grid::Kind::healpix)
      throw InputError("winds are on a latitude-longitude grid, not HEALPix");
    if (layout.batch) layout.axes.leading = {*layout.batch};
    MapSources random{layout, {}};
    random.readers.resize(request.reverses ? 2 : 1);
    return random;
  }
  using Direction = io::WindFile::Direction;
  io::WindFile const u(job.context(), io::Location::parse(request.input),
                       request.reverses ? Direction::vorticity : Direction::eastward, request.settings);
  io::WindFile const v(job.context(), io::Location::parse(request.second_input),
                       request.reverses ? Direction::divergence : Direction::northward, request.settings, &u);
  io::require_alike(u, v);
  Grid const& grid = u.maps().grid();
  if (u.grid_is_assumed()) {
    job.note(fmt::format("with no latitude coordinate, the grid is taken as {}, north first; --grid names another",
                         grid.name()));
  }
  pass_on(job, u.maps().notes());
  pass_on(job, v.maps().notes());
  io::SkyLayout layout{grid,
                       band_on(grid, request.settings, {}),
                       u.maps().batch(),
                       {},
                       sphere::Components::of_spin(request.reverses ? 0 : 1)};
  layout.axes = u.maps().axes();
  layout.labels.units = u.maps().labels().units;
  layout.labels.coordinates = u.maps().labels().coordinates;
  bool const fills = request.fill.has_value();
  auto const reader_of = [fills](io::WindFile const& file) {
    return [file, fills](Index entry, std::span<double> share) { file.read(entry, share, fills); };
  };
  if (request.reverses) return {completed(layout, vectors, {}), {reader_of(u), reader_of(v)}};
  auto const read = [u, v, fills](Index entry, std::span<double> shares) {
    u.read(entry, shares.first(shares.size() / 2), fills);
    v.read(entry, shares.last(shares.size() / 2), fills);
  };
  return {completed(layout, vectors, {}), {read}};
}

ModelInput open_model(Job& job, Request const& request) {
  if (io::Generator::is_named_by(request.input)) {
    io::SkyLayout layout = generated_layout(request.input, request);
    if (request.count) layout.batch = request.count;
    note_aliasing(job, layout);
    sphere::Matrix3 const white{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    return {layout, {layout.components, std::vector(layout.band.lmax() + 1, white)}, open_beam(job, request, layout)};
  }
  if (!request.fields.empty()) throw InputError("--fields does not choose among spectra; --spin 0 keeps TT alone");
  io::SkySettings const& asked = request.settings;
  io::SpectrumFile const file = comm_of(job.context()).agree([&] {
    return io::read_spectra(io::Location::parse(request.input), asked, request.text_holds_cl);
  });
  pass_on(job, file.notes);
  auto const& choice = file.stored.grid ? file.stored.grid : asked.grid;
  Index const last = std::ssize(file.model.cl) - 1;
  Index const most = !file.stored.lmax && choice && choice->grid ? choice->grid->usual_lmax() : last;
  Band const band = choose_band(asked, std::min({last, most, Band::largest_degree}),
                                file.stored.mmax != file.stored.lmax ? file.stored.mmax : std::nullopt);
  if (band.lmax() > last) job.note(fmt::format("{}: ends at l = {}, so higher degrees are zero", request.input, last));
  blaming(request.input, [&] { (void)file.model.roots(band.lmax()); });
  io::SkyLayout const layout =
      completed({grid_for(choice, band.lmax()), band, request.count, {}, file.model.components}, request, {});
  note_aliasing(job, layout);
  return {layout, file.model, open_beam(job, request, layout)};
}

io::PointList open_points(Job& job, Request const& request) {
  Communicator const& comm = comm_of(job.context());
  if (request.points.empty()) throw InputError("give the points, as in --points FILE");
  if (!io::Generator::is_named_by(request.points)) {
    io::PointList list = io::read_points(comm, io::Location::parse(request.points));
    pass_on(job, list.notes);
    return list;
  }
  Index const count = io::Generator::parse(request.points, {"random:COUNT"}).size.value_or(0);
  if (count < 1) throw InputError(io::quote(request.points) + ": there must be at least 1 point");
  Partition const parts = Partition::even(count, comm.size());
  Index const own = parts.count(comm.rank());
  require_memory(job.context(), {.host = static_cast<double>(own) * sizeof(sphere::Point)}, request.points);
  return {comm.agree([&] { return sphere::random_points(job.options().seed, parts.first(comm.rank()), own); }), parts};
}

Input<io::ValueFile> open_values(Job& job, Request const& request, Partition const& points) {
  if (io::Generator::is_named_by(request.input)) return {std::nullopt, generated_layout(request.input, request)};
  io::SkySettings const& asked = request.settings;
  io::ValueFile const file =
      io::open_values(comm_of(job.context()), io::Location::parse(request.input), points, asked, request.fields);
  note_other_fields(job, request.input, file.field);
  pass_on(job, file.notes);
  if (!asked.lmax && !file.stored.lmax)
    throw InputError("give the highest degree of the coefficients, as in --lmax 512");
  Band const band = choose_band(asked, file.stored.lmax.value_or(0), asked.lmax ? std::nullopt : file.stored.mmax);
  io::SkyLayout layout{grid_for({}, band.lmax()), band, file.batch, {}, file.field.components};
  layout.axes.batch = file.batch_axes;
  layout.labels = file.labels;
  return {file, completed(layout, request, {})};
}

io::SkyLayout resampled_layout(Job& job, Request const& request, io::SkyLayout layout) {
  Band const own = layout.band;
  Grid const grid = grid_for(request.target_grid, request.target_lmax.value_or(own.lmax()));
  if (request.target_lmax > own.lmax()) job.note(fmt::format("{}: has no degree above {}", request.input, own.lmax()));
  Index const lmax = std::min(own.lmax(), request.target_lmax.value_or(grid.usual_lmax()));
  layout.band = {lmax, std::min({lmax, own.mmax(), grid.nside() > 0 ? lmax : (grid.nphi() - 1) / 2})};
  layout.grid = grid;
  io::MapAxes& axes = layout.axes;
  axes.south_first = axes.longitude_first = axes.has_coordinates = false;
  axes.meridians = {};
  axes.latitudes.clear();
  note_aliasing(job, layout);
  bool const can_nest = std::has_single_bit(static_cast<std::size_t>(grid.nside()));
  return completed(layout, request, can_nest ? layout.ordering : io::Ordering::ring);
}

io::MapFile open_mask(Job& job, Request const& request, std::string const& name, MapSources const& maps) {
  Grid const& grid = maps.layout.grid;
  io::SkySettings asked, assumed;
  asked.spin = 0;
  assumed.ordering = request.settings.ordering;
  // Only --grid overrules the kind of grid that a mask states, as it does the map's.
  (request.settings.grid ? asked : assumed).grid =
      io::GridChoice{grid.kind(), grid.kind() == Grid::Kind::reduced ? std::optional(grid) : std::nullopt};
  io::Location const location = io::Location::parse(name);
  bool const has_columns = !comm_of(job.context()).agree([&] { return io::has_variables(location); });
  io::MapFile mask(job.context(), location, asked, std::vector<Index>(has_columns ? 1 : 0), assumed, maps.layout.axes);
  if (mask.grid() != grid || mask.batch().value_or(1) != 1) {
    throw InputError(fmt::format("{}: a mask is one map on {}, but this holds {} on {}", name, grid.name(),
                                 mask.batch().value_or(1), mask.grid().name()));
  }
  require_same_places(name, mask.axes(), mask.labels(), request, maps.layout);
  require_same_frame(name, mask.labels(), request.second_input, maps.last_labels);
  pass_on(job, mask.notes());
  return mask;
}

sphere::Filters open_beam(Job& job, Request const& request, io::SkyLayout const& layout) {
  if (request.fwhm && !request.beam.empty()) throw InputError("give --fwhm or --beam, and not both");
  Index const lmax = layout.band.lmax();
  auto const read = [&](std::string const& name) {
    if (name.empty()) return sphere::Filters();
    io::Notes notes;
    sphere::Filters beam = comm_of(job.context()).agree([&] {
      return io::read_beam(io::Location::parse(name), layout.components, lmax, &notes);
    });
    pass_on(job, notes);
    return beam;
  };
  if (!request.pixel_window_file.empty()) {
    comm_of(job.context()).agree([&] {
      io::require_window_of(io::Location::parse(request.pixel_window_file), layout.grid);
    });
  }
  bool const computes_window = request.pixel_window && request.pixel_window_file.empty();
  return sphere::combined(
      request.fwhm ? sphere::gaussian_beam(layout.components, lmax, *request.fwhm) : read(request.beam),
      computes_window ? sphere::pixel_window(layout.grid, layout.components, lmax) : read(request.pixel_window_file));
}

}  // namespace quadriga::app::sht
