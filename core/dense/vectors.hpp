// Dot products, norms and updates of distributed vectors. R is float or double.
// Those that return a number are collective and wait for it.
#pragma once

#include "quadriga/core/dense/fused_reduction.hpp"
#include "quadriga/core/device/reduce.hpp"

namespace quadriga::dense {

template <class R>
[[nodiscard]] double dot(FusedReduction& reduction, Vector<R> const& x, Vector<R> const& y);

/// The 2-norm, with no overflow or underflow on the way.
template <class R>
[[nodiscard]] double norm(FusedReduction& reduction, ConstVector<R> const& x);

template <class R>
requires(!std::is_const_v<R>) [[nodiscard]] double norm(FusedReduction& reduction, Vector<R> const& x) {
  return norm<R>(reduction, ConstVector<R>(x));
}

/// y = a x + b y. With b = 0, y need not be set. They may be one vector.
template <class R>
void axpby(Exec const& exec, double a, std::type_identity_t<ConstVector<R>> const& x, double b, Vector<R> const& y);

/// Multiplies each element of x, real or complex, by its factor, or with `inverse` divides it. y may be x.
template <class R>
void scale_elements(Exec const& exec, ConstVector<double> const& factors, bool inverse, ConstVector<R> const& x,
                    Vector<R> const& y);

/// |x_i|, where a complex element is two numbers.
template <class R>
KOKKOS_INLINE_FUNCTION double magnitude_at(R const* x, bool complex, Index i) {
  return complex ? math::hypot(double(x[2 * i]), double(x[2 * i + 1])) : math::fabs(double(x[i]));
}

/// Sets `sizes` to the magnitudes of the elements of x, real or complex.
template <class R>
void take_magnitudes(Exec const& exec, ConstVector<R> const& x, Vector<double> const& sizes);

/// Divides x by its norm unless that is zero, and returns the norm.
template <class R>
double normalise(FusedReduction& reduction, Vector<R> const& x);

/// The same, after first dividing x by its largest element, so that multiples of a constant vector agree to the last
/// bit.
template <class R>
double normalise_evenly(FusedReduction& reduction, Vector<R> const& x);

/// The largest of all ranks' term(i), which are not negative.
template <class Term>
[[nodiscard]] double largest_over(Context const& context, std::string const& label, Index count, Term const& term) {
  return context.comm().all_reduce(greater(0.0, device::max_over<double>(context.exec(), label, count, term)),
                                   Reduce::max);
}

/// Sets x to a random unit vector that depends on `draw`, and not on the ranks. `first` is this rank's first element.
template <class R>
void draw_unit_vector(FusedReduction& reduction, Index first, Index draw, Vector<R> const& x);

}  // namespace quadriga::dense
