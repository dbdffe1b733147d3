// The operations that start from maps: adjoint, analysis, spectrum, smooth and wind.
#include "quadriga/core/sphere/coefficients.hpp"
#include "quadriga/core/sphere/grids/meridian.hpp"
#include "quadriga/core/sphere/pipelines/from_maps.hpp"

namespace quadriga::sphere::detail {
namespace {

class CoefficientsTask final : public FromMaps {
 public:
  using FromMaps::FromMaps;

  [[nodiscard]] Sizes sizes() const override { return {map_size_, 0, alm_size_}; }

  void store(Index entry, std::span<double const> output) const override {
    if (options_.first_longitude == 0) return data_.output(entry, output);
    auto turned = context_.comm().agree([&] { return std::vector<double>(output.begin(), output.end()); });
    turn_east({band_, context_.rank(), context_.ranks()}, options_.first_longitude,
              {reinterpret_cast<std::complex<double>*>(turned.data()), turned.size() / 2});
    data_.output(entry, turned);
  }

 private:
  [[nodiscard]] Vector<Complex> alm(Chunk const& chunk) const override { return as_complex(chunk.outputs); }
};

class SpectraTask final : public FromMaps {
 public:
  SpectraTask(Assignment const& assignment, PipelineResult& result)
      : FromMaps(assignment, result),
        spectra_(spectra_of(options_.components, sources() > 1)),
        degrees_(band_.lmax() + 1),
        exchange_(context_) {}

  [[nodiscard]] Sizes sizes() const override {
    return {sources() * map_size_, sources() * alm_size_, std::ssize(spectra_) * degrees_};
  }

  void compute(Chunk const& group, Progress const& progress) override {
    FromMaps::compute(group, progress);
    for (Index i = 0; i < group.count; ++i) {
      for_each_spectrum(group.part(i, 1), [&](auto const& a, auto const& b, Vector<double> const& cl) {
        cross_spectrum(context_, exchange_, band_, a, b, cl);
      });
    }
  }

  [[nodiscard]] double error(Chunk const& entry) override {
    double worst = FromMaps::error(entry);
    for_each_spectrum(entry, [&](auto const& a, auto const& b, Vector<double> const& cl) {
      auto const of_a = fetch(a), of_b = fetch(b);
      worst = std::max(worst, direct_sum().spectrum_error(of_a, of_b, fetch(cl)));
    });
    return worst;
  }

 private:
  /// Calls visit(a component of the first map, one of the last, their spectrum).
  template <class Visit>
  void for_each_spectrum(Chunk const& entry, Visit const& visit) const {
    Index const components = options_.components.count(), size = alm_size_ / 2 / components;
    for (Index i = 0; i < std::ssize(spectra_); ++i) {
      visit(slice(alm(entry), spectra_[i].first * size, size),
            slice(alm(entry), ((sources() - 1) * components + spectra_[i].second) * size, size),
            slice(entry.outputs, i * degrees_, degrees_));
    }
  }

  std::vector<Spectrum> spectra_;
  Index degrees_;
  Exchange exchange_;
};

/// Filters the coefficients and synthesises them: a beam's as the components that came in, and a wind's as scalars.
class FilterTask final : public FromMaps {
 public:
  FilterTask(Assignment const& assignment, PipelineResult& result)
      : FromMaps(assignment, result),
        makes_scalars_(options_.operation == Operation::wind),
        filters_(makes_scalars_ ? helmholtz_filters(band_.lmax(), options_.radius) : options_.beam),
        fields_(makes_scalars_ ? std::ssize(filters_) : 1) {}

  [[nodiscard]] Sizes sizes() const override { return {map_size_, alm_size_, made_doubles(map_size_)}; }

  [[nodiscard]] MemoryNeed memory_need(Index group) const override {
    MemoryNeed const first = FromMaps::memory_need(group);
    MemoryNeed const second =
        makes_scalars_ ? Transform::memory_need(context_, grid_, band_, {.batch = group * fields_}) : MemoryNeed{};
    return {first.device + second.device + static_cast<double>(group * made_doubles(alm_size_)) * sizeof(double),
            first.host + second.host};
  }

  void plan(Index group) override {
    FromMaps::plan(group);
    if (makes_scalars_) scalars_.emplace(context_, grid_, band_, TransformOptions{.batch = group * fields_});
    context_.comm().agree([&] {
      filtering_.emplace(context_, band_, options_.components.count(), filters_);
      filtered_ = allocate<Complex>("quadriga::sphere::filtered", group * made_doubles(alm_size_) / 2);
    });
  }

  void compute(Chunk const& group, Progress const& progress) override {
    FromMaps::compute(group, progress);
    auto const filtered = slice(filtered_, 0, group.count * made_doubles(alm_size_) / 2);
    filtering_->run(alm(group), filtered, group.count);
    (scalars_ ? *scalars_ : *transform_).synthesis(filtered, group.outputs, group.count * fields_);
  }

  void measure(TransformCosts* costs) override {
    FromMaps::measure(costs);
    if (scalars_) scalars_->measure(costs);
  }

  [[nodiscard]] double error(Chunk const& entry) override {
    DirectSum direct = direct_sum();
    if (makes_scalars_) direct.components = {};
    double worst = FromMaps::error(entry);
    auto const filtered = direct.filtered(fetch(alm(entry)), filters_);
    auto const maps = fetch(entry.outputs);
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
    return given / options_.components.count() * std::ssize(filters_);
  }

  bool makes_scalars_;
  Filters filters_;
  Index fields_;  ///< The entries of the synthesis, for each of the analysis.
  std::optional<Filtering> filtering_;
  std::optional<Transform> scalars_;
  Vector<Complex> filtered_;
};

}  // namespace

std::unique_ptr<Task> make_map_task(Assignment const& assignment, PipelineResult& result) {
  switch (assignment.options.operation) {
    case Operation::spectrum:
      return std::make_unique<SpectraTask>(assignment, result);
    case Operation::smooth:
    case Operation::wind:
      return std::make_unique<FilterTask>(assignment, result);
    default:
      return std::make_unique<CoefficientsTask>(assignment, result);
  }
}

}  // namespace quadriga::sphere::detail
