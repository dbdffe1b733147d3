// The commands that start from maps: adjoint, analysis, spectrum, smooth and wind.
#include <algorithm>
#include <numbers>

#include "apps/sht/from_maps.hpp"
#include "quadriga/core/sphere/coefficients.hpp"
#include "quadriga/core/sphere/grids/meridian.hpp"

namespace quadriga::app::sht {
namespace {

class Coefficients final : public FromMaps {
 public:
  using FromMaps::FromMaps;

  [[nodiscard]] Shape shape() const override { return shape_with(0, sizes().alm); }
  void create(io::ResultFile& file) const override { io::create_coefficients(file, layout()); }
  [[nodiscard]] std::vector<std::string> datasets() const override { return {"alm"}; }
  void store(Context const& context, io::ResultFile& file, Index entry, std::span<double const> output) const override {
    auto const found = as_complex(output);
    double const offset = layout().axes.meridians.offset;
    if (offset == 0) return io::store_coefficients(context, file, layout(), entry, found);
    auto turned = context.comm().agree([&] { return std::vector<std::complex<double>>(found.begin(), found.end()); });
    sphere::turn_east({layout().band, context.rank(), context.ranks()}, offset * std::numbers::pi / 180, turned);
    io::store_coefficients(context, file, layout(), entry, turned);
  }

 private:
  [[nodiscard]] Vector<sphere::Complex> alm(Chunk const& chunk) const override { return as_complex(chunk.outputs); }
};

class Spectra final : public FromMaps {
 public:
  Spectra(Job& job, Request const& request, MapSources maps)
      : FromMaps(job, request, std::move(maps)),
        spectra_(sphere::spectra_of(layout().components, sources() > 1)),
        degrees_(layout().band.lmax() + 1),
        exchange_(job.context()) {}

  [[nodiscard]] Shape shape() const override {
    return shape_with(sources() * sizes().alm, std::ssize(spectra_) * degrees_);
  }

  void compute(Chunk const& group, Progress const& progress) override {
    FromMaps::compute(group, progress);
    for (Index i = 0; i < group.count; ++i) {
      for_each_spectrum(group.part(i, 1), [&](auto const& a, auto const& b, Vector<double> const& cl) {
        sphere::cross_spectrum(job().context(), exchange_, layout().band, a, b, cl);
      });
    }
  }

  [[nodiscard]] double error(Chunk const& entry) override {
    Context const& context = job().context();
    double worst = FromMaps::error(entry);
    for_each_spectrum(entry, [&](auto const& a, auto const& b, Vector<double> const& cl) {
      auto const of_a = fetch(context, a), of_b = fetch(context, b);
      worst = std::max(worst, direct_sum(job(), layout()).spectrum_error(of_a, of_b, fetch(context, cl)));
    });
    return worst;
  }

  void create(io::ResultFile& file) const override { io::create_spectra(file, layout(), spectra_); }
  [[nodiscard]] std::vector<std::string> datasets() const override {
    std::vector<std::string> names;
    for (sphere::Spectrum const& spectrum : spectra_) names.push_back("cl/" + spectrum.name);
    return names;
  }
  [[nodiscard]] Drawn draw(Job& job, std::string const& title, std::span<double const> output) const override {
    return draw_spectra(job, title, spectra_, output);
  }
  void store(Context const& context, io::ResultFile& file, Index entry, std::span<double const> output) const override {
    io::store_spectra(context, file, layout(), spectra_, entry, output);
  }

 private:
  /// Calls visit(a component of the first map, one of the last, their spectrum).
  template <class Visit>
  void for_each_spectrum(Chunk const& entry, Visit const& visit) const {
    Index const components = layout().components.count(), size = sizes().alm / 2 / components;
    for (Index i = 0; i < std::ssize(spectra_); ++i) {
      visit(slice(alm(entry), spectra_[i].first * size, size),
            slice(alm(entry), ((sources() - 1) * components + spectra_[i].second) * size, size),
            slice(entry.outputs, i * degrees_, degrees_));
    }
  }

  std::vector<sphere::Spectrum> spectra_;
  Index degrees_;
  Exchange exchange_;
};

/// Filters the coefficients and synthesises them: as the components that came in, or as a scalar for each filter.
class Filtered : public FromMaps {
 public:
  enum class Makes { same_components, scalars };

  Filtered(Job& job, Request const& request, MapSources maps, sphere::Filters filters, Makes makes)
      : FromMaps(job, request, std::move(maps)), filters_(std::move(filters)), makes_(makes), made_(layout()) {
    if (makes == Makes::scalars) made_.components = {};
    if (makes == Makes::same_components) keep_holes();
    fields_ = std::ssize(filters_) / made_.components.count();
  }

  [[nodiscard]] Shape shape() const override { return shape_with(sizes().alm, made_doubles(sizes().map)); }

