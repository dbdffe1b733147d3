// A transform has two stages: sums over degree for each order, and an FFT along each ring. Ranks share the first by
// order and the second by ring pair, with one all-to-all of the phases between (Reinecke and Seljebotn, A&A 554, 2013).
#include "quadriga/core/sphere/transform.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

#include "quadriga/core/runtime/exchange.hpp"
#include "quadriga/core/sphere/detail/belt.hpp"
#include "quadriga/core/sphere/detail/caps.hpp"
#include "quadriga/core/sphere/detail/legendre.hpp"

namespace quadriga::sphere {
namespace {

/// How many rings each rank has.
Partition ring_counts(Grid const& grid, int ranks) {
  std::vector<Index> counts(ranks);
  for (Index ring = 0; ring < grid.rings(); ++ring) ++counts[GridShare::owner(grid, ring, ranks)];
  return Partition::from_counts(counts);
}

Partition scaled(Partition const& parts, Index factor) {
  std::vector<Index> offsets;
  for (Index const offset : parts.offsets()) offsets.push_back(offset * factor);
  return Partition(std::move(offsets));
}

/// The Legendre stage lays rings out by the rank that they go to, so that nothing has to be packed.
std::vector<detail::PairRows> pair_rows(Grid const& grid, int ranks) {
  Partition const rings = ring_counts(grid, ranks);
  std::vector<detail::PairRows> rows;
  for (Index pair = grid.pairs() - 1; pair >= 0; --pair) {
    int const rank = GridShare::owner(grid, pair, ranks);
    rows.push_back({static_cast<int>(rings.first(rank) + pair / ranks),
                    static_cast<int>(rings.first(rank + 1) - 1 - pair / ranks)});
  }
  return rows;
}

std::vector<detail::Row> rows_of(Grid const& grid, GridShare const& share, Band const& band,
                                 std::span<Latitude const> latitudes) {
  std::vector<detail::Row> rows;
  for (Index row = 0; row < share.rows(); ++row) {
    Index const ring = share.ring(row);
    rows.push_back({share.first(row), static_cast<int>(grid.ring_size(ring)),
                    detail::reach(band, latitudes[grid.pair_of(ring)]), grid.is_shifted(ring)});
  }
  return rows;
}

/// A rank's rows in the northern cap.
Index cap_rows(Context const& context, Grid const& grid) {
  return Partition::even(grid.cap_pairs(), context.ranks()).count(context.rank());
}

/// Whether the Legendre stage can work on the FFT's own spectra: with no exchange, shift or aliasing between them.
bool is_direct(Context const& context, Grid const& grid, Band const& band) {
  return context.ranks() == 1 && grid.kind() != Grid::Kind::healpix && 2 * band.mmax() < grid.nphi() &&
         grid.nphi() <= 8 * (band.mmax() + 1);  // With few orders, padding every ring at once would waste memory.
}

}  // namespace

struct Transform::Stages {
  Stages(Context const& where, Grid const& map_grid, Band const& alm_band, TransformOptions const& options)
      : context(&where),
        grid(map_grid),
        band(alm_band),
        grid_share(grid, where.rank(), where.ranks()),
        band_share(band, where.rank(), where.ranks()),
        latitudes(grid.latitudes()),
        rows(rows_of(grid, grid_share, band, latitudes)),
        legendre(options.portable ? detail::portable_legendre() : detail::native_legendre()),
        fft(options.portable ? detail::portable_fft() : detail::native_fft()),
        recurrence(where.exec(), band, band_share, latitudes, legendre.group),
        caps(where.exec(), fft, rows, cap_rows(where, grid)),
        belt(where.exec(), fft, rows, cap_rows(where, grid), band.mmax(), is_direct(where, grid, band)),
        stride(is_direct(where, grid, band) ? grid.nphi() / 2 + 1 : band_share.orders()),
        by_ring_owner(scaled(ring_counts(grid, where.ranks()), stride)),
        by_order_owner(scaled(Partition::even(band.mmax() + 1, where.ranks()), grid_share.rows())),
        rows_of_pairs(to_device(where.exec(), "quadriga::sphere::pair_rows", pair_rows(grid, where.ranks()))),
        of_orders(zeros<Complex>(where.exec(), "quadriga::sphere::order_phases", by_ring_owner.total())),
        of_rings(where.ranks() == 1
                     ? of_orders
                     : zeros<Complex>(where.exec(), "quadriga::sphere::ring_phases", by_order_owner.total())),
        exchange(where) {}

  [[nodiscard]] detail::OrderPhases order_phases() const { return {of_orders.data(), stride, rows_of_pairs.data()}; }

  [[nodiscard]] detail::RingPhases ring_phases() const {
    int const ranks = context->ranks(), orders = static_cast<int>(band.mmax() + 1);
    return {of_rings.data(), grid_share.rows(), ranks, ranks == 1 ? static_cast<int>(stride) : orders / ranks,
            orders % ranks};
  }

