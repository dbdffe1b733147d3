// The SpMV kernel for CSR on one rank, which matrices and graphs share. For a distributed matrix, see matrix.hpp.
#pragma once

#include <cstdint>

#include "quadriga/core/runtime/scalar.hpp"

namespace quadriga::sparse {

/// The entries [first, first + count), whose products add up to element `target` of y.
struct Segment {
  Index first;
  std::int32_t count, target;
};

/// The entries that one SpMV takes, and how threads share them. No segment should be much longer than 1000.
struct Segments {
  std::int32_t const* columns;
  Index count;
  Index const* offsets;           ///< Of CSR, if the segments are its rows.
  Segment const* list = nullptr;  ///< Otherwise the segments themselves.
  /// The lanes that share a segment: a power of two. With 0, which needs `offsets`, each warp chooses by the mean
  /// length of its rows. That suits rows that are sorted by length.
  int lanes = 0;
};

/// y = A x, or with `add` y += A x, with sums in double precision and in a fixed order. Where each warp chooses its
/// lanes, `values` may be null, which stands for ones. Reads a value and a 4-byte column for each entry, and x through
/// the cache. Asynchronous.
template <Scalar T>
void spmv(Exec const& exec, Segments const& segments, T const* values, T const* x, T* y, bool add = false);

}  // namespace quadriga::sparse
