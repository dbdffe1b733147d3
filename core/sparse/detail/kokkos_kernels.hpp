// The work on one rank that Kokkos Kernels does. Each call waits for the device.
#pragma once

#include <cstdint>

#include "quadriga/core/sparse/detail/numbering.hpp"

namespace quadriga::sparse::detail {

/// A B, where `b` has `width` columns. The columns within a row of the result ascend.
[[nodiscard]] LocalRows<double> local_spgemm(Exec const& exec, LocalRows<double> const& a, LocalRows<double> const& b,
                                             Index width);

/// Makes the columns within each row ascend, in place. T is double or ComplexDouble.
template <Scalar T>
void sort_rows(Exec const& exec, Rows<T> const& rows);

}  // namespace quadriga::sparse::detail
