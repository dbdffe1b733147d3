#include "quadriga/core/krylov/operator.hpp"

#include "quadriga/core/krylov/detail/dense_product.hpp"
#include "quadriga/core/runtime/kernel_lambda.hpp"

namespace quadriga::krylov {
namespace {

template <class Rows>
Rows const& square(Rows const& rows) {
  if (rows.columns == rows.shares.total()) return rows;
  throw InputError("the matrix is " + std::to_string(rows.shares.total()) + " x " + std::to_string(rows.columns) +
                   ", and these methods need a square one");
}

}  // namespace

template <class T>
SparseOperator<T>::SparseOperator(Context const& context, sparse::Rows<T> const& rows)
    : matrix_(context, square(rows)) {}

template <class T>
DenseOperator<T>::DenseOperator(Context const& context, DenseRows<T> const& rows)
    : context_(&context),
      rows_(square(rows)),
      whole_x_(allocate<T>("quadriga::krylov::whole_x"_label, context.ranks() > 1 ? rows.columns : 0)),
      exchange_(context) {}

template <class T>
void DenseOperator<T>::apply(ConstVector<T> const& x, Vector<T> const& y) const {
  bool const gathers = context_->ranks() > 1;
  if (gathers) {
    copy(context_->exec(), slice(whole_x_, shares().first(context_->rank()), length(x)), x);
    exchange_.all_gather(whole_x_, shares());
  }
  if (length(y) > 0) detail::dense_product(context_->exec(), rows_.values, gathers ? ConstVector<T>(whole_x_) : x, y);
}

template <class T>
void ShiftedOperator<T>::apply(ConstVector<T> const& x, Vector<T> const& y) const {
  a_->apply(x, y);
  T const shift = shift_;
  if (shift == T{0}) return;
  Kokkos::parallel_for(
      "quadriga::krylov::shift"_label, range(context_->exec(), length(y)),
      QUADRIGA_LAMBDA(Index i) { y(i) -= shift * x(i); });
}

template class SparseOperator<double>;
template class DenseOperator<double>;
template class ShiftedOperator<double>;

}  // namespace quadriga::krylov
