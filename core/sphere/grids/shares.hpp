// How coefficients and maps are dealt over ranks. A part keeps the order of the whole, so one rank holds just that.
#pragma once

#include <cstddef>
#include <vector>

#include "quadriga/core/sphere/grids/grid.hpp"

namespace quadriga::sphere {

/// A rank's coefficients: those of the orders m = rank, rank + ranks, and so on. `slot` counts these orders from 0.
class LocalBand {
 public:
  LocalBand(Band const& band, int rank, int ranks)
      : lmax_(band.lmax()), rank_(rank), ranks_(ranks), orders_((band.mmax() + ranks - rank) / ranks) {}

  [[nodiscard]] constexpr Index lmax() const { return lmax_; }
  [[nodiscard]] constexpr Index orders() const { return orders_; }
  [[nodiscard]] constexpr Index order(Index slot) const { return rank_ + slot * ranks_; }

  /// The part holds the degrees of an order, from l = m up, at [first, first + degrees).
  [[nodiscard]] constexpr Index first(Index slot) const {
    return slot * (lmax_ + 1 - rank_) - ranks_ * (slot * (slot - 1) / 2);
  }
  [[nodiscard]] constexpr Index degrees(Index slot) const { return lmax_ + 1 - order(slot); }
  [[nodiscard]] constexpr Index size() const { return first(orders_); }

 private:
  Index lmax_, rank_, ranks_, orders_;
};

/// A rank's pixels: those of the ring pairs p = rank, rank + ranks, and so on. `row` counts their rings from the north.
class LocalGrid {
 public:
  LocalGrid(Grid const& grid, int rank, int ranks);

  [[nodiscard]] static int owner(Grid const& grid, Index ring, int ranks) {
    return static_cast<int>(grid.pair_of(ring) % ranks);
  }

  [[nodiscard]] Index rows() const { return std::ssize(rings_); }
  [[nodiscard]] Index ring(Index row) const { return rings_[row]; }

  /// The part holds a row's pixels at [first(row), first(row + 1)).
  [[nodiscard]] Index first(Index row) const { return firsts_[row]; }
  [[nodiscard]] Index size() const { return firsts_.back(); }

  /// The row that has the pixel at `place` in the part.
  [[nodiscard]] Index row_of(Index place) const;

 private:
  std::vector<Index> rings_, firsts_{0};
};

/// Throws InputError unless an argument has as many `elements`, such as "pixels", as this rank's parts do.
void require_part_size(char const* elements, std::size_t given, Index expected);

}  // namespace quadriga::sphere
