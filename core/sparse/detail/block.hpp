// The layouts in which one rank multiplies its entries by an array that it holds.
#pragma once

#include <cstdint>
#include <vector>

#include "quadriga/core/dense/magnitudes.hpp"
#include "quadriga/core/sparse/rows.hpp"
#include "quadriga/core/sparse/spmv.hpp"

namespace quadriga::sparse::detail {

/// Segments of like length, each of which `lanes` threads of a GPU share.
struct SegmentGroup {
  int lanes = 1;
  Vector<Segment> segments;
};

/// CSR, and how its rows are dealt to threads.
struct ByRows {
  Vector<Index> offsets;
  Vector<std::int32_t> columns;
  int lanes = 0;                     ///< For each row, if the rows are alike. Otherwise it is 0, and the rest is set.
  std::vector<SegmentGroup> groups;  ///< Of whole rows.
  SegmentGroup pieces;               ///< Of the longest rows. Their targets are partial sums.
  Vector<Segment> joins;             ///< Segments of those partial sums.
  /// Where a few columns have most entries: the columns in use, from the busiest down. `columns` then index this list,
  /// and x is first gathered in its order, so that its busy elements share cache lines.
  Vector<std::int32_t> gathered;

  [[nodiscard]] Index workspace_elements() const { return length(pieces.segments) + length(gathered); }
};

/// Whole diagonals, which need no column indices. The values of `slice` rows lie together, diagonal after diagonal.
struct ByDiagonals {
  static constexpr int slice = runs_on_host ? 16 : 32;
  Vector<std::int32_t> shifts;  ///< Each diagonal's column minus row, ascending. Empty if this is not the layout.

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index place(Index row, Index diagonal) const {
    return (row / slice * length(shifts) + diagonal) * slice + row % slice;
  }
};

template <class T>
struct Block {
  Index height = 0, width = 0;
  bool adds = false;  ///< The product is added to y, and rows without entries are not touched.
  ByRows by_rows;
  ByDiagonals by_diagonals;
  Vector<T> values;
  Vector<T> workspace;

  [[nodiscard]] bool is_by_diagonals() const { return length(by_diagonals.shifts) > 0; }
};

/// Deals out the rows of CSR. It may renumber `columns`. With `skip_empty`, rows without entries get no thread.
[[nodiscard]] ByRows deal_rows(Exec const& exec, Vector<Index> const& offsets, Vector<std::int32_t> const& columns,
                               Index width, bool skip_empty);

/// The diagonals that hold the entries of CSR, if they are few and take less memory than it does. Otherwise none.
[[nodiscard]] ByDiagonals find_diagonals(Exec const& exec, Vector<Index> const& offsets,
                                         Vector<std::int32_t> const& columns, Index value_bytes);

/// The values of CSR in that layout.
template <Scalar T>
[[nodiscard]] Vector<T> spread_on_diagonals(Exec const& exec, ByDiagonals const& layout, Vector<Index> const& offsets,
                                            Vector<std::int32_t> const& columns, Vector<T> const& values);

/// y = B x, or y += B x, with sums in double precision. Asynchronous.
template <Scalar T>
void spmv_by_rows(Exec const& exec, Block<T> const& block, ConstVector<T> const& x, Vector<T> const& y);
template <Scalar T>
void spmv_by_diagonals(Exec const& exec, Block<T> const& block, ConstVector<T> const& x, Vector<T> const& y);

/// The product with the measures of a block's entries, in either layout. Asynchronous.
template <Scalar T>
void add_magnitudes(Exec const& exec, Block<T> const& block, dense::MagnitudeProduct const& product,
                    ConstVector<double> const& x, Vector<double> const& y);

}  // namespace quadriga::sparse::detail
