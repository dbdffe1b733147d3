// SpGEMM, the product of two distributed matrices. Each rank fetches the rows of B that its rows of A need, and
// multiplies.
#include <limits>

#include "quadriga/core/comm/exchange.hpp"
#include "quadriga/core/comm/halo.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/device/scan.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/sparse/algebra.hpp"
#include "quadriga/core/sparse/detail/kokkos_kernels.hpp"
#include "quadriga/core/sparse/detail/numbering.hpp"

namespace quadriga::sparse {
namespace {

using detail::Numbering;

/// `others` with `own` put in after its first `left` elements.
template <class T>
Vector<T> spliced(Exec const& exec, Vector<T> const& others, Index left, Vector<T> const& own) {
  auto whole = allocate<T>("quadriga::sparse::needed_rows"_label, length(others) + length(own));
  Index const right = length(others) - left;
  copy(exec, whole, slice(others, 0, left));
  copy(exec, slice(whole, left, length(own)), own);
  copy(exec, slice(whole, left + length(own), right), slice(others, left, right));
  exec.fence();
  return whole;
}

/// The rows of `b` that `wanted` numbers, in its order.
template <class T>
Rows<T> fetch_rows(Context const& context, Rows<T> const& b, Numbering const& wanted) {
  if (context.ranks() == 1) return b;
  Exec const& exec = context.exec();
  Vector<Index> const offsets = b.offsets, indices = b.indices;
  Vector<T> const values = b.values;
  Partition const asking = split_sorted(exec, wanted.foreign, b.shares);
  Partition const answering = context.comm().incoming(asking);
  Vector<Index> const asked = deliver(context, wanted.foreign, asking);
  Index const first = wanted.first;

  auto const own_lengths = device::tabulate<Index>(
      exec, "quadriga::sparse::row_lengths"_label, length(offsets) - 1,
      KOKKOS_LAMBDA(Index row) { return offsets(row + 1) - offsets(row); });
  auto const sent_lengths = device::tabulate<Index>(
      exec, "quadriga::sparse::row_lengths"_label, length(asked),
      KOKKOS_LAMBDA(Index i) { return own_lengths(asked(i) - first); });
  Vector<Index> const sent_offsets = device::offsets_of(
      exec, "quadriga::sparse::offsets"_label, length(asked), KOKKOS_LAMBDA(Index i) { return sent_lengths(i); });
  std::vector<Index> borders;
  for (Index const row : answering.offsets()) borders.push_back(read_element(exec, sent_offsets, row));
  Partition const outgoing(std::move(borders));
  auto const sent_indices = allocate<Index>("quadriga::sparse::global_columns"_label, outgoing.total());
  auto const sent_values = allocate<T>("quadriga::sparse::values"_label, outgoing.total());
  Kokkos::parallel_for(
      "quadriga::sparse::pack_rows"_label, range(exec, length(asked)), QUADRIGA_LAMBDA(Index i) {
        for (Index k = 0, from = offsets(asked(i) - first); k < sent_lengths(i); ++k) {
          sent_indices(sent_offsets(i) + k) = indices(from + k);
          sent_values(sent_offsets(i) + k) = values(from + k);
        }
      });

  Vector<Index> const lengths = spliced(exec, deliver(context, sent_lengths, answering), wanted.left, own_lengths);
  Vector<Index> const all_offsets = device::offsets_of(
      exec, "quadriga::sparse::offsets"_label, length(lengths), KOKKOS_LAMBDA(Index row) { return lengths(row); });
  Index const left = read_element(exec, all_offsets, wanted.left);
  return {b.shares, b.columns, all_offsets, spliced(exec, deliver(context, sent_indices, outgoing), left, indices),
          spliced(exec, deliver(context, sent_values, outgoing), left, values)};
}

Vector<std::int32_t> numbered(Exec const& exec, Vector<Index> const& indices, Numbering const& numbering) {
  return device::tabulate<std::int32_t>(
      exec, "quadriga::sparse::columns"_label, length(indices),
      KOKKOS_LAMBDA(Index k) { return numbering.local(indices(k)); });
}

/// A complex matrix as a real one in which x + iy becomes the row (x, y), or with `blocks` the block (x, y; -y, x).
/// The first form times the second is the first form of the product, and so one real product serves.
LocalRows<double> real_form(Exec const& exec, LocalRows<ComplexDouble> const& rows, bool blocks) {
  Index const height = length(rows.offsets) - 1, copies = blocks ? 2 : 1, count = 2 * copies * length(rows.values);
  LocalRows<double> real{allocate<Index>("quadriga::sparse::offsets"_label, copies * height + 1),
                         allocate<std::int32_t>("quadriga::sparse::columns"_label, count),
                         allocate<double>("quadriga::sparse::values"_label, count)};
  Kokkos::parallel_for(
      "quadriga::sparse::real_form"_label, range(exec, copies * height + 1), QUADRIGA_LAMBDA(Index i) {
        Index const row = i / copies, first = rows.offsets(row), end = row < height ? rows.offsets(row + 1) : first;
        Index next = real.offsets(i) = 2 * (copies * first + i % copies * (end - first));
        for (Index k = first; k < end; ++k, next += 2) {
          ComplexDouble const value = rows.values(k) * (i % copies == 0 ? ComplexDouble(1) : ComplexDouble(0, 1));
          real.columns(next) = 2 * rows.columns(k);
          real.columns(next + 1) = 2 * rows.columns(k) + 1;
          real.values(next) = value.real();
          real.values(next + 1) = value.imag();
        }
      });
  return real;
}

/// At most how many entries the product has.
Index most_entries(Exec const& exec, Vector<Index> const& offsets, Vector<std::int32_t> const& columns,
                   Vector<Index> const& b_offsets, Index width) {
  return device::sum_over(
      exec, "quadriga::sparse::bound_product"_label, length(offsets) - 1, KOKKOS_LAMBDA(Index row) {
        Index terms = 0;
        for (Index k = offsets(row); k < offsets(row + 1); ++k)
          terms += b_offsets(columns(k) + 1) - b_offsets(columns(k));
        return lesser(terms, width);
      });
}

}  // namespace

template <Scalar T>
Rows<T> spgemm(Context const& context, Rows<T> const& a, Rows<T> const& b, Partition const& column_shares) {
  Exec const& exec = context.exec();
  Numbering const inner = detail::number_columns(context, a.indices, b.shares);
  Rows<T> const needed = fetch_rows(context, b, inner);
  Numbering const outer = detail::number_columns(context, needed.indices, column_shares);
  if (context.comm().any(parts<T> * std::max(inner.size(), outer.size()) > std::numeric_limits<std::int32_t>::max())) {
    throw InputError("one rank would use more than 2^30 - 1 columns of a complex product; use more ranks");
  }
  LocalRows<T> const left{a.offsets, numbered(exec, a.indices, inner), a.values};
  LocalRows<T> const right{needed.offsets, numbered(exec, needed.indices, outer), needed.values};
  // Terms often fall on one place, and so only a product that is far too large can be told beforehand.
  require_memory(context,
                 {.device = 4.0 * double(most_entries(exec, a.offsets, left.columns, right.offsets, outer.size()))},
                 "a product of two matrices");

  LocalRows<double> real;
  if constexpr (is_complex<T>) {
    real = detail::local_spgemm(exec, real_form(exec, left, false), real_form(exec, right, true), 2 * outer.size());
  } else {
    real = detail::local_spgemm(exec, left, right, outer.size());
  }
  Index const count = length(real.values) / parts<T>;
  Rows<T> result{a.shares, b.columns, {}, {}, allocate<T>("quadriga::sparse::values"_label, count)};
  copy(exec, viewed_as<double>(result.values), real.values);
  result.offsets = device::tabulate<Index>(
      exec, "quadriga::sparse::offsets"_label, length(real.offsets),
      KOKKOS_LAMBDA(Index row) { return real.offsets(row) / parts<T>; });
  result.indices = device::tabulate<Index>(
      exec, "quadriga::sparse::global_columns"_label, count,
      KOKKOS_LAMBDA(Index k) { return outer.global(real.columns(parts<T> * k) / parts<T>); });
  exec.fence();
  return result;
}

template Rows<double> spgemm(Context const&, Rows<double> const&, Rows<double> const&, Partition const&);
template Rows<ComplexDouble> spgemm(Context const&, Rows<ComplexDouble> const&, Rows<ComplexDouble> const&,
                                    Partition const&);

}  // namespace quadriga::sparse
