// A transform has two stages: sums over degree for each order, and an FFT along each ring. Ranks share the first by
// order and the second by ring pair, with one all-to-all of the phases between (Reinecke and Seljebotn, A&A 554, 2013).
#include "quadriga/core/sphere/transform.hpp"

#include <algorithm>
#include <chrono>
#include <string>

#include "quadriga/core/sphere/fft/belt.hpp"
#include "quadriga/core/sphere/fft/caps.hpp"
#include "quadriga/core/sphere/fft/phases.hpp"
#include "quadriga/core/sphere/fft/resampling.hpp"
#include "quadriga/core/sphere/legendre/legendre_stage.hpp"

namespace quadriga::sphere {
namespace {

std::vector<detail::Row> rows_of(Grid const& grid, LocalGrid const& share, Band const& band, Index spin,
                                 std::span<Latitude const> latitudes) {
  bool const every_order = grid.needs_resampling(band.lmax());  // Interpolation spreads a ring's phases to all rings.
  std::vector<detail::Row> rows;
  for (Index row = 0; row < share.rows(); ++row) {
    Index const ring = share.ring(row);
    rows.push_back(
        {share.first(row), static_cast<int>(grid.ring_size(ring)),
         every_order ? static_cast<int>(band.mmax()) : detail::reach(band, spin, latitudes[grid.pair_of(ring)]),
         grid.is_shifted(ring)});
  }
  return rows;
}

/// A rank's rows in the northern cap.
Index cap_rows(Context const& context, Grid const& grid) {
  return Partition::even(grid.cap_pairs(), context.ranks()).count(context.rank());
}

/// Of the scalar and of the components with spin, which go through the stages one after the other.
std::vector<detail::LegendreStage::Shape> stage_shapes(Context const& context, Grid const& grid, Band const& band,
                                                       TransformOptions const& options,
                                                       std::span<Latitude const> latitudes) {
  std::vector<detail::LegendreStage::Shape> shapes;
  auto const add = [&](Index spin) {
    shapes.push_back({band, LocalBand(band, context.rank(), context.ranks()), spin, latitudes,
                      detail::Phases::columns(context, grid, band), options.batch});
  };
  if (options.components.has_scalar()) add(0);
  if (options.components.spin() > 0) add(options.components.spin());
  return shapes;
}

int most_fields(TransformOptions const& options) {
  return static_cast<int>(options.batch) * (options.components.spin() > 0 ? 2 : 1);
}

/// One batch of entries at one spin, within the arguments of a transform.
struct Pass {
  detail::LegendreStage const& stage;
  Index first_component;  ///< Among those of all entries.
  Index entry_components;
  int entries;

  [[nodiscard]] int fields() const { return entries * stage.fields(); }
  [[nodiscard]] Index component(int field) const {
    return first_component + field / stage.fields() * entry_components + field % stage.fields();
  }

  template <class T>
  [[nodiscard]] detail::Entries<T> of(T* alm, LocalBand const& share) const {
    return {alm + first_component * share.size(), entry_components * share.size(), entries};
  }
};

}  // namespace

struct Transform::Stages {
  Stages(Context const& where, Grid const& map_grid, Band const& alm_band, TransformOptions const& chosen)
      : context(&where),
        grid(map_grid),
        band(alm_band),
        options(chosen),
        grid_share(grid, where.rank(), where.ranks()),
        band_share(band, where.rank(), where.ranks()),
        latitudes(grid.latitudes()),
        rows(rows_of(grid, grid_share, band, options.components.spin(), latitudes)),
        fft(options.portable ? detail::portable_fft() : detail::native_fft()),
        caps(where.exec(), fft, rows, cap_rows(where, grid)),
        belt(where.exec(), fft, rows, cap_rows(where, grid), band.mmax(),
             detail::Phases::are_spectra(where, grid, band), most_fields(options)),
        phases(where, grid, band, most_fields(options)) {
    for (auto const& shape : stage_shapes(where, grid, band, options, latitudes)) {
      legendre.emplace_back(where.exec(), options.portable ? detail::portable_legendre() : detail::native_legendre(),
                            shape);
    }
  }

