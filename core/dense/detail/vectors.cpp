#include "quadriga/core/dense/vectors.hpp"

#include <cmath>

#include "quadriga/core/runtime/random.hpp"

namespace quadriga::dense {
namespace {

template <class R>
struct ScaledSquare {
  R const* x;
  double scale;
  KOKKOS_INLINE_FUNCTION void operator()(Index i, Sums<1>& sums) const { sums[0] += (scale * x[i]) * (scale * x[i]); }
};

/// The reciprocal of a tiny divisor would overflow.
template <class R>
void divide(Exec const& exec, Vector<R> const& x, double divisor) {
  Kokkos::parallel_for(
      "quadriga::dense::divide"_label, range(exec, length(x)), QUADRIGA_LAMBDA(Index i) { x(i) = R(x(i) / divisor); });
}

}  // namespace

template <class R>
double dot(FusedReduction& reduction, Vector<R> const& x, Vector<R> const& y) {
  return reduction.sum<1>(
      "quadriga::dense::dot"_label, length(x),
      QUADRIGA_LAMBDA(Index i, Sums<1> & sums) { sums[0] += double(x(i)) * y(i); })[0];
}

template <class R>
double norm(FusedReduction& reduction, ConstVector<R> const& x) {
  auto const squares = [&](double scale) {
    return reduction.sum<1>("quadriga::dense::norm"_label, length(x), ScaledSquare<R>{x.data(), scale})[0];
  };
  double const plain = squares(1);
  if (plain >= 0x1p-900 && plain <= 0x1p1000) return std::sqrt(plain);
  double const scale = plain < 1 ? 0x1p600 : 0x1p-600;
  return std::sqrt(squares(scale)) / scale;
}

template <class R>
void axpby(Exec const& exec, double a, std::type_identity_t<ConstVector<R>> const& x, double b, Vector<R> const& y) {
  Kokkos::parallel_for(
      "quadriga::dense::axpby"_label, range(exec, length(y)),
      QUADRIGA_LAMBDA(Index i) { y(i) = R(a * x(i) + (b == 0 ? 0 : b * y(i))); });
}

template <class R>
void scale_elements(Exec const& exec, ConstVector<double> const& factors, bool inverse, ConstVector<R> const& x,
                    Vector<R> const& y) {
  int const shift = length(y) > length(factors) ? 1 : 0;
  Kokkos::parallel_for(
      "quadriga::dense::scale_elements"_label, range(exec, length(y)),
      QUADRIGA_LAMBDA(Index i) { y(i) = R(inverse ? x(i) / factors(i >> shift) : x(i) * factors(i >> shift)); });
}

template <class R>
void take_magnitudes(Exec const& exec, ConstVector<R> const& x, Vector<double> const& sizes) {
  bool const complex = length(x) > length(sizes);
  Kokkos::parallel_for(
      "quadriga::dense::take_magnitudes"_label, range(exec, length(sizes)),
      QUADRIGA_LAMBDA(Index i) { sizes(i) = magnitude_at(x.data(), complex, i); });
}

template <class R>
double normalise(FusedReduction& reduction, Vector<R> const& x) {
  double const size = norm(reduction, x);
  if (size != 0) divide(reduction.exec(), x, size);
  return size;
}

template <class R>
double normalise_evenly(FusedReduction& reduction, Vector<R> const& x) {
  double const largest = largest_over(
      reduction.context(), "quadriga::dense::largest_element"_label, length(x),
      QUADRIGA_LAMBDA(Index i) { return math::fabs(double(x(i))); });
  if (!(largest > 0)) return normalise(reduction, x);
  divide(reduction.exec(), x, largest);
  return largest * normalise(reduction, x);
}

template <class R>
void draw_unit_vector(FusedReduction& reduction, Index first, Index draw, Vector<R> const& x) {
  Kokkos::parallel_for(
      "quadriga::dense::draw_vector"_label, range(reduction.exec(), length(x)),
      QUADRIGA_LAMBDA(Index i) { x(i) = R(2 * random_bits(0x6b72796c6f76, first + i, draw).uniform() - 1); });
  normalise(reduction, x);
}

#define QUADRIGA_INSTANTIATE(R)                                                                         \
  template double dot(FusedReduction&, Vector<R> const&, Vector<R> const&);                             \
  template double norm<R>(FusedReduction&, ConstVector<R> const&);                                      \
  template void axpby<R>(Exec const&, double, ConstVector<R> const&, double, Vector<R> const&);         \
  template void scale_elements<R>(Exec const&, ConstVector<double> const&, bool, ConstVector<R> const&, \
                                  Vector<R> const&);                                                    \
  template void take_magnitudes<R>(Exec const&, ConstVector<R> const&, Vector<double> const&);          \
  template double normalise(FusedReduction&, Vector<R> const&);                                         \
  template double normalise_evenly(FusedReduction&, Vector<R> const&);                                  \
  template void draw_unit_vector(FusedReduction&, Index, Index, Vector<R> const&);
QUADRIGA_INSTANTIATE(float)
QUADRIGA_INSTANTIATE(double)
#undef QUADRIGA_INSTANTIATE

}  // namespace quadriga::dense
