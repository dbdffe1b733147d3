// Opens a request's files, and runs a sphere::Pipeline from them to the output.
#include <numbers>

#include "apps/sht/batch_output.hpp"
#include "apps/sht/inputs.hpp"
#include "apps/sht/report.hpp"
#include "quadriga/io/files/read_ahead.hpp"
#include "quadriga/io/sphere/ring_weights.hpp"

namespace quadriga::app::sht {
namespace {

using sphere::Operation;

/// What the files add to a request.
struct Opened {
  io::SkyLayout layout;
  sphere::PipelineData data = {};
  sphere::PipelineOptions options = {};
};

Opened open_for_maps(Job& job, Request const& request) {
  bool const smooths = request.operation == Operation::smooth;
  if (smooths && !request.fwhm && request.beam.empty()) {
    throw InputError("give the beam, as in --fwhm 10deg or --beam FILE");
  }
  MapSources const maps = request.operation == Operation::wind
                              ? open_winds(job, request)
                              : open_maps(job, request, smooths ? Reordering::on_writing : Reordering::on_reading);
  Opened opened{maps.layout, {maps.readers}};
  if (smooths) opened.options.beam = open_beam(job, request, maps.layout);
  if (!request.ring_weights.empty()) {
    opened.options.ring_weights =
        comm_of(job.context()).agree([&] { return io::read_ring_weights(request.ring_weights, maps.layout.grid); });
  }
  if (!request.mask.empty()) opened.data.mask = [file = open_mask(job, request, maps)] { return file.read(); };
  opened.options.first_longitude = maps.layout.axes.meridians.offset * std::numbers::pi / 180;
  return opened;
}

Opened open_files(Job& job, Request const& request) {
  if (request.operation == Operation::simulate) {
    ModelInput const input = open_model(job, request);
    return {input.layout, {}, {.beam = input.beam, .model = input.model}};
  }
  if (request.operation != Operation::synthesis) return open_for_maps(job, request);
  auto const input = open_coefficients(job, request);
  if (!input.file) return {input.layout};
  auto const read = [input](Index entry, std::span<double> alm) {
    input.file->read(input.layout.band, entry, {reinterpret_cast<std::complex<double>*>(alm.data()), alm.size() / 2});
  };
  return {input.layout, {{read}}};
}

void add_options(Job& job, Request const& request, io::SkyLayout const& layout, sphere::PipelineOptions& options) {
  options.operation = request.operation;
  options.components = layout.components;
  options.entries = layout.entries();
  options.iterations = request.iterations;
  options.converge = request.converge;
  options.remove_monopole = request.remove_monopole;
  options.fill = request.fill.value_or(options.fill);
  options.radius = request.radius;
  options.seed = job.options().seed;
  options.verify = job.options().verify;
  options.chunk = request.chunk;
  options.may_pause = job.options().checkpoints.expected;
  options.timers = {[&job](auto const& work) { job.read(work); }, [&job](auto const& work) { job.compute(work); },
                    job.options().repeat.has_value()};
}

/// Throws InputError for a batch whose elements could not be counted.
void require_storable_size(io::SkyLayout const& layout) {
  constexpr Index most_elements = Index{1} << 56;
  Index const most = std::min(most_entries, most_elements / std::max(layout.grid.pixels(), layout.band.size()));
  if (layout.entries() <= most) return;
  throw InputError("a batch of " + std::to_string(layout.entries()) + " is past the limit, which is " +
                   std::to_string(most) + " at this size");
}

}  // namespace

void run_request(Job& job, Request const& request) {
  Opened opened = job.read([&] { return open_files(job, request); });
  io::SkyLayout const& layout = opened.layout;
  add_options(job, request, layout, opened.options);
  bool loads = false;
  for (sphere::PipelineData::Input& input : opened.data.inputs) {
    if (!input) continue;
    loads = true;
    input = [&job, read = input](Index entry, std::span<double> values) { job.read([&] { read(entry, values); }); };
  }
  Product const product = product_of(job, layout, opened.options, opened.data.inputs.size() > 1);
  BatchOutput output(job, request, layout, product, loads);
  require_storable_size(layout);

  std::optional<Index> entry_to_draw;
  Drawn drawn;
  if (output.stores() || !job.options().plot.empty()) {
    opened.data.output = [&](Index entry, std::span<double const> values) {
      if (output.stores()) output.store(entry, values);
      if (entry != entry_to_draw) return;
      std::string const title = std::filesystem::path(request.input).filename().string() +
                                (layout.entries() > 1 ? ", entry " + std::to_string(entry) : "");
      drawn = job.writing([&] { return product.draw(title, values); });
    };
    bool const reorders = layout.ordering == io::Ordering::nested || !layout.axes.meridians.pixels.empty();
    if (reorders) opened.data.output_copies = 1;
  }
  auto pipeline = job.setup([&] {
    io::ReadAhead const ahead(comm_of(job.context()), io::Location::parse(request.input).file);
    return sphere::Pipeline(job.context(), layout.grid, layout.band, std::move(opened.data), std::move(opened.options));
  });
  if (pipeline.short_of_memory()) {
    job.note("the batch does not fit in memory at once, and goes through in chunks of " +
             std::to_string(pipeline.chunk()));
  }
  report_layout(job, layout);

  Index const done = output.resume();
  std::string const& plot = job.options().plot;
  if (!plot.empty() && (done == 0 || !comm_of(job.context()).any(std::filesystem::exists(plot)))) entry_to_draw = done;
  sphere::PipelineResult const& result = pipeline.run(output.control());
  bool const finished = result.done == layout.entries();
  if (finished) output.commit([&](CheckpointWriter& writer) { pipeline.save(writer); });
  if (drawn) drawn();
  finished ? report_result(job, request, layout, result, pipeline.chunk())
           : job.report_progress(result.done, layout.entries());
}

}  // namespace quadriga::app::sht
