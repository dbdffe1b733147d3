// From one level of smoothed-aggregation multigrid to the next. W is double or ComplexDouble. All is collective.
#pragma once

#include "quadriga/core/krylov/operator.hpp"

namespace quadriga::krylov::detail {

template <class W>
struct Prolongation {
  Partition coarse_shares;
  sparse::Rows<W> rows;
};

/// Each rank gathers its own rows into aggregates of strongly coupled ones. A coarse unknown is a constant on one
/// aggregate, smoothed by a step of Jacobi. `bound` is near the spectral radius of D^-1 A.
template <Scalar W>
[[nodiscard]] Prolongation<W> smoothed_prolongation(Context const& context, sparse::Rows<W> const& a,
                                                    Vector<W> const& inverse_diagonal, double bound);

/// The inverse of a small matrix, which every rank forms whole. If pivots fall to `negligible`, the matrix is taken
/// to be singular, as in dense::invert().
template <Scalar W>
[[nodiscard]] DenseRows<W> small_inverse(Context const& context, sparse::Rows<W> const& a, double negligible);

}  // namespace quadriga::krylov::detail
