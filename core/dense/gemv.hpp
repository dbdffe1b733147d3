// GEMV: products of a vector with a block of a dense matrix on one rank, with sums in double precision. They are
// asynchronous.
#pragma once

#include "quadriga/core/dense/magnitudes.hpp"

namespace quadriga::dense {

template <class T>
struct MatrixView {
  T const* values;
  Index height, width;
  Index stride;  ///< From one row to the next.
};

/// y = A x, or y += A x. Reads `a` once, and x from the cache.
template <Scalar T>
void gemv(Exec const& exec, MatrixView<T> const& a, T const* x, bool add, Vector<T> const& y);

/// Adds the product with the measures of the entries of `a` to y.
template <Scalar T>
void add_magnitudes(Exec const& exec, MatrixView<T> const& a, MagnitudeProduct const& product, double const* x,
                    double* y);

/// The workspace of hemv(), if the square block `a` is exactly Hermitian and large enough to gain by it.
/// Otherwise it is empty. Waits for the device.
template <Scalar T>
[[nodiscard]] Vector<Wide<T>> plan_hemv(Exec const& exec, MatrixView<T> const& a);

/// y = A x. Reads the lower half of `a` once.
template <Scalar T>
void hemv(Exec const& exec, MatrixView<T> const& a, T const* x, Vector<Wide<T>> const& workspace, Vector<T> const& y);

}  // namespace quadriga::dense
