#include "quadriga/core/krylov/matrices.hpp"

#include "quadriga/core/dense/vectors.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/scan.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/runtime/random.hpp"

namespace quadriga::krylov {
namespace {

/// Calls `visit(column)` for a point of the cube and its neighbours, in ascending order.
template <class Visit>
KOKKOS_INLINE_FUNCTION void for_each_neighbour(Index side, Index point, Visit const& visit) {
  Index const strides[] = {side * side, side, 1};
  for (Index const stride : strides) {
    if (point / stride % side > 0) visit(point - stride);
  }
  visit(point);
  for (int axis = 2; axis >= 0; --axis) {
    if (point / strides[axis] % side < side - 1) visit(point + strides[axis]);
  }
}

template <class T = double>
DenseRows<T> dense_zeros(Context const& context, Partition const& shares, Index columns) {
  Index const own = shares.count(context.rank());
  require_memory(context, {.device = sizeof(T) * double(own) * double(columns)},
                 "a dense " + std::to_string(shares.total()) + " x " + std::to_string(columns) + " matrix");
  return {shares, columns, zeros<T>(context.exec(), "quadriga::krylov::dense_rows"_label, own * columns)};
}

}  // namespace

sparse::Rows<double> poisson3d(Context const& context, Index side) {
  Exec const& exec = context.exec();
  require_memory(context, {.device = (8 + 7 * 16) * std::pow(double(side), 3) / context.ranks()},
                 "a Poisson matrix with " + std::to_string(side) + "^3 rows");
  Index const size = side * side * side;
  Partition const shares = Partition::even(size, context.ranks());
  Index const first = shares.first(context.rank()), own = shares.count(context.rank());
  auto const offsets = allocate<Index>("quadriga::sparse::offsets"_label, own + 1);
  Kokkos::parallel_for(
      "quadriga::krylov::count_neighbours"_label, range(exec, own), KOKKOS_LAMBDA(Index row) {
        Index count = 0;
        for_each_neighbour(side, first + row, [&](Index) { ++count; });
        offsets(row) = count;
      });
  device::exclusive_scan(exec, offsets);
  auto const indices = allocate<Index>("quadriga::sparse::global_columns"_label, read_element(exec, offsets, own));
  auto const values = allocate<double>("quadriga::sparse::values"_label, length(indices));
  Kokkos::parallel_for(
      "quadriga::krylov::list_neighbours"_label, range(exec, own), KOKKOS_LAMBDA(Index row) {
        Index k = offsets(row);
        for_each_neighbour(side, first + row, [&](Index column) {
          indices(k) = column;
          values(k++) = column == first + row ? 6 : -1;
        });
      });
  return {shares, size, offsets, indices, values};
}

DenseRows<double> dense_symmetric(Context const& context, Index size, std::uint64_t seed) {
  DenseRows<double> rows = dense_zeros(context, Partition::even(size, context.ranks()), size);
  Vector<double> const values = rows.values;
  Index const first = rows.shares.first(context.rank());
  Kokkos::parallel_for(
      "quadriga::krylov::draw_symmetric"_label, range(context.exec(), length(values)), KOKKOS_LAMBDA(Index k) {
        Index const i = first + k / size, j = k % size;
        values(k) = random_bits(seed, i, j).uniform() + random_bits(seed, j, i).uniform();
      });
  return rows;
}

template <Scalar T>
DenseRows<T> to_dense(Context const& context, sparse::Rows<T> const& rows) {
  DenseRows<T> dense = dense_zeros<T>(context, rows.shares, rows.columns);
  Vector<Index> const offsets = rows.offsets, indices = rows.indices;
  Vector<T> const from = rows.values, to = dense.values;
  Index const columns = rows.columns;
  Kokkos::parallel_for(
      "quadriga::krylov::spread_rows"_label, range(context.exec(), length(offsets) - 1), KOKKOS_LAMBDA(Index row) {
        for (Index k = offsets(row); k < offsets(row + 1); ++k) to(row * columns + indices(k)) = from(k);
      });
  context.exec().fence();
  return dense;
}

template <Scalar T>
sparse::Rows<T> to_sparse(Context const& context, DenseRows<T> const& rows) {
  Exec const& exec = context.exec();
  Vector<T> const from = rows.values;
  Index const own = rows.shares.count(context.rank()), columns = rows.columns;
  require_memory(context, {.device = (8.0 + sizeof(T)) * double(length(from))}, "a sparse copy of the matrix");
  Vector<Index> const offsets = device::offsets_of(
      exec, "quadriga::sparse::offsets"_label, own, KOKKOS_LAMBDA(Index row) {
        Index count = 0;
        for (Index j = 0; j < columns; ++j) count += from(row * columns + j) != T(0) ? 1 : 0;
        return count;
      });
  auto const indices = allocate<Index>("quadriga::sparse::global_columns"_label, read_element(exec, offsets, own));
  auto const values = allocate<T>("quadriga::sparse::values"_label, length(indices));
  Kokkos::parallel_for(
      "quadriga::krylov::pack_rows"_label, range(exec, own), QUADRIGA_LAMBDA(Index row) {
        for (Index j = 0, k = offsets(row); j < columns; ++j) {
          if (from(row * columns + j) == T(0)) continue;
          indices(k) = j;
          values(k++) = from(row * columns + j);
        }
      });
  exec.fence();
  return {rows.shares, columns, offsets, indices, values};
}

template <Scalar T>
Vector<T> column_of(Context const& context, DenseRows<T> const& rows, Index column) {
  Vector<T> const values = rows.values;
  Index const columns = rows.columns;
  return device::tabulate<T>(
      context.exec(), "quadriga::krylov::column"_label, rows.shares.count(context.rank()),
      KOKKOS_LAMBDA(Index row) { return values(row * columns + column); });
}

template DenseRows<double> to_dense(Context const&, sparse::Rows<double> const&);
template DenseRows<ComplexDouble> to_dense(Context const&, sparse::Rows<ComplexDouble> const&);
template sparse::Rows<double> to_sparse(Context const&, DenseRows<double> const&);
template sparse::Rows<ComplexDouble> to_sparse(Context const&, DenseRows<ComplexDouble> const&);
template Vector<double> column_of(Context const&, DenseRows<double> const&, Index);
template Vector<ComplexDouble> column_of(Context const&, DenseRows<ComplexDouble> const&, Index);

void require_single_range(Context const& context, ConstVector<double> const& values) {
  double const largest = dense::largest_over(
      context, "quadriga::krylov::largest_value"_label, length(values),
      KOKKOS_LAMBDA(Index k) { return math::fabs(values(k)); });
  if (largest > 1e30 || (largest > 0 && largest < 1e-30)) {
    throw InputError(
        "single precision needs the largest entry to be from 1e-30 to 1e30; scale the matrix, or use double");
  }
}

Vector<double> constant(Context const& context, Partition const& shares, double value) {
  Vector<double> vector = dense_zeros(context, shares, 1).values;
  fill(context.exec(), vector, value);
  return vector;
}

}  // namespace quadriga::krylov
