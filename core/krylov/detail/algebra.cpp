#include "quadriga/core/krylov/detail/algebra.hpp"

#include <cmath>

#include "quadriga/core/runtime/kernel_lambda.hpp"
#include "quadriga/core/runtime/random.hpp"

namespace quadriga::krylov::detail {

double dot(Sweeper& sweeper, ConstVector<double> const& x, ConstVector<double> const& y) {
  return sweeper.sum<1>(
      "quadriga::krylov::dot"_label, QUADRIGA_LAMBDA(Index i, Sums<1> & sums) { sums[0] += x(i) * y(i); })[0];
}

double norm(Sweeper& sweeper, ConstVector<double> const& x) {
  // The squares are summed at three scales at once, and one of them is in range.
  constexpr double up = 0x1p600, down = 0x1p-600;
  Sums<3> const squares = sweeper.sum<3>(
      "quadriga::krylov::norm"_label, QUADRIGA_LAMBDA(Index i, Sums<3> & sums) {
        double const size = math::fabs(x(i));
        sums[0] += size * size;
        if (size > 0x1p400) sums[1] += (size * down) * (size * down);
        if (size < 0x1p-400) sums[2] += (size * up) * (size * up);
      });
  if (squares[0] > 0x1p1000) return std::sqrt(squares[1]) * up;
  return squares[0] < 0x1p-900 ? std::sqrt(squares[2]) * down : std::sqrt(squares[0]);
}

void combine(Exec const& exec, double a, ConstVector<double> const& x, double b, Vector<double> const& y) {
  Kokkos::parallel_for(
      "quadriga::krylov::combine"_label, range(exec, length(y)),
      QUADRIGA_LAMBDA(Index i) { y(i) = a * x(i) + (b == 0 ? 0 : b * y(i)); });
}

void divide(Exec const& exec, ConstVector<double> const& x, double divisor, Vector<double> const& y) {
  Kokkos::parallel_for(
      "quadriga::krylov::divide"_label, range(exec, length(y)), QUADRIGA_LAMBDA(Index i) { y(i) = x(i) / divisor; });
}

double probe_symmetric(Sweeper& sweeper, Operator<double> const& a, Vector<double> const& u, Vector<double> const& v,
                       Vector<double> const& product) {
  Exec const& exec = sweeper.context().exec();
  Index const first = a.shares().first(sweeper.context().rank());
  double const root = std::sqrt(double(a.shares().total()));
  Kokkos::parallel_for(
      "quadriga::krylov::draw_probes"_label, range(exec, length(u)), QUADRIGA_LAMBDA(Index i) {
        RandomBits const bits = random_bits(0x6b72796c6f76, first + i);
        u(i) = (2 * bits.uniform(0) - 1) / root;
        v(i) = (2 * bits.uniform(1) - 1) / root;
      });
  a.apply(v, product);
  double const u_a_v = dot(sweeper, u, product);

  // Power iteration from u, whose first product serves both purposes.
  constexpr int steps = 5;
  double estimate = 0, v_a_u = 0, length_u = norm(sweeper, u);
  for (int step = 0; step < steps && length_u > 0; ++step) {
    a.apply(u, product);
    if (step == 0) v_a_u = dot(sweeper, v, product);
    double const stretched = norm(sweeper, product);
    if (!std::isfinite(stretched)) throw InputError("a product with the matrix is not finite; scale the matrix down");
    estimate = std::max(estimate, stretched / length_u);
    length_u = stretched > 0 ? 1 : 0;
    if (stretched > 0) divide(exec, product, stretched, u);
  }
  // Rounding makes the two differ by about 1e-16 |A| / root, and a lopsided entry by its excess / root^2.
  if (std::abs(u_a_v - v_a_u) * root > 1e-11 * estimate) {
    throw InputError(
        "the matrix is not symmetric, and cg and minres-qlp need it to be; a Matrix Market file that "
        "stores one triangle must say 'symmetric' in its banner");
  }
  return estimate;
}

}  // namespace quadriga::krylov::detail
