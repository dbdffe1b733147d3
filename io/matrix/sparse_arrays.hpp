// Reads the arrays of a sparse group onto the device, and checks them there. T is double or ComplexDouble.
// All is collective, and a fault is an InputError that names the first item which has one.
#pragma once

#include "quadriga/core/sparse/rows.hpp"
#include "quadriga/io/matrix/sparse_group.hpp"

namespace quadriga::io {

/// The entries as they are stored, about as many on each rank.
template <Scalar T>
[[nodiscard]] sparse::Triplets<T> read_triplets(Context const& context, SparseGroup const& group);

/// The matrix, with its rows shared evenly. CSR with ascending columns stays as it is, and all else is assembled.
template <Scalar T>
[[nodiscard]] sparse::Rows<T> read_rows(Context const& context, SparseGroup const& group);

}  // namespace quadriga::io
