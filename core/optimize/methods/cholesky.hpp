// The Cholesky factorisation of CMA-ES, by one block, inside a launch that is replayed.
//
// KokkosBatched has no dense Cholesky: 3.4 has none at all, and 4.7 only one for banded matrices on a single thread.
// Its TeamLU would give the factor for twice the arithmetic and twice the barriers; bench-libraries compares them.
#pragma once

#include "quadriga/core/device/launch.hpp"

namespace quadriga::optimize::detail {

/// A square of a matrix in the registers of a block of `threads`. A thread has a few neighbouring entries of one row.
class MatrixTile {
 public:
  static constexpr int edge = 32, lanes = runs_on_host ? 1 : edge, groups = runs_on_host ? 1 : 8;
  static constexpr int threads = lanes * groups;

  KOKKOS_FORCEINLINE_FUNCTION MatrixTile(device::Block const& block, int rows, int columns)
      : lane_(block.thread % lanes),
        first_(block.thread / lanes * own_columns),
        rows_(lesser(rows, int{edge})),
        columns_(lesser(columns, int{edge})) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int columns() const { return columns_; }

  /// Calls use(entry, row, column) for this thread's entries.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(Use const& use) {
    at_least(0, edge, [&](double& entry, int i, int j) {
      if (runs_on_host || (i < rows_ && j < columns_)) use(entry, i, j);
    });
  }

  /// The same for the columns `from` to `end`. A GPU saves the tests, and calls it for all of the square.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void at_least(int from, int end, Use const& use) {
    if constexpr (runs_on_host) {
      for (int j = from; j < lesser(end, columns_); ++j) {
        for (int i = 0; i < rows_; ++i) use(entries_[j][i], i, j);
      }
    } else {
      QUADRIGA_UNROLL
      for (int c = 0; c < own_columns; ++c) use(entries_[c][0], lane_, first_ + c);
    }
  }

 private:
  static constexpr int own_columns = edge / groups;

  int lane_, first_, rows_, columns_;
  double entries_[own_columns][edge / lanes] = {};
};

/// The shared memory of block_cholesky(): tiles of L D by columns, and the inverse roots of D.
struct alignas(16) CholeskyTiles {
  double diagonal[MatrixTile::edge][MatrixTile::edge], below[MatrixTile::edge][MatrixTile::edge];
  double scales[MatrixTile::edge];
  int is_singular;
};

/// Makes a tile's columns of L D in `finished`, with one barrier for each. That is `diagonal` for the diagonal tile.
KOKKOS_FORCEINLINE_FUNCTION void eliminate(device::Block const& block, MatrixTile& tile,
                                           double (*finished)[MatrixTile::edge],
                                           double const (*diagonal)[MatrixTile::edge]) {
  for (int k = 0; k < tile.columns(); ++k) {
    tile.at_least(k, k + 1, [&](double entry, int i, int j) {
      if (j == k) finished[k][i] = entry;
    });
    block.sync();
    double const inverse = 1 / diagonal[k][k];
    tile.at_least(k + 1, MatrixTile::edge,
                  [&](double& entry, int i, int j) { entry -= finished[k][i] * diagonal[k][j] * inverse; });
  }
}

/// Sets the lower triangle of `factor` from that of the n x n `matrix`. Both are stored by columns of `rows` elements.
/// If the matrix is too nearly singular, it returns false, and leaves the columns from some tile on as they were.
KOKKOS_FORCEINLINE_FUNCTION bool block_cholesky(device::Block const& block, int n, int rows, double const* matrix,
                                                double* factor, CholeskyTiles& shared) {
  if (block.thread == 0) shared.is_singular = 0;
  for (int left = 0; left < n; left += MatrixTile::edge) {
    for (int top = left; top < n; top += MatrixTile::edge) {
      if (top > 0) block.sync();
      int const corner = left * rows + top;
      MatrixTile tile(block, n - top, n - left);
      tile.for_each([&](double& entry, int i, int j) { entry = matrix[corner + j * rows + i]; });
      for (double const* column = factor; column < factor + left * rows; column += rows)
        tile.for_each([&](double& entry, int i, int j) { entry -= column[top + i] * column[left + j]; });
      auto* const finished = top == left ? shared.diagonal : shared.below;
      eliminate(block, tile, finished, shared.diagonal);
      if (top == left) {
        for (int j = block.thread; j < tile.columns(); j += MatrixTile::threads) {
          if (!(shared.diagonal[j][j] > 1e-15 * matrix[corner + j * rows + j])) shared.is_singular = 1;
          shared.scales[j] = 1 / math::sqrt(shared.diagonal[j][j]);
        }
        block.sync();
        if (shared.is_singular != 0) return false;
      }
      tile.for_each([&](double /*entry*/, int i, int j) {
        if (top + i >= left + j) factor[corner + j * rows + i] = finished[j][i] * shared.scales[j];
      });
    }
  }
  return true;
}

}  // namespace quadriga::optimize::detail
