#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/sparse/detail/block.hpp"

namespace quadriga::sparse {
namespace detail {
namespace {

/// A thread takes a row.
template <class T>
struct RowMagnitudes {
  ByDiagonals by_diagonals;
  Index width;
  Index const* offsets;
  std::int32_t const *columns, *gathered;
  T const* values;
  dense::MagnitudeProduct product;
  double const* x;
  double* y;

  KOKKOS_INLINE_FUNCTION void operator()(Index row) const {
    double sum = 0;
    Index const diagonals = length(by_diagonals.shifts);
    for (Index d = 0; d < diagonals; ++d) {
      Index const column = row + by_diagonals.shifts(d);
      if (column >= 0 && column < width) take(row, column, values[by_diagonals.place(row, d)], sum);
    }
    if (diagonals == 0) {
      for (Index k = offsets[row]; k < offsets[row + 1]; ++k) {
        take(row, gathered == nullptr ? columns[k] : gathered[columns[k]], values[k], sum);
      }
    }
    if (!product.transposed) y[row] += sum;
  }

  KOKKOS_INLINE_FUNCTION void take(Index row, Index column, T const& value, double& sum) const {
    double const element = product.of(magnitude(value));
    if (product.transposed) {
      device::atomic_add(y + column, element * x[row]);
    } else {
      sum += element * x[column];
    }
  }
};

}  // namespace

template <Scalar T>
void add_magnitudes(Exec const& exec, Block<T> const& block, dense::MagnitudeProduct const& product,
                    ConstVector<double> const& x, Vector<double> const& y) {
  if (length(block.values) == 0) return;
  ByRows const& rows = block.by_rows;
  Kokkos::parallel_for("quadriga::sparse::add_magnitudes"_label, range(exec, block.height),
                       RowMagnitudes<T>{block.by_diagonals, block.width, rows.offsets.data(), rows.columns.data(),
                                        length(rows.gathered) > 0 ? rows.gathered.data() : nullptr, block.values.data(),
                                        product, x.data(), y.data()});
}

}  // namespace detail

#define QUADRIGA_INSTANTIATE(T)                                                                              \
  template void detail::add_magnitudes(Exec const&, detail::Block<T> const&, dense::MagnitudeProduct const&, \
                                       ConstVector<double> const&, Vector<double> const&);
QUADRIGA_EACH_SCALAR(QUADRIGA_INSTANTIATE)
#undef QUADRIGA_INSTANTIATE

}  // namespace quadriga::sparse
