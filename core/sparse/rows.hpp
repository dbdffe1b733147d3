// Sparse matrices as they are read, built and combined. For products with vectors, see matrix.hpp.
#pragma once

#include "quadriga/core/runtime/context.hpp"
#include "quadriga/core/runtime/scalar.hpp"
#include "quadriga/core/sparse/entry.hpp"

namespace quadriga::sparse {

/// This rank's rows of a sparse matrix in CSR form, with global column indices that ascend within each row.
template <class T>
struct Rows {
  Partition shares;  ///< Of the rows.
  Index columns = 0;
  Vector<Index> offsets;  ///< One more than this rank has rows, from 0.
  Vector<Index> indices;
  Vector<T> values;
};

/// Entries of a matrix by global indices, in any order and on any rank.
template <class T>
struct Triplets {
  Vector<Index> rows, columns;
  Vector<T> values;
};

/// Sends each of `entries` to the rank that has its row, and releases them. Entries at one place are summed.
/// Collective.
template <Scalar T>
[[nodiscard]] Rows<T> assemble(Context const& context, Partition const& shares, Index columns, Triplets<T>&& entries);

/// The indices of `entries`, with their values as the real parts. `imaginary` is empty, or has an element for each.
/// T is double or ComplexDouble.
template <Scalar T>
[[nodiscard]] Triplets<T> to_triplets(Exec const& exec, Vector<Entry> const& entries, Vector<double> const& imaginary);

/// The same matrix with values of another type. It shares the indices of `rows`.
template <Scalar To, Scalar From>
[[nodiscard]] Rows<To> converted(Exec const& exec, Rows<From> const& rows) {
  return {rows.shares, rows.columns, rows.offsets, rows.indices, quadriga::converted<To>(exec, rows.values)};
}

/// How a vector that the matrix multiplies is shared: as the rows are if it is square, and otherwise evenly.
[[nodiscard]] inline Partition column_shares(Partition const& row_partition, Index columns) {
  return columns == row_partition.total() ? row_partition : Partition::even(columns, row_partition.ranks());
}

/// CSR whose columns are numbered on this rank.
template <class T>
struct LocalRows {
  Vector<Index> offsets;
  Vector<std::int32_t> columns;
  Vector<T> values;
};

}  // namespace quadriga::sparse
