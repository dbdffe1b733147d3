// Opens a request's files, and runs a sphere::Pipeline from them to the output.
#include "apps/sht/batch_output.hpp"
#include "apps/sht/report.hpp"
#include "quadriga/io/files/read_ahead.hpp"

namespace quadriga::app::sht {

void add_options(Job& job, Request const& request, io::SkyLayout const& layout, sphere::PipelineOptions& options) {
  options.components = layout.components;
  options.entries = layout.entries();
  options.iterations = request.iterations;
  options.converge = request.converge;
  options.remove_monopole = request.remove_monopole;
  options.fill = request.fill.value_or(options.fill);
  options.radius = request.radius;
  options.epsilon = request.epsilon;
  options.wind_parts = request.wind_parts;
  options.wind_energy = request.wind_energy;
  options.seed = job.options().seed;
  options.verify = job.options().verify;
  options.chunk = request.chunk;
  options.may_pause = job.options().checkpoints.expected;
  options.timers = {[&job](auto const& work) { job.read(work); }, [&job](auto const& work) { job.compute(work); },
                    job.options().repeat.has_value()};
}

namespace {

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
  Opened opened = job.read([&] { return open_job(job, request); });
  io::SkyLayout const& layout = opened.result;
  add_options(job, request, opened.layout, opened.options);
  bool loads = false;
  for (sphere::PipelineData::Input& input : opened.data.inputs) {
    if (!input) continue;
    loads = true;
    input = [&job, read = input](Index entry, std::span<double> values) { job.read([&] { read(entry, values); }); };
  }
  Product const product = product_of(job, opened);
  BatchOutput output(job, request, layout, product, loads);
  require_storable_size(opened.layout);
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
    if (reorders || layout.netcdf) opened.data.output_copies = 1;
  }
  auto pipeline = job.setup([&] {
    io::ReadAhead const ahead(comm_of(job.context()), io::Location::parse(request.input).file);
    return sphere::Pipeline(job.context(), opened.layout.grid, opened.layout.band, std::move(opened.data),
                            opened.options);
  });
  if (pipeline.short_of_memory()) {
    job.note("the batch does not fit in memory at once, and goes through in chunks of " +
             std::to_string(pipeline.chunk()));
  }
  report_layout(job, opened);

  Index const done = output.resume();
  std::string const& plot = job.options().plot;
  if (!plot.empty() && (done == 0 || !comm_of(job.context()).any(std::filesystem::exists(plot)))) entry_to_draw = done;
  sphere::PipelineResult const& result = pipeline.run(output.control());
  bool const finished = result.done == layout.entries();
  if (finished) output.commit(pipeline);
  if (drawn) drawn();
  finished ? report_result(job, request, opened, result, pipeline.chunk())
           : job.report_progress(result.done, layout.entries());
}

}  // namespace quadriga::app::sht
