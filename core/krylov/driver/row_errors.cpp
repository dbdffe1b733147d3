#include "quadriga/core/krylov/driver/row_errors.hpp"

#include "quadriga/core/runtime/random.hpp"

namespace quadriga::krylov::detail {

template <class R>
void sum_terms(Exec const& exec, Magnitudes const& a, Equations<R> const& equations, Vector<R> const& x,
               Vector<double> const& sizes, Vector<double> const& terms) {
  dense::take_magnitudes<R>(exec, x, sizes);
  equations.sizes_of_b(terms);
  a.add({}, sizes, terms);
}

template <class R>
double backward_error(Context const& context, Vector<R> const& r, double r_norm, Vector<double> const& terms) {
  bool const complex = length(r) > length(terms);
  return dense::largest_over(
      context, "quadriga::krylov::backward_error"_label, length(terms), QUADRIGA_LAMBDA(Index i) {
        return terms(i) > 0 ? r_norm * dense::magnitude_at(r.data(), complex, i) / terms(i) : 0;
      });
}

double weighted_norm(dense::FusedReduction& reduction, Vector<double> const& sizes, Vector<double> const& terms) {
  return std::sqrt(reduction.sum<1>(
      "quadriga::krylov::weighted_norm"_label, length(terms), QUADRIGA_LAMBDA(Index i, dense::Sums<1> & sums) {
        double const ratio = terms(i) > 0 ? sizes(i) / terms(i) : 0;
        sums[0] += ratio * ratio;
      })[0]);
}

void limit_terms(Exec const& exec, Vector<double> const& terms, Vector<double> const& bounds, double allowance) {
  Kokkos::parallel_for(
      "quadriga::krylov::limit_terms"_label, range(exec, length(terms)),
      QUADRIGA_LAMBDA(Index i) { terms(i) = math::fmin(terms(i), bounds(i) + allowance); });
}

template <class R>
void drop_rounding_errors(Exec const& exec, Vector<R> const& r, double r_norm, Vector<double> const& terms,
                          double share) {
  bool const complex = length(r) > length(terms);
  Kokkos::parallel_for(
      "quadriga::krylov::drop_rounding_errors"_label, range(exec, length(terms)), QUADRIGA_LAMBDA(Index i) {
        if (r_norm * dense::magnitude_at(r.data(), complex, i) > share * terms(i)) return;
        terms(i) = 0;
        r(complex ? 2 * i : i) = r(complex ? 2 * i + 1 : i) = 0;
      });
}

template <class R>
void add_rounding_errors(Exec const& exec, Vector<R> const& r, Vector<double> const& terms, double share, Index first) {
  int const shift = length(r) > length(terms) ? 1 : 0;
  Kokkos::parallel_for(
      "quadriga::krylov::add_rounding_errors"_label, range(exec, length(r)), QUADRIGA_LAMBDA(Index i) {
        r(i) = R(r(i) + share * terms(i >> shift) * (2 * random_bits(0x6e6f697365, first + i).uniform() - 1));
      });
}

#define QUADRIGA_INSTANTIATE(R)                                                                             \
  template void sum_terms(Exec const&, Magnitudes const&, Equations<R> const&, Vector<R> const&,            \
                          Vector<double> const&, Vector<double> const&);                                    \
  template double backward_error(Context const&, Vector<R> const&, double, Vector<double> const&);          \
  template void drop_rounding_errors(Exec const&, Vector<R> const&, double, Vector<double> const&, double); \
  template void add_rounding_errors(Exec const&, Vector<R> const&, Vector<double> const&, double, Index);
QUADRIGA_INSTANTIATE(float)
QUADRIGA_INSTANTIATE(double)
#undef QUADRIGA_INSTANTIATE

}  // namespace quadriga::krylov::detail
