#include "quadriga/core/sphere/pipelines/from_maps.hpp"

#include <string>

#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/sphere/grids/unseen.hpp"

namespace quadriga::sphere::detail {
namespace {

/// Sets a mask's holes to zero, and returns how many zeros it then has.
Index close_holes(Exec const& exec, Vector<double> const& mask) {
  return device::sum_over(
      exec, "quadriga::sphere::close_holes"_label, length(mask), QUADRIGA_LAMBDA(Index i) {
        if (is_unseen(mask(i))) mask(i) = 0;
        return mask(i) == 0 ? 1 : 0;
      });
}

}  // namespace

FromMaps::FromMaps(Assignment const& assignment, PipelineResult& result) : Task(assignment, result) {
  if (analyses()) Analysis::require_analysable(grid_, band_);
  steps_ = analysis_steps(options_);
}

bool FromMaps::checks_a_step() const {
  return options_.verify && analyses() && grid_.nside() > 0 && steps_.iterations > 0;
}

TransformOptions FromMaps::transform_options(Index group) const {
  return {.components = options_.components, .batch = group * sources()};
}

MemoryNeed FromMaps::memory_need(Index group) const {
  TransformOptions const options = transform_options(group);
  MemoryNeed need = Transform::memory_need(context_, grid_, band_, options);
  if (analyses()) {
    need.device += (checks_a_step() ? 2 : 1) * Analysis::memory_need(context_, grid_, band_, steps_, options).device;
  }
  Index const mask = ((data_.mask ? 1 : 0) + (data_.second_mask ? 1 : 0)) * map_size_ / options_.components.count();
  Index const doubles =
      mask + (alters_maps() ? options.batch * map_size_ : 0) + (checks_a_step() ? map_size_ + alm_size_ : 0);
  return {need.device + static_cast<double>(doubles) * sizeof(double),
          need.host + static_cast<double>(mask) * sizeof(double)};
}

FromMaps::Source FromMaps::plan_source(std::function<std::vector<double>()> const& read_mask) const {
  std::vector<double> const mask = read_mask ? read_mask() : std::vector<double>();
  Source source = context_.comm().agree([&] {
    Vector<double> const factors = to_device(context_.exec(), "quadriga::sphere::mask", mask);
    return Source{factors,
                  close_holes(context_.exec(), factors),
                  {context_, grid_, {factors, options_.remove_monopole, options_.components, options_.fill}}};
  });
  source.masked_pixels = context_.comm().all_reduce(source.masked_pixels, Reduce::sum);
  return source;
}

void FromMaps::plan(Index group) {
  sources_.push_back(plan_source(data_.mask));
  if (sources() > 1) sources_.push_back(data_.second_mask ? plan_source(data_.second_mask) : sources_.front());
  transform_.emplace(context_, grid_, band_, transform_options(group));
  if (analyses()) analysis_.emplace(*transform_, steps_);
  if (checks_a_step()) {
    AnalysisOptions earlier = steps_;
    if (!earlier.converge) --earlier.iterations;
    step_before_.emplace(*transform_, earlier);
  }
  copies_ = context_.comm().agree([&] {
    return zeros<double>(context_.exec(), "quadriga::sphere::clean_maps",
                         alters_maps() ? group * sources() * map_size_ : 0);
  });
}

void FromMaps::prepare(Chunk const& chunk) {
  for (Index i = 0; i < chunk.count * sources(); ++i) {
    if (data_.inputs[i % sources()]) continue;
    auto const entry = static_cast<std::uint64_t>(i % sources() * options_.entries + chunk.first + i / sources());
    randomize(context_, grid_, {options_.seed, entry}, slice(chunk.inputs, i * map_size_, map_size_),
              options_.components);
  }
  if (!alters_maps()) clean_maps(chunk.inputs, chunk.inputs, chunk.count * sources(), true);
}

void FromMaps::clean_maps(Vector<double> const& maps, Vector<double> const& clean, Index count, bool counted) {
  for (Index i = 0; i < count; ++i) {
    Source const& source = sources_[i % sources()];
    auto const found =
        source.cleaning.run(slice(maps, i * map_size_, map_size_), slice(clean, i * map_size_, map_size_));
    if (Index const holes = found.unseen_pixels - source.masked_pixels;
        holes > 0 && (options_.bins || options_.refuses_holes)) {
      throw InputError(
          "a map has " + std::to_string(holes) + " pixels without data" +
          (options_.bins ? " that no mask takes out, which would bias the bandpowers; give a --mask that is zero there"
                         : ", and one hole spoils the result everywhere; fill the holes first, or give --fill VALUE"));
    }
    if (!counted) continue;
    result_.unseen_pixels += found.unseen_pixels;
    if (std::isnan(result_.monopole)) result_.monopole = found.monopole;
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
  AnalysisResult const result = analysis_->run(ready(group), alm(group), group.count * sources(), progress);
  result_.iterations = std::max(result_.iterations, result.iterations);
  if (!result.converged) result_.converged = false;
}

void FromMaps::inspect(Chunk const& group) {
  Vector<double> const maps = ready(group, true);
  double const own = analysis_ ? analysis_->residual(maps, alm(group), group.count * sources()) : 0;
  if (std::isnan(own) || own > result_.residual) result_.residual = own;
}

double FromMaps::error(Chunk const& entry) {
  Vector<double> const maps = ready(entry);
  double worst = 0;
  for (Index i = 0; i < sources(); ++i) {
    worst = std::max(
        worst, map_error(slice(maps, i * map_size_, map_size_), slice(alm(entry), i * alm_size_ / 2, alm_size_ / 2)));
  }
  return worst;
}

void FromMaps::finish(Chunk const& chunk) {
  for (Index i = 0; i < chunk.count && keeps_holes() && alters_maps(); ++i) {
    Chunk const entry = chunk.part(i, 1);
    sources_.front().cleaning.restore_holes(entry.inputs, entry.outputs);
  }
}

// Of an analysis that iterates, direct sums check the last step.
double FromMaps::map_error(Vector<double> const& device_map, Vector<Complex> const& device_alm) {
  DirectSum const direct = direct_sum();
  auto const map = fetch(device_map);
  auto const found = fetch(device_alm);
  if (!analysis_) return direct.adjoint_error(map, {}, found);
  if (!step_before_) return direct.adjoint_error(map, analysis_->weights(), found);

  auto const room =
      context_.comm().agree([&] { return allocate<double>("quadriga::sphere::step_before", alm_size_ + map_size_); });
  auto const device_earlier = as_complex(slice(room, 0, alm_size_));
  Vector<double> const device_fit = slice(room, alm_size_, map_size_);
  step_before_->run(device_map, device_earlier);
  transform_->synthesis(device_earlier, device_fit);
  auto const earlier = fetch(device_earlier);
  auto const fit = fetch(device_fit);
  double const of_fit = direct.synthesis_error(earlier, fit);
  return std::max(of_fit, direct.step_error(map, fit, analysis_->weights(), earlier, found));
}

// A converged analysis is checked as a fixed point, which it is only to its own tolerance.
double FromMaps::tolerance() const { return direct_sum().tolerance() + (steps_.converge ? 10 * steps_.tolerance : 0); }

}  // namespace quadriga::sphere::detail
