// A residual beside the terms of its own row, (|A| |x| + |b|)_i. That ratio has no units (Oettli and Prager, Numer.
// Math. 6, 1964). Residuals are given as a unit vector and a norm. R is float or double, and all is collective.
#pragma once

#include "quadriga/core/krylov/driver/problem.hpp"
#include "quadriga/core/krylov/driver/procedure.hpp"

namespace quadriga::krylov::detail {

/// Sets `sizes` to |x| and `terms` to |A| |x| + |b|.
template <class R>
void sum_terms(Exec const& exec, Magnitudes const& a, Equations<R> const& equations, Vector<R> const& x,
               Vector<double> const& sizes, Vector<double> const& terms);

/// The largest |r_i| / terms_i.
template <class R>
[[nodiscard]] double backward_error(Context const& context, Vector<R> const& r, double r_norm,
                                    Vector<double> const& terms);

/// The 2-norm of sizes_i / terms_i.
[[nodiscard]] double weighted_norm(dense::FusedReduction& reduction, Vector<double> const& sizes,
                                   Vector<double> const& terms);

/// Lowers each of `terms` to at most `allowance` above its element of `bounds`.
void limit_terms(Exec const& exec, Vector<double> const& terms, Vector<double> const& bounds, double allowance);

/// Sets each element of r that is at most `share` of its terms to zero, and with it those terms.
template <class R>
void drop_rounding_errors(Exec const& exec, Vector<R> const& r, double r_norm, Vector<double> const& terms,
                          double share);

/// Adds to each number of r a random one of at most `share` of its terms. `first` is this rank's first number.
template <class R>
void add_rounding_errors(Exec const& exec, Vector<R> const& r, Vector<double> const& terms, double share, Index first);

}  // namespace quadriga::krylov::detail
