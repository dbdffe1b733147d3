#include "quadriga/core/krylov/preconditioners/chebyshev.hpp"

#include "quadriga/core/krylov/driver/probe.hpp"

namespace quadriga::krylov::detail {
namespace {

template <class W>
double gershgorin_bound(Context const& context, sparse::Rows<W> const& rows, Vector<W> const& inverse_diagonal) {
  Vector<Index> const offsets = rows.offsets;
  Vector<W> const values = rows.values;
  return dense::largest_over(
      context, "quadriga::krylov::gershgorin"_label, length(inverse_diagonal), KOKKOS_LAMBDA(Index row) {
        double sum = 0;
        for (Index k = offsets(row); k < offsets(row + 1); ++k) sum += magnitude(values(k));
        return sum * magnitude(inverse_diagonal(row));
      });
}

}  // namespace

template <Scalar T>
Chebyshev<T>::Chebyshev(Context const& context, Operator<T> const& a, sparse::Rows<Wide<T>> const& rows,
                        Vector<Wide<T>> const& inverse_diagonal, Index degree, double margin)
    : Preconditioner<T>(context, rows.shares),
      a_(&a),
      degree_(degree),
      inverse_diagonal_(converted<T>(context.exec(), inverse_diagonal)),
      product_(allocate<T>("quadriga::krylov::chebyshev_product"_label, length(inverse_diagonal))),
      step_(allocate<T>("quadriga::krylov::chebyshev_step"_label, length(inverse_diagonal))),
      bound_(gershgorin_bound(context, rows, inverse_diagonal)) {
  dense::FusedReduction reduction(context);
  auto const jacobi = make_block_diagonal<T>(context, rows.shares, inverse_diagonal, 1);
  Gains const seen = power_iteration(reduction, as_real(context, a), as_real(context, *jacobi), 15,
                                     viewed_as<RealOf<T>>(step_), viewed_as<RealOf<T>>(product_));
  bound_ = std::max(1.0, std::min(bound_, margin * seen.first * seen.second));  // The eigenvalues' mean is 1.
}

template <Scalar T>
void Chebyshev<T>::iterate(ConstVector<T> const& b, Vector<T> const& x, bool from_zero) const {
  using R = RealOf<T>;
  Vector<T> const inverse_diagonal = inverse_diagonal_, product = product_, step = step_;
  for (Index k = 1; k <= degree_; ++k) {
    auto const keep = R(double(2 * k - 3) / double(2 * k + 1)),
               weight = R(double(8 * k - 4) / double(2 * k + 1) / bound_);
    bool const first = k == 1, last = k == degree_, empty = first && from_zero;
    if (!empty) a_->apply(x, product);
    Kokkos::parallel_for(
        "quadriga::krylov::chebyshev"_label, range(this->exec(), length(x)), QUADRIGA_LAMBDA(Index i) {
          T const residual = empty ? b(i) : b(i) - product(i), solution = empty ? T(0) : x(i);
          T const next = weight * inverse_diagonal(i) * residual + (first ? T(0) : keep * step(i));
          if (!last) step(i) = next;
          x(i) = solution + next;
        });
  }
}

template class Chebyshev<float>;
template class Chebyshev<double>;
template class Chebyshev<ComplexSingle>;
template class Chebyshev<ComplexDouble>;

}  // namespace quadriga::krylov::detail
