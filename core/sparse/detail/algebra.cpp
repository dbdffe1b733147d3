#include "quadriga/core/sparse/algebra.hpp"

#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/scan.hpp"
#include "quadriga/core/device/search.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/sparse/convert.hpp"

namespace quadriga::sparse {

template <Scalar T>
Vector<T> diagonal_of(Context const& context, Rows<T> const& a) {
  Vector<Index> const offsets = a.offsets, indices = a.indices;
  Vector<T> const values = a.values;
  Index const first = a.shares.first(context.rank());
  return device::tabulate<T>(
      context.exec(), "quadriga::sparse::diagonal"_label, length(offsets) - 1, KOKKOS_LAMBDA(Index row) {
        Index const k = device::binary_search(indices, offsets(row), offsets(row + 1), first + row);
        return k < 0 ? T(0) : values(k);
      });
}

template <Scalar T>
Rows<T> shifted(Context const& context, Rows<T> const& a, T shift) {
  Exec const& exec = context.exec();
  Vector<Index> const offsets = a.offsets, indices = a.indices;
  Vector<T> const values = a.values;
  Index const first = a.shares.first(context.rank()), rows = length(offsets) - 1;
  require_memory(context, {.device = (16.0 + sizeof(T)) * double(length(indices) + rows)}, "shifting the matrix");
  Vector<Index> const new_offsets = device::offsets_of(
      exec, "quadriga::sparse::offsets"_label, rows, KOKKOS_LAMBDA(Index row) {
        bool const stored = device::binary_search(indices, offsets(row), offsets(row + 1), first + row) >= 0;
        return offsets(row + 1) - offsets(row) + (stored ? 0 : 1);
      });
  Index const count = read_element(exec, new_offsets, rows);
  auto const new_indices = allocate<Index>("quadriga::sparse::global_columns"_label, count);
  auto const new_values = allocate<T>("quadriga::sparse::values"_label, count);
  Kokkos::parallel_for(
      "quadriga::sparse::shift_rows"_label, range(exec, rows), QUADRIGA_LAMBDA(Index row) {
        Index k = offsets(row);
        bool passed = false;
        for (Index next = new_offsets(row); next < new_offsets(row + 1); ++next) {
          bool const missing = !passed && (k == offsets(row + 1) || indices(k) > first + row);
          Index const column = missing ? first + row : indices(k);
          T const value = missing ? T(0) : values(k++);
          passed = column >= first + row;
          new_indices(next) = column;
          new_values(next) = column == first + row ? value - shift : value;
        }
      });
  exec.fence();
  return {a.shares, a.columns, new_offsets, new_indices, new_values};
}

template <Scalar T>
Rows<T> adjoint(Context const& context, Rows<T> const& a, Partition const& shares) {
  Exec const& exec = context.exec();
  Vector<T> const values = a.values;
  require_memory(context, {.device = (8.0 + sizeof(T)) * double(length(values))}, "transposing the matrix");
  Triplets<T> entries{a.indices, allocate<Index>("quadriga::sparse::entry_columns"_label, length(values)), values};
  csr_to_coo(exec, a.offsets, entries.columns, a.shares.first(context.rank()));
  if (is_complex<T>) {
    entries.values = device::tabulate<T>(
        exec, "quadriga::sparse::entry_values"_label, length(values),
        KOKKOS_LAMBDA(Index k) { return conjugate(values(k)); });
  }
  return assemble(context, shares, a.shares.total(), std::move(entries));
}

template Vector<double> diagonal_of(Context const&, Rows<double> const&);
template Vector<ComplexDouble> diagonal_of(Context const&, Rows<ComplexDouble> const&);
template Rows<double> shifted(Context const&, Rows<double> const&, double);
template Rows<ComplexDouble> shifted(Context const&, Rows<ComplexDouble> const&, ComplexDouble);
template Rows<double> adjoint(Context const&, Rows<double> const&, Partition const&);
template Rows<ComplexDouble> adjoint(Context const&, Rows<ComplexDouble> const&, Partition const&);

}  // namespace quadriga::sparse
