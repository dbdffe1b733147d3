// What a few products with random vectors show of an operator. All is collective, and overwrites the vectors given.
#pragma once

#include <limits>

#include "quadriga/core/dense/vectors.hpp"
#include "quadriga/core/krylov/methods/map.hpp"

namespace quadriga::krylov::detail {

/// Applies `a` to a unit vector, and makes the result one too. Returns the gain |Av|.
template <class R>
double gain_of(dense::FusedReduction& reduction, Map<R> const& a, Vector<R> const& x, Vector<R> const& y) {
  a(x, y);
  double const gain = dense::normalise(reduction, y);
  if (std::isfinite(gain)) return gain;
  throw InputError("a product with the matrix or its preconditioner is not finite; scale the matrix");
}

/// Whether the square `a` is symmetric, up to rounding.
template <class R>
bool probe_symmetry(dense::FusedReduction& reduction, Map<R> const& a, Vector<R> const& u, Vector<R> const& v,
                    Vector<R> const& product) {
  dense::draw_unit_vector(reduction, a.first_column, 0, u);
  dense::draw_unit_vector(reduction, a.first_column, 1, v);
  double const of_v = gain_of(reduction, a, v, product), u_a_v = of_v * dense::dot(reduction, u, product);
  double const of_u = gain_of(reduction, a, u, product), v_a_u = of_u * dense::dot(reduction, v, product);
  // Rounding makes the two differ by about epsilon |A| / root, and a lopsided entry by its excess / root^2.
  double const root = std::sqrt(double(reduction.context().comm().all_reduce(a.rows, Reduce::sum)));
  double const tolerance = std::max(1e-11, 30.0 * std::numeric_limits<R>::epsilon());
  return std::abs(u_a_v - v_a_u) * root <= tolerance * std::max(of_u, of_v);
}

struct Gains {
  double largest = 0;            ///< Of any one product with the first operator.
  double first = 0, second = 0;  ///< Of the last product with each.
};

/// Power iteration with two operators in turn: from x to y, and back.
template <class R>
Gains power_iteration(dense::FusedReduction& reduction, Map<R> const& first, Map<R> const& second, int steps,
                      Vector<R> const& x, Vector<R> const& y) {
  Gains gains;
  dense::draw_unit_vector(reduction, first.first_column, 0, x);
  for (int step = 0; step < steps; ++step) {
    gains.first = gain_of(reduction, first, x, y);
    gains.second = gain_of(reduction, second, y, x);
    gains.largest = std::max(gains.largest, gains.first);
  }
  return gains;
}

}  // namespace quadriga::krylov::detail
