#include "apps/sht/sky.hpp"

#include <algorithm>

namespace quadriga::app::sht {

Sky::Sky(Job& job, Input<io::MapFile> const& input, sphere::CleaningOptions const& cleaning, Index first_draw)
    : context_(&job.context()), cleaning_(*context_, input.layout.grid, cleaning) {
  Context const& context = *context_;
  io::SkyLayout const& layout = input.layout;
  Index const pixels = sphere::GridShare(layout.grid, context.rank(), context.ranks()).size();
  job.read([&] {
    maps_ = {context, "quadriga::sht::maps", layout.entries(), pixels};
    for (Index entry = 0; entry < layout.entries(); ++entry) {
      if (input.file) {
        maps_.set(entry, input.file->read(entry));
      } else {
        sphere::Draw const draw{job.options().seed, static_cast<std::uint64_t>(first_draw + entry)};
        sphere::randomize(context, layout.grid, draw, maps_[entry]);
      }
    }
  });
  job.setup([&] {
    alm_ = {context, "quadriga::sht::alm", layout.entries(),
            sphere::BandShare(layout.band, context.rank(), context.ranks()).size()};
    cleanings_.resize(layout.entries());
    if (context.comm().any(cleaning.mask.size() > 0) || cleaning.remove_monopole) {
      copy_.emplace(context, "quadriga::sht::clean_map", 1, pixels);
      return;
    }
    for (Index entry = 0; entry < layout.entries(); ++entry)
      cleanings_[entry] = cleaning_.run(maps_[entry], maps_[entry]);
  });
}

Vector<double> Sky::clean_map(Index entry) {
  if (!copy_) return maps_[entry];
  cleanings_[entry] = cleaning_.run(maps_[entry], (*copy_)[0]);
  return (*copy_)[0];
}

double Sky::adjoint_error(sphere::DirectSum const& direct, Index entry) {
  auto const map = fetch(*context_, clean_map(entry));
  return direct.adjoint_error(map, {}, fetch(*context_, alm_[entry]));
}

double Sky::analysis_error(sphere::DirectSum const& direct, Index entry, sphere::Transform& transform,
                           std::vector<double> const& weights, sphere::Analysis* before) {
  Context const& context = *context_;
  Vector<double> const device_map = clean_map(entry);
  auto const map = fetch(context, device_map);
  auto const alm = fetch(context, alm_[entry]);
  if (before == nullptr) return direct.adjoint_error(map, weights, alm);

  Batch<sphere::Complex> const device_earlier(context, "quadriga::sht::earlier_alm", 1, std::ssize(alm));
  Batch<double> const device_fit(context, "quadriga::sht::fit", 1, std::ssize(map));
  before->run(device_map, device_earlier[0]);
  transform.synthesis(device_earlier[0], device_fit[0]);
  auto const earlier = fetch(context, device_earlier[0]);
  auto const fit = fetch(context, device_fit[0]);
  double const of_fit = direct.synthesis_error(earlier, fit);
  return std::max(of_fit, direct.step_error(map, fit, weights, earlier, alm));
}

}  // namespace quadriga::app::sht