  [[nodiscard]] MemoryNeed memory_need(Index group) const override {
    MemoryNeed const first = FromMaps::memory_need(group);
    MemoryNeed const second =
        makes_ == Makes::scalars
            ? sphere::Transform::memory_need(job().context(), made_.grid, made_.band, {.batch = group * fields_})
            : MemoryNeed{};
    return {first.device + second.device + static_cast<double>(group * made_doubles(sizes().alm)) * sizeof(double),
            first.host + second.host};
  }

  void plan(Index group) override {
    Context const& context = job().context();
    FromMaps::plan(group);
    if (makes_ == Makes::scalars)
      scalars_.emplace(context, made_.grid, made_.band, sphere::TransformOptions{.batch = group * fields_});
    context.comm().agree([&] {
      filtering_.emplace(context, made_.band, layout().components.count(), filters_);
      filtered_ = allocate<sphere::Complex>("quadriga::sht::filtered", group * made_doubles(sizes().alm) / 2);
    });
  }

  void compute(Chunk const& group, Progress const& progress) override {
    FromMaps::compute(group, progress);
    auto const filtered = slice(filtered_, 0, group.count * made_doubles(sizes().alm) / 2);
    filtering_->run(alm(group), filtered, group.count);
    (scalars_ ? *scalars_ : transform()).synthesis(filtered, group.outputs, group.count * fields_);
  }

  void measure(sphere::TransformCosts* costs) override {
    FromMaps::measure(costs);
    if (scalars_) scalars_->measure(costs);
  }

  [[nodiscard]] double error(Chunk const& entry) override {
    sphere::DirectSum const direct = direct_sum(job(), made_);
    double worst = FromMaps::error(entry);
    auto const filtered = direct.filtered(fetch(job().context(), alm(entry)), filters_);
    auto const maps = fetch(job().context(), entry.outputs);
    std::size_t const coefficients = filtered.size() / fields_, pixels = maps.size() / fields_;
    for (Index i = 0; i < fields_; ++i) {
      worst = std::max(worst, direct.synthesis_error(std::span(filtered).subspan(i * coefficients, coefficients),
                                                     std::span(maps).subspan(i * pixels, pixels)));
    }
    return worst;
  }

 private:
  /// The size of what the filters make, given that of what comes in.
  [[nodiscard]] Index made_doubles(Index given) const {
    return given / layout().components.count() * std::ssize(filters_);
  }

  sphere::Filters filters_;
  Makes makes_;
  io::SkyLayout made_;
  Index fields_;  ///< The entries of the synthesis, for each of the analysis.
  std::optional<sphere::Filtering> filtering_;
  std::optional<sphere::Transform> scalars_;
  Vector<sphere::Complex> filtered_;
};

class Helmholtz final : public Filtered {
 public:
  Helmholtz(Job& job, Request const& request, MapSources const& winds)
      : Filtered(job, request, winds, sphere::helmholtz_filters(winds.layout.band.lmax(), request.radius),
                 Makes::scalars),
        radius_(request.radius) {}

  void create(io::ResultFile& file) const override { io::create_wind_fields(file, layout(), radius_); }
  [[nodiscard]] std::vector<std::string> datasets() const override {
    return {io::wind_fields.begin(), io::wind_fields.end()};
  }
  [[nodiscard]] Drawn draw(Job& job, std::string const& title, std::span<double const> output) const override {
    return draw_maps(job, layout().grid, title, datasets(), output, sphere::Seen::from_outside);
  }
  void store(Context const& context, io::ResultFile& file, Index entry, std::span<double const> output) const override {
    io::store_wind_fields(context, file, layout(), entry, output);
  }
  void report() override {
    job().summary().set("radius", radius_);
    Filtered::report();
  }

 private:
  double radius_;
};

MapSources read_maps(Job& job, Request const& request) {
  return job.read([&] { return open_maps(job, request); });
}

}  // namespace

void run_adjoint(Job& job, Request const& request) {
  Coefficients task(job, request, read_maps(job, request), FromMaps::Way::adjoint);
  run_task(job, request, task);
}

void run_analysis(Job& job, Request const& request) {
  Coefficients task(job, request, read_maps(job, request));
  run_task(job, request, task);
}

void run_spectrum(Job& job, Request const& request) {
  Spectra task(job, request, read_maps(job, request));
  run_task(job, request, task);
}

void run_smooth(Job& job, Request const& request) {
  if (!request.fwhm && request.beam.empty()) throw InputError("give the beam, as in --fwhm 10deg or --beam FILE");
  MapSources const maps = job.read([&] { return open_maps(job, request, Reordering::on_writing); });
  Filtered task(job, request, maps, job.read([&] { return open_beam(job, request, maps.layout); }),
                Filtered::Makes::same_components);
  run_task(job, request, task);
}

void run_wind(Job& job, Request const& request) {
  Helmholtz task(job, request, job.read([&] { return open_winds(job, request); }));
  run_task(job, request, task);
}

}  // namespace quadriga::app::sht
