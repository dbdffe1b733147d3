// Whole-vector operations for the work between cycles. Those that return a number are collective and wait for it.
#pragma once

#include "quadriga/core/krylov/detail/sweep.hpp"
#include "quadriga/core/krylov/operator.hpp"

namespace quadriga::krylov::detail {

[[nodiscard]] double dot(Sweeper& sweeper, ConstVector<double> const& x, ConstVector<double> const& y);

/// The 2-norm, with no overflow or underflow on the way.
[[nodiscard]] double norm(Sweeper& sweeper, ConstVector<double> const& x);

/// y = a x + b y. With b = 0, y need not be set.
void combine(Exec const& exec, double a, ConstVector<double> const& x, double b, Vector<double> const& y);

/// y = x / divisor, which is safe where 1 / divisor would overflow. They may be one vector.
void divide(Exec const& exec, ConstVector<double> const& x, double divisor, Vector<double> const& y);

/// Estimates |A| from below with a few products, which also show whether A is symmetric. Overwrites the three vectors.
/// Throws InputError if it is not.
[[nodiscard]] double probe_symmetric(Sweeper& sweeper, Operator<double> const& a, Vector<double> const& u,
                                     Vector<double> const& v, Vector<double> const& product);

}  // namespace quadriga::krylov::detail
