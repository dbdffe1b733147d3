#include "quadriga/core/dense/magnitudes.hpp"

#include <array>

#include "quadriga/core/sparse/detail/block.hpp"

namespace quadriga::sparse {
namespace {

using Extremes = Kokkos::MinMax<double>::value_type;

template <class T>
struct WidenRange {
  T const* values;
  KOKKOS_INLINE_FUNCTION void operator()(Index i, Extremes& range) const {
    double const size = magnitude(values[i]);
    if (size > 0 && size < range.min_val) range.min_val = size;
    if (size > range.max_val) range.max_val = size;
  }
};

}  // namespace

template <Scalar T>
MagnitudeRange magnitude_range(Context const& context, Vector<T> const& values) {
  Extremes own;
  own.max_val = 0;
  if (length(values) > 0) {
    Kokkos::parallel_reduce("quadriga::sparse::magnitude_range"_label, range(context.exec(), length(values)),
                            WidenRange<T>{values.data()}, Kokkos::MinMax<double>(own));
  }
  std::array<double, 2> ends{-HUGE_VAL, 0};
  if (own.max_val > 0) ends = {-own.min_val, own.max_val};
  context.comm().all_reduce(std::span<double>(ends), Reduce::max);
  return {-ends[0], ends[1]};
}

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
  MagnitudeProduct product;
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
      Kokkos::atomic_fetch_add(y + column, element * x[row]);
    } else {
      sum += element * x[column];
    }
  }
};

}  // namespace

template <Scalar T>
void add_magnitudes(Exec const& exec, Block<T> const& block, MagnitudeProduct const& product,
                    ConstVector<double> const& x, Vector<double> const& y) {
  if (length(block.values) == 0) return;
  ByRows const& rows = block.by_rows;
  Kokkos::parallel_for("quadriga::sparse::add_magnitudes"_label, range(exec, block.height),
                       RowMagnitudes<T>{block.by_diagonals, block.width, rows.offsets.data(), rows.columns.data(),
                                        length(rows.gathered) > 0 ? rows.gathered.data() : nullptr, block.values.data(),
                                        product, x.data(), y.data()});
}

}  // namespace detail

#define QUADRIGA_INSTANTIATE(T)                                                                       \
  template MagnitudeRange magnitude_range(Context const&, Vector<T> const&);                          \
  template void detail::add_magnitudes(Exec const&, detail::Block<T> const&, MagnitudeProduct const&, \
                                       ConstVector<double> const&, Vector<double> const&);
QUADRIGA_EACH_SCALAR(QUADRIGA_INSTANTIATE)
#undef QUADRIGA_INSTANTIATE

}  // namespace quadriga::sparse
