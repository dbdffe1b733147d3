#pragma once

#include "quadriga/core/sparse/halo.hpp"
#include "quadriga/core/sparse/rows.hpp"

namespace quadriga::sparse {

namespace detail {

/// Some of one rank's entries in CSR form, with columns that index an array on this rank.
template <class T>
struct Block {
  Vector<Index> rows;  ///< The row that each run of entries belongs to. Empty if there is a run for every row.
  Vector<Index> offsets;
  Vector<std::int32_t> columns;
  Vector<T> values;
};

}  // namespace detail

/// A distributed sparse matrix, laid out for products. A rank keeps the entries whose columns it owns apart from the
/// others, so that it multiplies by the former while the vector's items for the latter are on their way.
template <class T>
class Matrix {
 public:
  /// The columns of a square matrix are shared as its rows are, and otherwise evenly. A rank may use up to 2^31 - 1
  /// columns of its own, and as many of other ranks'. It may keep views of `rows`. Collective.
  Matrix(Context const& context, Rows<T> const& rows);

  [[nodiscard]] Partition const& row_shares() const { return row_shares_; }
  [[nodiscard]] Partition const& column_shares() const { return column_shares_; }

  /// y = A x. Collective and asynchronous.
  void multiply(ConstVector<T> const& x, Vector<T> const& y) const;

 private:
  Context const* context_;
  Partition row_shares_, column_shares_;
  detail::Block<T> own_, foreign_;
  mutable std::optional<Halo<T>> halo_;
};

}  // namespace quadriga::sparse
