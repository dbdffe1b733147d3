// Gauss-Jordan elimination with complete pivoting, on the host.
#include <numeric>

#include "quadriga/core/krylov/matrices.hpp"
#include "quadriga/core/krylov/preconditioners/aggregation.hpp"

namespace quadriga::krylov::detail {
namespace {

/// `a` has `size` rows, one after another.
template <class W>
std::vector<W> inverted(std::vector<W> a, Index size, double negligible) {
  auto const at = [&](Index i, Index j) -> W& { return a[i * size + j]; };
  std::vector<Index> rows(size), columns(size);  // Of the pivots, in the order of their use.
  std::iota(rows.begin(), rows.end(), 0);
  std::iota(columns.begin(), columns.end(), 0);
  double first_pivot = 0;
  for (Index step = 0; step < size; ++step) {
    double most = -1;
    Index best_row = step, best_column = step;
    for (Index i = step; i < size; ++i) {
      for (Index j = step; j < size; ++j) {
        // The diagonal wins ties, which keeps a Hermitian matrix so.
        double const entry = magnitude(at(rows[i], columns[j])) * (rows[i] == columns[j] ? 2 : 1);
        if (entry > most) std::tie(most, best_row, best_column) = std::tuple(entry, i, j);
      }
    }
    std::swap(rows[step], rows[best_row]);
    std::swap(columns[step], columns[best_column]);
    Index const row = rows[step], column = columns[step];
    if (step == 0) first_pivot = most > negligible ? most : 1;
    W const inverse = W(1) / (most > negligible ? at(row, column) : W(first_pivot));
    at(row, column) = 1;
    for (Index j = 0; j < size; ++j) at(row, j) *= inverse;
    for (Index i = 0; i < size; ++i) {
      if (i == row) continue;
      W const factor = std::exchange(at(i, column), W(0));
      for (Index j = 0; j < size; ++j) at(i, j) -= factor * at(row, j);
    }
  }
  // Each pivot exchanged the roles of its row and its column.
  std::vector<W> inverse(a.size());
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < size; ++j) inverse[columns[i] * size + rows[j]] = at(rows[i], columns[j]);
  }
  return inverse;
}

}  // namespace

template <Scalar W>
DenseRows<W> small_inverse(Context const& context, sparse::Rows<W> const& a, double negligible) {
  Exec const& exec = context.exec();
  DenseRows<W> dense = to_dense(context, a);
  Index const size = a.columns, first = a.shares.first(context.rank()) * size;
  std::vector<W> whole(size * size);
  copy(exec, std::span(whole).subspan(first), dense.values);
  exec.fence();
  context.comm().all_reduce(std::span(reinterpret_cast<double*>(whole.data()), whole.size() * parts<W>), Reduce::sum);
  whole = inverted(std::move(whole), size, negligible);
  copy(exec, dense.values, std::span(whole).subspan(first, dense.values.size()));
  exec.fence();
  return dense;
}

template DenseRows<double> small_inverse(Context const&, sparse::Rows<double> const&, double);
template DenseRows<ComplexDouble> small_inverse(Context const&, sparse::Rows<ComplexDouble> const&, double);

}  // namespace quadriga::krylov::detail