  void send_to_rings() {
    if (context->ranks() > 1) exchange.all_to_all(of_orders, by_ring_owner, of_rings, by_order_owner);
  }

  void send_to_orders() {
    if (context->ranks() > 1) exchange.all_to_all(of_rings, by_order_owner, of_orders, by_ring_owner);
  }

  void check(ConstVector<Complex> const& alm, ConstVector<double> const& map) const {
    if (length(alm) != band_share.size() || length(map) != grid_share.size()) {
      throw InputError("a transform was given " + std::to_string(alm.size()) + " coefficients and " +
                       std::to_string(map.size()) + " pixels, but this rank's shares have " +
                       std::to_string(band_share.size()) + " and " + std::to_string(grid_share.size()));
    }
    if (reinterpret_cast<std::uintptr_t>(map.data()) % sizeof(Complex) != 0) {
      throw InputError("a map must start at a multiple of 16 bytes");
    }
  }

  Context const* context;
  Grid grid;
  Band band;
  GridShare grid_share;
  BandShare band_share;
  std::vector<Latitude> latitudes;
  std::vector<detail::Row> rows;

  detail::LegendreKernels legendre;
  detail::FftLibrary fft;
  detail::Recurrence recurrence;
  detail::Caps caps;
  detail::Belt belt;

  Index stride;  ///< Of the rows of `of_orders`.
  Partition by_ring_owner, by_order_owner;
  Vector<detail::PairRows> rows_of_pairs;
  Vector<Complex> of_orders, of_rings;  ///< The phases, on either side of the exchange.
  Exchange exchange;
};

Transform::Transform(Context const& context, Grid const& grid, Band const& band, TransformOptions const& options) {
  require_memory(context, memory_need(context, grid, band),
                 "a transform to lmax " + std::to_string(band.lmax()) + " on " + grid.name());
  stages_ = context.comm().agree([&] { return std::make_unique<Stages>(context, grid, band, options); });
  // The exchange takes its buffers on first use.
  stages_->send_to_rings();
  stages_->send_to_orders();
  context.exec().fence();
}

Transform::Transform(Transform&&) noexcept = default;
Transform& Transform::operator=(Transform&&) noexcept = default;
Transform::~Transform() = default;

MemoryNeed Transform::memory_need(Context const& context, Grid const& grid, Band const& band) {
  BandShare const share(band, context.rank(), context.ranks());
  Index const stride = is_direct(context, grid, band) ? grid.nphi() / 2 + 1 : share.orders();
  Index const rows = ring_counts(grid, context.ranks()).count(context.rank());
  Index const phases = stride * grid.rings() + (context.ranks() == 1 ? 0 : rows * (band.mmax() + 1));
  // A cap's pair has 2 nside pixels on average, and takes 2.25 times as many items of tables.
  Index const cap_tables = cap_rows(context, grid) * grid.nside() * 9 / 2;
  Index const fft_work = 4 * std::min(detail::fft_batch_items(context.exec()), rows * grid.nphi());
  constexpr double item = sizeof(Complex);
  bool const staged = context.ranks() > 1 && !context.mpi_reads_device();
  return {item * static_cast<double>(phases + cap_tables + fft_work) + detail::Recurrence::bytes(share, grid.pairs()),
          staged ? item * static_cast<double>(phases) : 0};
}

Context const& Transform::context() const { return *stages_->context; }
Grid const& Transform::grid() const { return stages_->grid; }
Band const& Transform::band() const { return stages_->band; }
GridShare const& Transform::grid_share() const { return stages_->grid_share; }
BandShare const& Transform::band_share() const { return stages_->band_share; }

void Transform::synthesis(ConstVector<Complex> const& alm, Vector<double> const& map) {
  Stages& stages = *stages_;
  stages.check(alm, map);
  Region const region("quadriga::sphere::synthesis"_label);
  stages.legendre.synthesize(context().exec(), stages.recurrence.tables(), alm.data(), stages.order_phases());
  stages.send_to_rings();
  stages.caps.to_map(stages.ring_phases(), map.data());
  stages.belt.to_map(stages.ring_phases(), map.data());
}

void Transform::adjoint(ConstVector<double> const& map, Vector<Complex> const& alm) {
  zero(context().exec(), alm);
  accumulate(map, nullptr, alm);
}

void Transform::accumulate(ConstVector<double> const& map, double const* weights, Vector<Complex> const& alm) {
  Stages& stages = *stages_;
  stages.check(alm, map);
  Region const region("quadriga::sphere::adjoint"_label);
  stages.caps.from_map(map.data(), stages.ring_phases());
  stages.belt.from_map(map.data(), stages.ring_phases());
  stages.send_to_orders();
  stages.legendre.accumulate(context().exec(), stages.recurrence.tables(), stages.order_phases(), weights, alm.data());
}

}  // namespace quadriga::sphere
