// The inverse of AMG's coarsest matrix, formed on the host.
#include "quadriga/core/dense/factorizations.hpp"
#include "quadriga/core/krylov/matrices.hpp"
#include "quadriga/core/krylov/preconditioners/aggregation.hpp"

namespace quadriga::krylov::detail {

template <Scalar W>
DenseRows<W> small_inverse(Context const& context, sparse::Rows<W> const& a, double negligible) {
  Exec const& exec = context.exec();
  DenseRows<W> rows = to_dense(context, a);
  Index const size = a.columns, first = a.shares.first(context.rank()) * size;
  std::vector<W> whole(size * size);
  copy(exec, std::span(whole).subspan(first), rows.values);
  exec.fence();
  context.comm().all_reduce(std::span(reinterpret_cast<double*>(whole.data()), whole.size() * parts<W>), Reduce::sum);
  using Host = std::conditional_t<is_complex<W>, std::complex<double>, double>;
  dense::invert(std::span(reinterpret_cast<Host*>(whole.data()), whole.size()), size, negligible);
  copy(exec, rows.values, std::span(whole).subspan(first, rows.values.size()));
  exec.fence();
  return rows;
}

template DenseRows<double> small_inverse(Context const&, sparse::Rows<double> const&, double);
template DenseRows<ComplexDouble> small_inverse(Context const&, sparse::Rows<ComplexDouble> const&, double);

}  // namespace quadriga::krylov::detail
