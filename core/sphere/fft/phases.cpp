#include "quadriga/core/sphere/fft/phases.hpp"

namespace quadriga::sphere::detail {
namespace {

/// How many rings each rank has.
Partition ring_counts(Grid const& grid, int ranks) {
  std::vector<Index> counts(ranks);
  for (Index ring = 0; ring < grid.rings(); ++ring) ++counts[LocalGrid::owner(grid, ring, ranks)];
  return Partition::from_counts(counts);
}

Partition scaled(Partition const& parts, Index factor) {
  std::vector<Index> offsets;
  for (Index const offset : parts.offsets()) offsets.push_back(offset * factor);
  return Partition(std::move(offsets));
}

/// From the equator on.
std::vector<PairRows> pair_rows(Grid const& grid, int ranks) {
  std::vector<int> const rows = Phases::ring_rows(grid, ranks);
  std::vector<PairRows> pairs(grid.pairs(), {-1, -1});
  for (Index ring = 0; ring < grid.rings(); ++ring) {
    PairRows& pair = pairs[grid.pairs() - 1 - grid.pair_of(ring)];
    (grid.is_northern(ring) ? pair.north : pair.south) = rows[ring];
  }
  return pairs;
}

}  // namespace

Phases::Phases(Context const& context, Grid const& grid, Band const& band, int most_fields)
    : ranks_(context.ranks()),
      rings_(grid.rings()),
      own_rings_(ring_counts(grid, ranks_).count(context.rank())),
      orders_(band.mmax() + 1),
      columns_(columns(context, grid, band)),
      pair_rows_(to_device(context.exec(), "quadriga::sphere::pair_rows", pair_rows(grid, ranks_))),
      of_orders_(zeros<Complex>(context.exec(), "quadriga::sphere::order_phases", most_fields * rings_ * columns_)),
      of_rings_(ranks_ == 1 ? of_orders_
                            : zeros<Complex>(context.exec(), "quadriga::sphere::ring_phases",
                                             most_fields * own_rings_ * orders_)),
      exchange_(context) {
  Partition const rings = ring_counts(grid, ranks_), orders = Partition::even(orders_, ranks_);
  for (int fields = 0; fields <= most_fields; ++fields) {
    by_ring_owner_.push_back(scaled(rings, fields * columns_));
    by_order_owner_.push_back(scaled(orders, fields * own_rings_));
  }
}

MemoryNeed Phases::memory_need(Context const& context, Grid const& grid, Band const& band, Index most_fields) {
  Index const own_rings = context.ranks() == 1 ? 0 : ring_counts(grid, context.ranks()).count(context.rank());
  Index const elements = columns(context, grid, band) * grid.rings() + own_rings * (band.mmax() + 1);
  double const bytes = static_cast<double>(elements * most_fields) * sizeof(Complex);
  // Either of the exchange's two buffers may have to hold the larger side, and has room to grow.
  return {bytes, context.ranks() > 1 && !context.mpi_reads_device() ? 1.5 * bytes : 0};
}

bool Phases::are_spectra(Context const& context, Grid const& grid, Band const& band) {
  return context.ranks() == 1 && grid.is_regular() && 2 * band.mmax() < grid.nphi() &&
         grid.nphi() <= 4 * (band.mmax() + 1);  // With few orders, padding every ring at once would be a waste.
}

Index Phases::columns(Context const& context, Grid const& grid, Band const& band) {
  return are_spectra(context, grid, band) ? grid.nphi() / 2 + 1
                                          : LocalBand(band, context.rank(), context.ranks()).orders();
}

std::vector<int> Phases::ring_rows(Grid const& grid, int ranks) {
  Partition const rings = ring_counts(grid, ranks);
  std::vector<Index> next(rings.offsets().begin(), rings.offsets().end());
  std::vector<int> rows;
  for (Index ring = 0; ring < grid.rings(); ++ring) {
    rows.push_back(static_cast<int>(next[LocalGrid::owner(grid, ring, ranks)]++));
  }
  return rows;
}

// One rank keeps each field whole, for the FFT. Several keep each ring's fields together, for the exchange.

OrderPhases Phases::by_order(int fields) const {
  if (ranks_ == 1) return {of_orders_.data(), columns_, rings_ * columns_, pair_rows_.data()};
  return {of_orders_.data(), fields * columns_, columns_, pair_rows_.data()};
}

RingPhases Phases::by_ring(int fields) const {
  int const orders = static_cast<int>(orders_), stride = static_cast<int>(columns_);
  if (ranks_ == 1) return {of_rings_.data(), rings_, 1, stride, 0, 0, fields};
  return {of_rings_.data(), own_rings_, ranks_, orders / ranks_, orders % ranks_, 0, fields};
}

Index Phases::most_elements(int fields) const { return fields * (ceil_div(rings_, ranks_) + 2) * (orders_ + ranks_); }

void Phases::start_to_rings(int fields) {
  if (ranks_ == 1) return;
  exchange_.start(of_orders_, by_ring_owner_[fields], of_rings_, by_order_owner_[fields], most_elements(fields));
}

void Phases::start_to_orders(int fields) {
  if (ranks_ == 1) return;
  exchange_.start(of_rings_, by_order_owner_[fields], of_orders_, by_ring_owner_[fields], most_elements(fields));
}

}  // namespace quadriga::sphere::detail
