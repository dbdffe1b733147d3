#pragma once

#include "quadriga/core/runtime/context.hpp"
#include "quadriga/core/runtime/vector.hpp"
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

/// Sends each of `entries`, which any rank may hold, to the rank that has its row. Entries at one place are summed.
/// Rows are shared evenly. Collective.
[[nodiscard]] Rows<double> assemble(Context const& context, Index rows, Index columns, Vector<Entry> entries);

}  // namespace quadriga::sparse
