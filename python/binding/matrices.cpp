#include "python/binding/matrices.hpp"

#include <fmt/format.h>

#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/krylov/c/caller_rows.hpp"
#include "quadriga/core/krylov/c/solver.h"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/sparse/convert.hpp"
#include "quadriga/io/matrix/device_items.hpp"

namespace quadriga::python {
namespace {

using krylov::detail::require_finite;

template <class T>
void add_to_each(Exec const& exec, Vector<T> const& items, Index number) {
  device::for_each(
      exec, "quadriga::python::shift_indices"_label, length(items), QUADRIGA_LAMBDA(Index i) { items(i) += number; });
}

/// The offsets of some rows from 0, in a new array, and where their entries are.
template <class T>
IndexRange cut_offsets(Exec const& exec, Array const& offsets, IndexRange rows, Array& cut) {
  Vector<T> const own = to_vector<T>(exec, offsets, {rows.first, rows.end + 1}, Use::kept);
  IndexRange const entries{rows.first == 0 ? 0 : read_element(exec, own, 0), read_element(exec, own, length(own) - 1)};
  add_to_each(exec, own, -entries.first);
  cut = {own.data(), offsets.element, {length(own)}, !runs_on_host, std::make_shared<Vector<T>>(own)};
  return entries;
}

/// V is the type of the values as they are given.
template <class V>
sparse::Rows<V> from_csr(Call const& call, std::string const& name, Use use) {
  Array offsets = call.array(name + ".indptr");
  Array const &indices = call.array(name + ".indices"), &values = call.array(name + ".data");
  Index const all_rows = call.count(name + ".rows").value();
  IndexRange const rows = call.own_range(all_rows);
  IndexRange entries{0, std::min(indices.size(), values.size())};
  call.context.comm().agree([&] {
    if (offsets.size() != all_rows + 1)
      throw InputError(fmt::format("has {} offsets for {} rows", offsets.size(), all_rows));
    if (!call.splits()) return;
    Index const most = entries.end;
    entries = (offsets.element == Element::int64 ? cut_offsets<Index>
                                                 : cut_offsets<std::int32_t>)(call.exec, Array(offsets), rows, offsets);
    if (entries.first < 0 || entries.end < entries.first || entries.end > most)
      throw InputError(fmt::format("its offsets must rise from 0 to at most {}, the number of entries", most));
  });
  bool const lends =
      use == Use::lent && !call.splits() && is_usable(offsets) && is_usable(indices) && is_usable(values);
  krylov::detail::CallerPattern const pattern(
      call.context, {indices.element == Element::int64 ? QUADRIGA_INT64 : 0, rows.end - rows.first,
                     call.count(name + ".columns").value(), offsets.data, item_at(indices, entries.first), nullptr,
                     entries.end - entries.first, lends});
  return pattern.with_values<V>(item_at(values, entries.first));
}

void require_below(Exec const& exec, Vector<Index> const& indices, Index first, char const* what, Index count) {
  auto const wrong = io::find_first(
      exec, length(indices), KOKKOS_LAMBDA(Index i) { return indices(i) < 0 || indices(i) >= count; });
  if (!wrong) return;
  throw InputError(fmt::format("entry {}, counted from 0, is in {} {}, and there are {}", first + *wrong, what,
                               read_element(exec, indices, *wrong), count));
}

template <class W>
sparse::Triplets<W> from_coo(Call const& call, std::string const& name) {
  Array const &rows = call.array(name + ".row"), &columns = call.array(name + ".indices"),
              &values = call.array(name + ".data");
  Index const height = call.count(name + ".rows").value(), width = call.count(name + ".columns").value();
  IndexRange const own = call.own_range(values.size());
  require_memory(call.context, {.device = 32 * static_cast<double>(own.end - own.first)}, "the entries");
  sparse::Triplets<W> entries = call.context.comm().agree([&] {
    if (rows.size() != values.size() || columns.size() != values.size())
      throw InputError(
          fmt::format("has {} rows and {} columns for {} values", rows.size(), columns.size(), values.size()));
    sparse::Triplets<W> copies{to_vector<Index>(call.exec, rows, own, Use::kept),
                               to_vector<Index>(call.exec, columns, own, Use::kept),
                               to_vector<W>(call.exec, values, own, Use::kept)};
    require_below(call.exec, copies.rows, own.first, "row", height);
    require_below(call.exec, copies.columns, own.first, "column", width);
    return copies;
  });
  if (!call.context.comm().all(width == call.context.comm().all_reduce(width, Reduce::max)))
    throw InputError("the ranks differ in its columns, which are those of the whole matrix");
  require_finite(call.context, "values", entries.values, own.first);
  if (!call.splits()) add_to_each(call.exec, entries.rows, shares_of_rows(call, height).first(call.context.rank()));
  return entries;
}

template <class W>
sparse::Rows<W> sparse_rows(Call const& call, std::string const& name, Use use) {
  if (call.find(name + ".row") != nullptr) {
    Partition const shares = shares_of_rows(call, call.count(name + ".rows").value());
    require_memory(call.context, {.device = 16 * static_cast<double>(shares.count(call.context.rank()))}, "the rows");
    return sparse::assemble(call.context, shares, call.count(name + ".columns").value(), from_coo<W>(call, name));
  }
  if (call.array(name + ".data").element == element_for<W>()) return from_csr<W>(call, name, use);
  if constexpr (!is_complex<W>) throw InputError("is complex, and the system is real");
  return sparse::converted<W>(call.exec, from_csr<double>(call, name, use));
}

}  // namespace

Partition shares_of_rows(Call const& call, Index rows) {
  return call.splits() ? Partition::even(rows, call.context.ranks()) : call.context.comm().partition(rows);
}

template <class W>
krylov::DenseRows<W> own_rows(Call const& call, std::string const& name, Partition const& shares, Use use) {
  Array const& array = call.array(name);
  int const rank = call.context.rank();
  Index const columns = array.shape.size() > 1 ? array.shape[1] : 1, first = call.splits() ? shares.first(rank) : 0;
  call.context.comm().agree([&] {
    Index const expected = call.splits() ? shares.total() : shares.count(rank);
    if (array.size() != expected * columns || array.shape.empty() || array.shape[0] != expected)
      throw InputError(fmt::format("{}: has {} rows, where {} are needed", name,
                                   array.shape.empty() ? 1 : array.shape[0], expected));
    if (array.element == Element::complex128 && !is_complex<W>)
      throw InputError(name + ": is complex, and the system is real; make the solver with a complex matrix");
  });
  if (!call.context.comm().all(columns == call.context.comm().all_reduce(columns, Reduce::max)))
    throw InputError(name + ": the ranks differ in its columns");
  IndexRange const items{first * columns, (first + shares.count(rank)) * columns};
  require_memory(call.context,
                 {.device = use == Use::lent && is_usable(array) ? 0 : sizeof(W) * double(items.end - items.first)},
                 name);
  Vector<W> const values = to_vector<W>(call.exec, array, items, use);
  require_finite(call.context, name.c_str(), values, items.first);
  return {shares, columns, values};
}

sparse::Triplets<double> own_entries(Call const& call, std::string const& name) {
  return blaming(name, [&]() -> sparse::Triplets<double> {
    if (call.find(name + ".row") != nullptr) return from_coo<double>(call, name);
    sparse::Rows<double> const rows = sparse_rows<double>(call, name, Use::lent);
    auto const sources = allocate<Index>("quadriga::python::entry_rows"_label, length(rows.indices));
    sparse::csr_to_coo(call.exec, rows.offsets, sources, rows.shares.first(call.context.rank()));
    return {sources, rows.indices, rows.values};
  });
}

template <class W>
krylov::MatrixRows<W> matrix_of(Call const& call, std::string const& name, Use use) {
  if (Array const* const dense = call.find(name))
    return own_rows<W>(call, name, shares_of_rows(call, dense->shape.at(0)), use);
  return blaming(name, [&] { return sparse_rows<W>(call, name, use); });
}

template krylov::DenseRows<double> own_rows(Call const&, std::string const&, Partition const&, Use);
template krylov::DenseRows<ComplexDouble> own_rows(Call const&, std::string const&, Partition const&, Use);
template krylov::MatrixRows<double> matrix_of(Call const&, std::string const&, Use);
template krylov::MatrixRows<ComplexDouble> matrix_of(Call const&, std::string const&, Use);

}  // namespace quadriga::python
