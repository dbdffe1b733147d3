#include "apps/sht/from_maps.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "quadriga/io/sphere/ring_weights.hpp"

namespace quadriga::app::sht {

FromMaps::FromMaps(Job& job, Request const& request, MapSources maps, Way way)
    : job_(job), request_(request), maps_(std::move(maps)), way_(way), sizes_(job.context(), maps_.layout) {
  constexpr Index most_steps_to_converge = 1000;
  if (way == Way::analysis) sphere::Analysis::require_analysable(layout().grid, layout().band);
  options_.converge = request.converge;
  options_.iterations = request.converge ? most_steps_to_converge : request.iterations;
  job.read([&] {
    if (!request.ring_weights.empty()) {
      options_.ring_weights =
          job.context().comm().agree([&] { return io::read_ring_weights(request.ring_weights, layout().grid); });
    }
    if (!request.mask.empty()) mask_file_ = open_mask(job, request, maps_);
  });
}

bool FromMaps::loads() const {
  return std::any_of(maps_.readers.begin(), maps_.readers.end(), [](auto const& read) { return bool(read); });
}

Task::Shape FromMaps::shape_with(Index kept_size, Index output_size) const {
  return {layout(), sources() * sizes_.map, kept_size, output_size, loads()};
}

bool FromMaps::checks_a_step() const {
  return job_.options().verify && way_ == Way::analysis && layout().grid.nside() > 0 && options_.iterations > 0;
}

sphere::TransformOptions FromMaps::transform_options(Index group) const {
  return {.components = layout().components, .batch = group * sources()};
}

MemoryNeed FromMaps::memory_need(Index group) const {
  Context const& context = job_.context();
  sphere::TransformOptions const options = transform_options(group);
  MemoryNeed need = sphere::Transform::memory_need(context, layout().grid, layout().band, options);
  if (way_ == Way::analysis) {
    need.device += (checks_a_step() ? 2 : 1) *
                   sphere::Analysis::memory_need(context, layout().grid, layout().band, options_, options).device;
  }
  Index const mask = mask_file_ ? sizes_.map / layout().components.count() : 0;
  Index const doubles =
      mask + (alters_maps() ? options.batch * sizes_.map : 0) + (checks_a_step() ? sizes_.map + sizes_.alm : 0);
  return {need.device + static_cast<double>(doubles) * sizeof(double),
          need.host + static_cast<double>(mask) * sizeof(double)};
}

void FromMaps::plan(Index group) {
  Context const& context = job_.context();
  sphere::CleaningOptions cleaning{{}, request_.remove_monopole, layout().components, request_.fill.value_or(0)};
  if (mask_file_) {
    std::vector<double> const mask = mask_file_->read();
    cleaning.mask = context.comm().agree([&] { return to_device(context.exec(), "quadriga::sht::mask", mask); });
  }
  context.comm().agree([&] { cleaning_.emplace(context, layout().grid, cleaning); });
  transform_.emplace(context, layout().grid, layout().band, transform_options(group));
  if (way_ == Way::analysis) analysis_.emplace(*transform_, options_);
  if (checks_a_step()) {
    sphere::AnalysisOptions earlier = options_;
    if (!earlier.converge) --earlier.iterations;
    step_before_.emplace(*transform_, earlier);
  }
  copies_ = context.comm().agree([&] {
    return zeros<double>(context.exec(), "quadriga::sht::clean_maps",
                         alters_maps() ? group * sources() * sizes_.map : 0);
  });
}

void FromMaps::load(Index entry, std::span<double> input) {
  for (Index source = 0; source < sources(); ++source) {
    if (maps_.readers[source]) maps_.readers[source](entry, input.subspan(source * sizes_.map, sizes_.map));
  }
}

void FromMaps::prepare(Chunk const& chunk) {
  for (Index i = 0; i < chunk.count * sources(); ++i) {
    if (maps_.readers[i % sources()]) continue;
    auto const entry = static_cast<std::uint64_t>(i % sources() * layout().entries() + chunk.first + i / sources());
    sphere::randomize(job_.context(), layout().grid, {job_.options().seed, entry},
                      slice(chunk.inputs, i * sizes_.map, sizes_.map), layout().components);
  }
  if (!alters_maps()) clean_maps(chunk.inputs, chunk.inputs, chunk.count * sources(), true);
}

void FromMaps::clean_maps(Vector<double> const& maps, Vector<double> const& clean, Index count, bool counted) {
  for (Index i = 0; i < count; ++i) {
    auto const found =
        cleaning_->run(slice(maps, i * sizes_.map, sizes_.map), slice(clean, i * sizes_.map, sizes_.map));
    if (!counted) continue;
    tally.unseen_pixels += static_cast<double>(found.unseen_pixels);
    if (std::isnan(tally.monopole)) tally.monopole = found.monopole;
  }
}

Vector<double> FromMaps::ready(Chunk const& group, bool counted) {
  if (!alters_maps()) return group.inputs;
  Vector<double> clean = slice(copies_, 0, length(group.inputs));
  clean_maps(group.inputs, clean, group.count * sources(), counted);
  return clean;
}

void FromMaps::compute(Chunk const& group, Progress const& progress) {
  if (!analysis_) return transform_->adjoint(ready(group), alm(group), group.count * sources());
  sphere::AnalysisResult const result = analysis_->run(ready(group), alm(group), group.count * sources(), progress);
  tally.iterations = std::max(tally.iterations, static_cast<double>(result.iterations));
  if (!result.converged) tally.unconverged = 1;
}

void FromMaps::inspect(Chunk const& group) {
  Vector<double> const maps = ready(group, true);
  double const own = analysis_ ? analysis_->residual(maps, alm(group), group.count * sources()) : 0;
  if (std::isnan(own) || own > tally.residual) tally.residual = own;
}

double FromMaps::error(Chunk const& entry) {
  Vector<double> const maps = ready(entry);
  double worst = 0;
  for (Index i = 0; i < sources(); ++i) {
    worst = std::max(worst, map_error(slice(maps, i * sizes_.map, sizes_.map),
                                      slice(alm(entry), i * sizes_.alm / 2, sizes_.alm / 2)));
  }
  return worst;
}

void FromMaps::finish(Chunk const& chunk) {
  for (Index i = 0; i < chunk.count && keeps_holes_ && alters_maps(); ++i) {
    Chunk const entry = chunk.part(i, 1);
    cleaning_->restore_holes(entry.inputs, entry.outputs);
  }
}

// Of an analysis that iterates, direct sums check the last step.
double FromMaps::map_error(Vector<double> const& device_map, Vector<sphere::Complex> const& device_alm) {
  Context const& context = job_.context();
  sphere::DirectSum const direct = direct_sum(job_, layout());
  auto const map = fetch(context, device_map);
  auto const found = fetch(context, device_alm);
  if (!analysis_) return direct.adjoint_error(map, {}, found);
  if (!step_before_) return direct.adjoint_error(map, analysis_->weights(), found);

  auto const room =
      context.comm().agree([&] { return allocate<double>("quadriga::sht::step_before", sizes_.alm + sizes_.map); });
  auto const device_earlier = as_complex(slice(room, 0, sizes_.alm));
  Vector<double> const device_fit = slice(room, sizes_.alm, sizes_.map);
  step_before_->run(device_map, device_earlier);
  transform_->synthesis(device_earlier, device_fit);
  auto const earlier = fetch(context, device_earlier);
  auto const fit = fetch(context, device_fit);
  double const of_fit = direct.synthesis_error(earlier, fit);
  return std::max(of_fit, direct.step_error(map, fit, analysis_->weights(), earlier, found));
}

// A converged analysis is checked as a fixed point, which it is only to its own tolerance.
double FromMaps::tolerance() const {
  return direct_sum(job_, layout()).tolerance() + (options_.converge ? 10 * options_.tolerance : 0);
}

void FromMaps::report() {
  auto const iterations = static_cast<Index>(tally.iterations), unseen_pixels = static_cast<Index>(tally.unseen_pixels);
  if (analysis_) job_.summary().set("iterations", iterations).set("residual", tally.residual);
  job_.summary().set("unseen_pixels", unseen_pixels);
  if (unseen_pixels > 0) {
    job_.note(std::to_string(unseen_pixels) + " pixels are UNSEEN, NaN or masked, and are taken as " +
              (request_.fill ? "the value of --fill" : "zero") +
              (keeps_holes_ ? "; they stay holes in the result" : ""));
  }
  if (request_.remove_monopole) job_.summary().set("monopole", tally.monopole);

  Index const nside = layout().grid.nside(), lmax = layout().band.lmax();
  if (analysis_ && nside > 0 && 10 * lmax > 26 * nside) {
    std::ostringstream warning;
    warning << "warning: lmax " << lmax << " is above 2.6 nside, where nside " << nside
            << " no longer determines the coefficients well; the residual is " << tally.residual;
    job_.note(warning.str());
  }
  if (!std::isfinite(tally.residual)) {
    job_.miss("diverged", "the analysis overflowed; lower --lmax or --iterations, or scale the map down");
  } else if (tally.unconverged != 0) {
    job_.miss("iteration_limit", "no convergence in " + std::to_string(iterations) + " steps; lower --lmax");
  }
}

}  // namespace quadriga::app::sht
