// A transform has two stages: sums over degree for each order, and an FFT along each ring. Ranks share the first by
// order and the second by ring pair, with one all-to-all of the phases between (Reinecke and Seljebotn, A&A 554, 2013).
#include "quadriga/core/sphere/transform.hpp"

#include <algorithm>
#include <chrono>
#include <optional>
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

/// A rank's rows in the northern cap. A belt of just one pair, as on an octahedral grid, is not worth an FFT of its
/// own.
Index cap_rows(Context const& context, Grid const& grid) {
  bool const all = grid.kind() == Grid::Kind::reduced && grid.cap_pairs() > 0 && grid.cap_pairs() + 1 == grid.pairs();
  return Partition::even(all ? grid.pairs() : grid.cap_pairs(), context.ranks()).count(context.rank());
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

/// How a batch goes through the stages. On several GPUs it goes in two halves, each with phases of its own, so that the
/// all-to-all of one overlaps the Legendre stage of the other. A CPU would only do them in turn.
struct Passes {
  Passes(Context const& context, TransformOptions const& options)
      : slots(context.ranks() > 1 && options.batch > 1 && (!runs_on_host || options.portable) ? 2 : 1),
        entries(ceil_div(options.batch, slots)),
        fields(static_cast<int>(entries) * (options.components.spin() > 0 ? 2 : 1)) {}

  int slots;
  Index entries;  ///< The most in one pass,
  int fields;     ///< and their fields.
};

/// One batch of entries at one spin, within the arguments of a transform.
struct Pass {
  detail::LegendreStage const& stage;
  Index first_component;  ///< Among those of all entries.
  Index entry_components;
  int entries;
  detail::Phases& phases;

  [[nodiscard]] int fields() const { return entries * stage.fields(); }

  template <class T>
  [[nodiscard]] detail::FieldMaps<T> of(T* map, LocalGrid const& share) const {
    return {map + first_component * share.size(), share.size(), entry_components * share.size(), stage.fields(),
            fields()};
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
        passes(where, options),
        grid_share(grid, where.rank(), where.ranks()),
        band_share(band, where.rank(), where.ranks()),
        latitudes(grid.latitudes()),
        rows(rows_of(grid, grid_share, band, options.components.spin(), latitudes)),
        fft(options.portable ? detail::portable_fft() : detail::native_fft()),
        caps(where.exec(), fft, rows, cap_rows(where, grid)),
        belt(where.exec(), fft, rows, cap_rows(where, grid), band.mmax(),
             detail::Phases::are_spectra(where, grid, band), passes.fields) {
    for (int slot = 0; slot < passes.slots; ++slot) phases.emplace_back(where, grid, band, passes.fields);
    for (auto const& shape : stage_shapes(where, grid, band, options, latitudes)) {
      legendre.emplace_back(where.exec(), options.portable ? detail::portable_legendre() : detail::native_legendre(),
                            shape);
    }
  }

  /// Calls step(pass, earlier) for each pass. With two slots `earlier` is the one before, and a last step has no pass.
  /// With one, it is the pass itself.
  template <class Step>
  void for_each_pass(Index entries, Step const& step) {
    Index const components = options.components.count();
    if (costs != nullptr) context->exec().fence();
    std::optional<Pass> earlier;
    std::size_t count = 0;
    for (Index first = 0; first < entries; first += passes.entries) {
      Index component = first * components;
      for (detail::LegendreStage const& stage : legendre) {
        Pass const pass{stage, component, components, static_cast<int>(std::min(passes.entries, entries - first)),
                        phases[count++ % phases.size()]};
        step(&pass, passes.slots == 1 ? &pass : earlier ? &*earlier : nullptr);
        if (passes.slots > 1) earlier.emplace(pass);
        component += stage.fields();
        if (costs == nullptr) continue;
        costs->flops +=
            (stage.spin() == 0 ? 6.0 : 24.0) * pass.entries * static_cast<double>(band.size() * grid.pairs());
      }
    }
    if (earlier) step(nullptr, &*earlier);
  }

  /// Times the part of an all-to-all that no Legendre stage hides.
  template <class Work>
  void exchanging(Work const& work) {
    if (context->ranks() > 1) timed(&TransformCosts::exchange_seconds, work);
  }

  void to_map(Pass const& pass, double* map) const {
    detail::RingPhases const by_ring = pass.phases.by_ring(pass.fields());
    detail::FieldMaps<double> const maps = pass.of(map, grid_share);
    if (detail::RealFft* const whole = whole_batch(maps.data, maps.fields)) {
      return whole->backward(by_ring.data, maps.data);
    }
    caps.to_maps(by_ring, maps);
    for (int field = 0; field < maps.fields; ++field) belt.to_map(by_ring.of_field(field), maps.of_field(field));
  }

  void from_map(double const* map, Pass const& pass) const {
    detail::RingPhases const by_ring = pass.phases.by_ring(pass.fields());
    detail::FieldMaps<double const> const maps = pass.of(map, grid_share);
    if (detail::RealFft* const whole = whole_batch(maps.data, maps.fields)) {
      return whole->forward(maps.data, by_ring.data);
    }
    caps.from_maps(maps, by_ring);
    for (int field = 0; field < maps.fields; ++field) belt.from_map(maps.of_field(field), by_ring.of_field(field));
  }

  [[nodiscard]] detail::RealFft* whole_batch(double const* maps, int fields) const {
    return legendre.size() == 1 && detail::is_aligned(maps) ? belt.whole_batch(fields) : nullptr;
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
  Passes passes;
  LocalGrid grid_share;
  LocalBand band_share;
  std::vector<Latitude> latitudes;
  std::vector<detail::Row> rows;

  detail::FftLibrary fft;
  detail::Caps caps;
  detail::Belt belt;
  std::vector<detail::Phases> phases;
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
  for (detail::Phases& phases : stages_->phases) {
    phases.start_to_rings(stages_->passes.fields);
    phases.finish();
    phases.start_to_orders(stages_->passes.fields);
    phases.finish();
  }
  context.exec().fence();
}

Transform::Transform(Transform&&) noexcept = default;
Transform& Transform::operator=(Transform&&) noexcept = default;
Transform::~Transform() = default;

MemoryNeed Transform::memory_need(Context const& context, Grid const& grid, Band const& band,
                                  TransformOptions const& options) {
  // A cap's pair takes up to about 2.5 times as many elements of tables as one of its rings has pixels.
  Index const cap_tables = grid.ring_first(grid.cap_pairs()) / context.ranks() * 5 / 2 + 1024 * cap_rows(context, grid);
  Index const rows = LocalGrid(grid, context.rank(), context.ranks()).rows();
  Index const fft_work = 4 * std::min(detail::fft_batch_elements(context.exec()), rows * grid.nphi());
  Passes const passes(context, options);
  MemoryNeed need = detail::Phases::memory_need(context, grid, band, Index{passes.slots} * passes.fields);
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
  stages.for_each_pass(entries, [&](Pass const* pass, Pass const* earlier) {
    bool const overlaps = pass != nullptr && earlier != nullptr && pass != earlier;
    if (pass != nullptr) {
      stages.timed(&TransformCosts::legendre_seconds, [&] {
        pass->stage.to_phases(pass->of(alm.data(), band_share()), pass->phases.by_order(pass->fields()));
        if (overlaps) earlier->phases.finish();
      });
      stages.exchanging([&] { pass->phases.start_to_rings(pass->fields()); });
    }
    if (earlier == nullptr) return;
    if (!overlaps) stages.exchanging([&] { earlier->phases.finish(); });
    stages.timed(&TransformCosts::fft_seconds, [&] { stages.to_map(*earlier, map.data()); });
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
  stages.for_each_pass(entries, [&](Pass const* pass, Pass const* earlier) {
    bool const overlaps = pass != nullptr && earlier != nullptr && pass != earlier;
    if (pass != nullptr) {
      stages.timed(&TransformCosts::fft_seconds, [&] { stages.from_map(map.data(), *pass); });
      stages.exchanging([&] {
        pass->phases.start_to_orders(pass->fields());
        if (!overlaps) pass->phases.finish();
      });
    }
    if (earlier == nullptr) return;
    detail::OrderPhases phases = earlier->phases.by_order(earlier->fields());
    phases.weights = quadrature.weights;
    if (quadrature.resampling != nullptr) {
      stages.timed(&TransformCosts::fft_seconds,
                   [&] { quadrature.resampling->apply(phases, earlier->fields(), earlier->stage.spin()); });
    }
    stages.timed(&TransformCosts::legendre_seconds, [&] {
      earlier->stage.from_phases(phases, earlier->of(alm.data(), band_share()), add);
      if (overlaps) pass->phases.finish();
    });
  });
}

std::shared_ptr<detail::Resampling const> Transform::plan_resampling() const {
  return std::make_shared<detail::Resampling>(context().exec(), stages_->fft, grid(), band_share(),
                                              detail::Phases::ring_rows(grid(), context().ranks()));
}

}  // namespace quadriga::sphere
