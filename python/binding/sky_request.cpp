#include "python/binding/sky_request.hpp"

#include "python/binding/sky_parts.hpp"
#include "quadriga/io/sphere/beam_file.hpp"
#include "quadriga/io/sphere/point_file.hpp"
#include "quadriga/io/sphere/spectrum_file.hpp"

namespace quadriga::python {
namespace {

using app::sht::Opened;
using app::sht::Request;

/// Of an array with two axes: the items `columns` of each row.
std::vector<std::vector<double>> rows_of(Call const& call, Array const& table, IndexRange columns) {
  std::vector<std::vector<double>> rows(table.shape.at(0));
  for (Index row = 0; row < std::ssize(rows); ++row)
    rows[row] = to_list<double>(call.exec, table,
                                {row * table.shape.at(1) + columns.first, row * table.shape.at(1) + columns.end});
  return rows;
}

std::vector<std::vector<double>> rows_of(Call const& call, Array const& table) {
  return rows_of(call, table, {0, table.shape.at(1)});
}

/// Also gives the request the size and the components of that sky.
sphere::SkyModel take_model(Call const& call, Request& request) {
  io::NamedSpectra spectra;
  std::vector<std::vector<double>> const rows = rows_of(call, call.array("spectra"));
  for (std::size_t i = 0; i < rows.size(); ++i) spectra[call.arguments.texts.at("spectra").at(i)] = rows[i];
  io::SkySettings& settings = request.settings;
  sphere::SkyModel model = blaming("spectra", [&] { return io::model_of(spectra, settings.spin); });
  Index const last = std::min(std::ssize(model.cl) - 1, sphere::Band::largest_degree);
  if (!settings.lmax)
    settings.lmax = settings.grid && settings.grid->grid ? std::min(last, settings.grid->grid->usual_lmax()) : last;
  blaming("spectra", [&] { std::ignore = model.roots(*settings.lmax); });
  settings.spin = model.components.spin();
  if (model.components.count() == 3) request.fields = {0, 1, 2};
  return model;
}

void take_points(Call const& call, Opened& opened) {
  Array const& table = call.array("points");
  opened.points = Partition::even(table.shape.at(1), call.context.ranks());
  if (opened.points.total() == 0) throw InputError("points: there must be at least 1 point");
  opened.data.points = call.context.comm().agree([&] {
    auto const columns = rows_of(call, table, call.own_range(table.shape[1]));
    return blaming("points", [&] { return io::points_of(call.arguments.texts.at("points"), columns); });
  });
}

std::function<std::vector<double>()> mask_reader(Call const& call, std::string const& name, sphere::Grid const& grid,
                                                 io::Ordering ordering) {
  Array const& mask = call.array(name);
  if (mask.size() != grid.pixels()) {
    throw InputError(name + ": a mask is one map on " + grid.name() + ", but this has " + std::to_string(mask.size()) +
                     " pixels");
  }
  return [&call, &mask, name, part = SkyPart(call.context, grid, ordering)] {
    auto const own = allocate<double>("quadriga::python::mask"_label, part.own_doubles());
    part.take(call.exec, mask, 0, own);
    std::vector<double> factors = to_host(call.exec, own);
    if (call.context.comm().any(std::ranges::any_of(factors, [](double factor) { return std::isinf(factor); })))
      throw InputError(name + ": a pixel is infinite; mark a pixel that has no data with NaN or UNSEEN");
    return factors;
  };
}

}  // namespace

std::unique_ptr<app::sht::RequestCommand> sky_command(std::string const& name) {
  for (std::unique_ptr<app::Command>& command : app::sht::program().commands) {
    if (command->help().name == name)
      return std::unique_ptr<app::sht::RequestCommand>(static_cast<app::sht::RequestCommand*>(command.release()));
  }
  throw InputError(name + " is not a command");
}

Opened open_sky(Call& call, Request request) {
  if (call.count("polarised") == 1) request.fields = {0, 1, 2};
  // Where an array will come, the request gets what changes nothing, so that the program's checks see that there is
  // one.
  if ((call.find("beam") != nullptr && request.fwhm) || (call.find("beam2") != nullptr && request.second_fwhm))
    throw InputError("give --fwhm or --beam, and not both");
  if (call.find("beam") != nullptr) request.fwhm = 0;
  if (call.find("beam2") != nullptr) request.second_fwhm = 0;
  if (call.find("bin") != nullptr) request.bin_width = 1;
  if (call.find("points") != nullptr) request.points = "gen:random:1";
  if (call.find("mask2") != nullptr && request.second_input.empty())
    throw InputError("--mask2 is for a second map, and there is none");
  std::optional<sphere::SkyModel> const model =
      call.find("spectra") != nullptr ? std::optional(take_model(call, request)) : std::nullopt;
  io::Ordering const ordering = request.settings.ordering.value_or(io::Ordering::ring);
  if (request.target_grid && request.target_grid->kind != sphere::Grid::Kind::healpix)
    request.settings.ordering.reset();

  Opened opened = app::sht::open_job(call.job, request);
  io::SkyLayout& layout = opened.layout;
  layout.ordering = ordering;
  app::sht::add_options(call.job, request, layout, opened.options);
  if (model) opened.options.model = *model;
  if (call.find("points") != nullptr) take_points(call, opened);
  if (call.find("mask") != nullptr) opened.data.mask = mask_reader(call, "mask", layout.grid, ordering);
  if (call.find("mask2") != nullptr) opened.data.second_mask = mask_reader(call, "mask2", layout.grid, ordering);
  auto const beam = [&](char const* name, sphere::Filters const& window) {
    return sphere::combined(io::beam_of(rows_of(call, call.array(name)), name, layout.components, layout.band.lmax()),
                            window);
  };
  if (call.find("beam") != nullptr) opened.options.beam = beam("beam", opened.options.beam);
  if (call.find("beam2") != nullptr) opened.options.second_beam = beam("beam2", opened.options.second_beam.value());
  if (Array const* const edges = call.find("bin"))
    opened.result.bins = opened.options.bins = sphere::Bins(to_list<Index>(call.exec, *edges));
  if (request.operation == sphere::Operation::wind) opened.options.refuses_holes = !request.fill;
  return opened;
}

}  // namespace quadriga::python