  template <class Run>
  void for_each_pass(Index entries, Run const& run) {
    Index const components = options.components.count();
    if (costs != nullptr) context->exec().fence();
    for (Index first = 0; first < entries; first += options.batch) {
      Index component = first * components;
      for (detail::LegendreStage const& stage : legendre) {
        Pass const pass{stage, component, components, static_cast<int>(std::min(options.batch, entries - first))};
        run(pass);
        component += stage.fields();
        if (costs == nullptr) continue;
        costs->flops +=
            (stage.spin() == 0 ? 6.0 : 24.0) * pass.entries * static_cast<double>(band.size() * grid.pairs());
      }
    }
  }

  [[nodiscard]] detail::RealFft* whole_batch(Pass const& pass, double const* map) const {
    bool const can = legendre.size() == 1 && detail::is_aligned(map + pass.component(0) * grid_share.size());
    return can ? belt.whole_batch(pass.fields()) : nullptr;
  }

  template <class Work>
  void timed(double TransformCosts::*seconds, Work const& work) {
    if (costs == nullptr) return work();
    auto const start = std::chrono::steady_clock::now();
    work();
    context->exec().fence();
    costs->*seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  Context const* context;
  Grid grid;
  Band band;
  TransformOptions options;
  LocalGrid grid_share;
  LocalBand band_share;
  std::vector<Latitude> latitudes;
  std::vector<detail::Row> rows;

  detail::FftLibrary fft;
  detail::Caps caps;
  detail::Belt belt;
  detail::Phases phases;
  std::vector<detail::LegendreStage> legendre;
  TransformCosts* costs = nullptr;
};

Transform::Transform(Context const& context, Grid const& grid, Band const& band, TransformOptions const& options) {
  if (options.batch < 1 || options.batch > largest_batch) {
    throw InputError("a plan's batch is " + std::to_string(options.batch) + ", but must be from 1 to " +
                     std::to_string(largest_batch));
  }
  require_memory(context, memory_need(context, grid, band, options),
                 "a transform to lmax " + std::to_string(band.lmax()) + " on " + grid.name());
  stages_ = context.comm().agree([&] { return std::make_unique<Stages>(context, grid, band, options); });
  // The exchange takes its buffers on first use.
  stages_->phases.send_to_rings(most_fields(options));
  stages_->phases.send_to_orders(most_fields(options));
  context.exec().fence();
}

Transform::Transform(Transform&&) noexcept = default;
Transform& Transform::operator=(Transform&&) noexcept = default;
Transform::~Transform() = default;

MemoryNeed Transform::memory_need(Context const& context, Grid const& grid, Band const& band,
                                  TransformOptions const& options) {
  // A cap's pair has 2 nside pixels on average, and takes 2.25 times as many elements of tables.
  Index const cap_tables = cap_rows(context, grid) * grid.nside() * 9 / 2;
  Index const rows = LocalGrid(grid, context.rank(), context.ranks()).rows();
  Index const fft_work = 4 * std::min(detail::fft_batch_elements(context.exec()), rows * grid.nphi());
  MemoryNeed need = detail::Phases::memory_need(context, grid, band, most_fields(options));
  need.device += static_cast<double>(cap_tables + fft_work) * sizeof(Complex);
  std::vector<Latitude> const latitudes = grid.latitudes();
  for (auto const& shape : stage_shapes(context, grid, band, options, latitudes)) {
    need.device += detail::LegendreStage::bytes(shape);
  }
  return need;
}

Context const& Transform::context() const { return *stages_->context; }
Grid const& Transform::grid() const { return stages_->grid; }
Band const& Transform::band() const { return stages_->band; }
TransformOptions const& Transform::options() const { return stages_->options; }
LocalGrid const& Transform::grid_share() const { return stages_->grid_share; }
LocalBand const& Transform::band_share() const { return stages_->band_share; }

void Transform::measure(TransformCosts* costs) { stages_->costs = costs; }

void Transform::check_sizes(ConstVector<Complex> const& alm, ConstVector<double> const& map, Index entries) const {
  require_part_size("coefficients", alm.size(), entries * alm_size());
  require_part_size("pixels", map.size(), entries * map_size());
  if (map.size() > 0 && grid_share().size() % 2 == 0 && !detail::is_aligned(map.data())) {
    throw InputError("a map must start at a multiple of 16 bytes");
  }
}

void Transform::synthesis(ConstVector<Complex> const& alm, Vector<double> const& map, Index entries) {
  check_sizes(alm, map, entries);
  Region const region("quadriga::sphere::synthesis"_label);
  Stages& stages = *stages_;
  stages.for_each_pass(entries, [&](Pass const& pass) {
    stages.timed(&TransformCosts::legendre_seconds, [&] {
      pass.stage.to_phases(pass.of(alm.data(), band_share()), stages.phases.by_order(pass.fields()));
    });
    if (context().ranks() > 1) {
      stages.timed(&TransformCosts::exchange_seconds, [&] { stages.phases.send_to_rings(pass.fields()); });
    }
    stages.timed(&TransformCosts::fft_seconds, [&] {
      if (detail::RealFft* const fft = stages.whole_batch(pass, map.data())) {
        return fft->backward(stages.phases.by_order(pass.fields()).data,
                             map.data() + pass.component(0) * grid_share().size());
      }
      for (int field = 0; field < pass.fields(); ++field) {
        double* const pixels = map.data() + pass.component(field) * grid_share().size();
        stages.caps.to_map(stages.phases.by_ring(field, pass.fields()), pixels);
        stages.belt.to_map(stages.phases.by_ring(field, pass.fields()), pixels);
      }
    });
  });
}

void Transform::adjoint(ConstVector<double> const& map, Vector<Complex> const& alm, Index entries) {
  integrate(map, {}, alm, entries, false);
}

void Transform::integrate(ConstVector<double> const& map, Quadrature quadrature, Vector<Complex> const& alm,
                          Index entries, bool add) {
  check_sizes(alm, map, entries);
  Region const region("quadriga::sphere::adjoint"_label);
  Stages& stages = *stages_;
  stages.for_each_pass(entries, [&](Pass const& pass) {
    stages.timed(&TransformCosts::fft_seconds, [&] {
      if (detail::RealFft* const fft = stages.whole_batch(pass, map.data())) {
        return fft->forward(map.data() + pass.component(0) * grid_share().size(),
                            stages.phases.by_order(pass.fields()).data);
      }
      for (int field = 0; field < pass.fields(); ++field) {
        double const* const pixels = map.data() + pass.component(field) * grid_share().size();
        stages.caps.from_map(pixels, stages.phases.by_ring(field, pass.fields()));
        stages.belt.from_map(pixels, stages.phases.by_ring(field, pass.fields()));
      }
    });
    if (context().ranks() > 1) {
      stages.timed(&TransformCosts::exchange_seconds, [&] { stages.phases.send_to_orders(pass.fields()); });
    }
    detail::OrderPhases phases = stages.phases.by_order(pass.fields());
    phases.weights = quadrature.weights;
    if (quadrature.resampling != nullptr) {
      stages.timed(&TransformCosts::fft_seconds,
                   [&] { quadrature.resampling->apply(phases, pass.fields(), pass.stage.spin()); });
    }
    stages.timed(&TransformCosts::legendre_seconds,
                 [&] { pass.stage.from_phases(phases, pass.of(alm.data(), band_share()), add); });
  });
}

std::shared_ptr<detail::Resampling const> Transform::plan_resampling() const {
  return std::make_shared<detail::Resampling>(context().exec(), stages_->fft, grid(), band_share(),
                                              detail::Phases::ring_rows(grid(), context().ranks()));
}

}  // namespace quadriga::sphere
