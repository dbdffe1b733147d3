// Ways to make a matrix's rows on the device. All are collective. The generators share the rows evenly.
#pragma once

#include <cstdint>

#include "quadriga/core/krylov/operator.hpp"

namespace quadriga::krylov {

/// The 7-point Laplacian on a cube of side^3 points: 6 on the diagonal and -1 for each neighbour.
[[nodiscard]] sparse::Rows<double> poisson3d(Context const& context, Index side);

/// R + R^T, where R is uniform in [0, 1). A seed gives the same matrix on any rank count.
[[nodiscard]] DenseRows<double> dense_symmetric(Context const& context, Index size, std::uint64_t seed);

/// The same matrix with its zeros stored, and without them. T is double or ComplexDouble.
template <Scalar T>
[[nodiscard]] DenseRows<T> to_dense(Context const& context, sparse::Rows<T> const& rows);
template <Scalar T>
[[nodiscard]] sparse::Rows<T> to_sparse(Context const& context, DenseRows<T> const& rows);

/// This rank's part of a column, such as one of several right-hand sides. T is double or ComplexDouble.
template <Scalar T>
[[nodiscard]] Vector<T> column_of(Context const& context, DenseRows<T> const& rows, Index column);

/// Throws InputError if the largest of a matrix's values is too large or too small for single precision.
void require_single_range(Context const& context, ConstVector<double> const& values);

/// A part of a vector whose elements all have one value.
[[nodiscard]] Vector<double> constant(Context const& context, Partition const& shares, double value);

}  // namespace quadriga::krylov
