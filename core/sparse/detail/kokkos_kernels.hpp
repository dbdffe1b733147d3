// The work on one rank that Kokkos Kernels does. Each call waits for the device.
#pragma once

#include <cstdint>

#include "quadriga/core/sparse/detail/numbering.hpp"

namespace quadriga::sparse::detail {

/// A B, where `b` has `width` columns. The columns within a row of the result are in no order.
[[nodiscard]] LocalRows<double> local_product(Exec const& exec, LocalRows<double> const& a, LocalRows<double> const& b,
                                              Index width);

/// A maximal set of vertices of a symmetric graph of which no two are within two edges of each other, ascending.
[[nodiscard]] Vector<std::int32_t> distant_vertices(Exec const& exec, Vector<Index> const& offsets,
                                                    Vector<std::int32_t> const& neighbours);

}  // namespace quadriga::sparse::detail
