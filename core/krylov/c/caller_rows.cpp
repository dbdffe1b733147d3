#include "quadriga/core/krylov/c/caller_rows.hpp"

#include <fmt/format.h>

#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/krylov/c/solver.h"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/sparse/convert.hpp"

namespace quadriga::krylov::detail {
namespace {

template <class T>
Vector<T> copy_of_caller(Exec const& exec, char const* name, void const* array, Index first, Index count) {
  if (array == nullptr && count > 0) throw InputError(fmt::format("{} is a null pointer", name));
  auto items = allocate<T>("quadriga::krylov::caller_items"_label, count);
  if (count > 0)
    copy_bytes(exec, items.data(), static_cast<char const*>(array) + first * sizeof(T), count * Index{sizeof(T)});
  exec.fence();
  return items;
}

template <class T>
Vector<T> in_place(void const* array, Index count) {
  return Vector<T>(static_cast<T*>(const_cast<void*>(array)), count);
}

Index index_base(CallerArrays const& arrays) { return (arrays.flags & QUADRIGA_ONE_BASED) != 0 ? 1 : 0; }

/// As 64-bit integers that count from 0.
Vector<Index> caller_indices(Exec const& exec, CallerArrays const& arrays, char const* name, void const* array,
                             Index count) {
  bool const is_wide = (arrays.flags & QUADRIGA_INT64) != 0;
  if (arrays.are_lent)
    return is_wide ? in_place<Index>(array, count) : converted<Index>(exec, in_place<std::int32_t>(array, count));
  Vector<Index> items = is_wide ? copy_of_caller<Index>(exec, name, array, 0, count)
                                : converted<Index>(exec, copy_of_caller<std::int32_t>(exec, name, array, 0, count));
  if (index_base(arrays) == 1) {
    device::for_each(
        exec, "quadriga::krylov::count_from_zero"_label, count, QUADRIGA_LAMBDA(Index i) { items(i) -= 1; });
  }
  return items;
}

Vector<Index> checked_offsets(Exec const& exec, CallerArrays const& arrays) {
  if (arrays.rows == 0) return zeros<Index>(exec, "quadriga::sparse::offsets"_label, 1);
  Vector<Index> offsets = caller_indices(exec, arrays, "offsets", arrays.offsets, arrays.rows + 1);
  Index const wrong = device::max_over(
      exec, "quadriga::krylov::check_offsets"_label, arrays.rows + 1,
      KOKKOS_LAMBDA(Index i) { return (i == 0 ? offsets(0) != 0 : offsets(i) < offsets(i - 1)) ? i : -1; });
  if (wrong < 0) return offsets;
  Index const base = index_base(arrays);
  throw InputError(fmt::format("item {} of offsets is {}, but they must rise from {} on each rank", wrong + base,
                               read_element(exec, offsets, wrong) + base, base));
}

Vector<Index> checked_columns(Exec const& exec, CallerArrays const& arrays, Index count) {
  if (count > arrays.entries.value_or(count))
    throw InputError(fmt::format("the offsets end at {}, but there are {} entries", count, *arrays.entries));
  Vector<Index> indices = caller_indices(exec, arrays, "indices", arrays.indices, count);
  Index const columns = arrays.columns, base = index_base(arrays);
  Index const wrong = device::max_over(
      exec, "quadriga::krylov::check_columns"_label, count,
      KOKKOS_LAMBDA(Index k) { return indices(k) < 0 || indices(k) >= columns ? k : -1; });
  if (wrong < 0) return indices;
  throw InputError(fmt::format("item {} of indices is {}, outside the columns {} to {}", wrong + base,
                               read_element(exec, indices, wrong) + base, base, columns - 1 + base));
}

bool rows_ascend(Exec const& exec, Vector<Index> const& offsets, Vector<Index> const& indices) {
  return 0 == device::sum_over(
                  exec, "quadriga::krylov::count_unsorted_rows"_label, length(offsets) - 1, KOKKOS_LAMBDA(Index row) {
                    for (Index k = offsets(row) + 1; k < offsets(row + 1); ++k) {
                      if (indices(k) <= indices(k - 1)) return 1;
                    }
                    return 0;
                  });
}

/// It is negative if all are finite.
Index last_not_finite(Exec const& exec, ConstVector<double> const& numbers) {
  return device::max_over(
      exec, "quadriga::krylov::check_values"_label, length(numbers),
      KOKKOS_LAMBDA(Index k) { return math::isfinite(numbers(k)) ? -1 : k; });
}

template <class Work>
auto agree_naming_rank(Context const& context, Work const& work) {
  if (context.ranks() == 1) return work();
  return context.comm().agree([&] { return blaming(fmt::format("rank {}", context.rank()), work); });
}

}  // namespace

template <Scalar W>
Vector<W> copy_finite(Context const& context, char const* name, void const* array, Index first, Index count) {
  Vector<W> items =
      agree_naming_rank(context, [&] { return copy_of_caller<W>(context.exec(), name, array, first, count); });
  require_finite(context, name, items, first);
  return items;
}

template <Scalar W>
void require_finite(Context const& context, char const* name, Vector<W> const& items, Index first) {
  agree_naming_rank(context, [&] {
    Index const wrong = last_not_finite(context.exec(), viewed_as<double const>(items));
    if (wrong < 0) return;
    throw InputError(fmt::format("item {} of {}, counted from 0, is not finite", first + wrong / parts<W>, name));
  });
}

CallerPattern::CallerPattern(Context const& context, CallerArrays const& arrays)
    : context_(&context), columns_(arrays.columns), are_lent_(arrays.are_lent) {
  Exec const& exec = context.exec();
  Communicator const& comm = context.comm();
  agree_naming_rank(context, [&] {
    if (arrays.rows < 0 || columns_ < 0)
      throw InputError(fmt::format("a size of {} x {} is negative", arrays.rows, columns_));
  });
  if (!comm.all(columns_ == comm.all_reduce(columns_, Reduce::max))) {
    throw InputError("the ranks differ in `columns`, which is the number in the whole matrix");
  }
  require_memory(context, {.device = 12 * double(arrays.rows)}, "the offsets of the rows");
  shares_ = comm.partition(arrays.rows);
  offsets_ = agree_naming_rank(context, [&] { return checked_offsets(exec, arrays); });
  Index const count = read_element(exec, offsets_, arrays.rows);
  require_memory(context, {.device = 12 * double(count)}, "the columns of the entries");
  indices_ = agree_naming_rank(context, [&] { return checked_columns(exec, arrays, count); });
  ascending_ = comm.all(rows_ascend(exec, offsets_, indices_));
}

template <Scalar W>
sparse::Rows<W> CallerPattern::with_values(void const* values) const {
  Exec const& exec = context_->exec();
  Index const count = length(indices_);
  if (are_lent_ && ascending_) {
    require_finite(*context_, "values", in_place<W>(values, count));
    return {shares_, columns_, offsets_, indices_, in_place<W>(values, count)};
  }
  require_memory(*context_, {.device = (sizeof(W) + (ascending_ ? 0.0 : 16.0)) * double(count)},
                 "the entries of the matrix");
  sparse::Triplets<W> entries{{}, {}, copy_finite<W>(*context_, "values", values, 0, count)};
  if (ascending_) return {shares_, columns_, offsets_, indices_, entries.values};
  entries.rows = allocate<Index>("quadriga::sparse::entry_rows"_label, count);
  entries.columns = allocate<Index>("quadriga::sparse::global_columns"_label, count);
  copy(exec, entries.columns, indices_);
  sparse::csr_to_coo(exec, offsets_, entries.rows, shares_.first(context_->rank()));
  return sparse::assemble(*context_, shares_, columns_, std::move(entries));
}

template Vector<double> copy_finite(Context const&, char const*, void const*, Index, Index);
template Vector<ComplexDouble> copy_finite(Context const&, char const*, void const*, Index, Index);
template void require_finite(Context const&, char const*, Vector<double> const&, Index);
template void require_finite(Context const&, char const*, Vector<ComplexDouble> const&, Index);
template sparse::Rows<double> CallerPattern::with_values(void const*) const;
template sparse::Rows<ComplexDouble> CallerPattern::with_values(void const*) const;

}  // namespace quadriga::krylov::detail
