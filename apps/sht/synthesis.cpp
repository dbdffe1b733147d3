#include "apps/sht/batch.hpp"
#include "apps/sht/request.hpp"
#include "quadriga/core/sphere/direct_sum.hpp"
#include "quadriga/core/sphere/fields.hpp"

namespace quadriga::app::sht {
namespace {

void require_room(Job& job, Input<io::CoefficientFile> const& input) {
  io::SkyLayout const& layout = input.layout;
  ShareBytes const bytes(job.context(), layout);
  auto const entries = static_cast<double>(layout.entries());
  double const copies = job.options().output.empty() ? 0 : layout.ordering == io::Ordering::nested ? 2 : 1;
  MemoryNeed need = sphere::Transform::memory_need(job.context(), layout.grid, layout.band);
  need.device += entries * (bytes.map + bytes.coefficients);
  need.host += std::max({input.file ? bytes.coefficients : 0, copies * entries * bytes.map,
                         job.options().verify ? bytes.map + bytes.coefficients : 0});
  require_memory(job.context(), need, describe(layout));
}

}  // namespace

void run_synthesis(Job& job, Request const& request) {
  Context const& context = job.context();
  auto const input = job.read([&] { return open_coefficients(job, request); });
  io::SkyLayout const& layout = input.layout;
  std::string const& output = job.options().output;
  bool const writes_fits = !output.empty() && io::names_fits(io::Location::parse(output));
  if (writes_fits) io::require_fits_map(io::Location::parse(output), layout);
  require_room(job, input);
  report_layout(job, layout);

  Batch<sphere::Complex> alm;
  job.read([&] {
    alm = {context, "quadriga::sht::alm", layout.entries(),
           sphere::BandShare(layout.band, context.rank(), context.ranks()).size()};
    for (Index entry = 0; entry < layout.entries(); ++entry) {
      if (input.file) {
        alm.set(entry, input.file->read(layout.band, entry));
      } else {
        sphere::randomize(context, layout.band, {job.options().seed, static_cast<std::uint64_t>(entry)}, alm[entry]);
      }
    }
  });
  auto transform = job.setup([&] { return sphere::Transform(context, layout.grid, layout.band); });
  auto const maps = job.setup(
      [&] { return Batch<double>(context, "quadriga::sht::maps", layout.entries(), transform.grid_share().size()); });

  Progress const progress = job.progress("maps");
  job.compute([&] {
    for (Index entry = 0; entry < layout.entries(); ++entry) {
      if (progress && entry > 0) progress(entry, layout.entries());
      transform.synthesis(alm[entry], maps[entry]);
    }
  });

  job.verify([&] {
    sphere::DirectSum const direct{context.comm(), layout.grid, layout.band, job.options().seed};
    double error = 0;
    for (Index entry = 0; entry < layout.entries(); ++entry) {
      auto const coefficients = fetch(context, alm[entry]);
      error = std::max(error, direct.synthesis_error(coefficients, fetch(context, maps[entry])));
    }
    job.summary().set("verification_error", error);
    return error <= direct.tolerance();
  });

  if (writes_fits) {
    job.writing([&] {
      io::write_fits_map(context, io::Location::parse(output), layout, fetch(context, maps[0]),
                         job.options().command_line);
    });
  } else {
    job.write([&](io::ResultFile& file) {
      maps.on_host([&](io::Entries<double> const& entries) { io::write_maps(context, file, layout, entries); });
    });
  }
}

}  // namespace quadriga::app::sht
