// Ways to make a matrix's rows on the device. All are collective, and share the rows evenly.
#pragma once

#include <cstdint>

#include "quadriga/core/krylov/operator.hpp"

namespace quadriga::krylov {

/// The 7-point Laplacian on a cube of side^3 points: 6 on the diagonal and -1 for each neighbour.
[[nodiscard]] sparse::Rows<double> poisson3d(Context const& context, Index side);

/// R + R^T, where R is uniform in [0, 1). A seed gives the same matrix on any rank count.
[[nodiscard]] DenseRows<double> dense_symmetric(Context const& context, Index size, std::uint64_t seed);

/// The same matrix with its zeros stored.
[[nodiscard]] DenseRows<double> to_dense(Context const& context, sparse::Rows<double> const& rows);

/// A share of a vector whose items all have one value.
[[nodiscard]] Vector<double> constant(Context const& context, Partition const& shares, double value);

}  // namespace quadriga::krylov
