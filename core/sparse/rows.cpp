#include "quadriga/core/sparse/rows.hpp"

#include <limits>

#include "quadriga/core/runtime/exchange.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/sparse/convert.hpp"
#include "quadriga/core/sparse/detail/runs.hpp"
#include "quadriga/core/sparse/sort.hpp"

namespace quadriga::sparse {
namespace {

Vector<Entry> send_to_owners(Context const& context, Partition const& shares, Vector<Entry> const& entries) {
  if (context.ranks() == 1) return entries;
  Exec const& exec = context.exec();
  Index const count = length(entries);
  auto rows = allocate<Index>("quadriga::sparse::entry_rows"_label, count);
  auto order = allocate<Index>("quadriga::sparse::entry_order"_label, count);
  Kokkos::parallel_for(
      "quadriga::sparse::list_rows"_label, range(exec, count), KOKKOS_LAMBDA(Index i) {
        rows(i) = entries(i).row;
        order(i) = i;
      });
  sort_pairs(exec, rows, order, bits_for(shares.total()));
  auto const sorted = allocate<Entry>("quadriga::sparse::entries"_label, count);
  Kokkos::parallel_for(
      "quadriga::sparse::order_entries"_label, range(exec, count),
      KOKKOS_LAMBDA(Index i) { sorted(i) = entries(order(i)); });
  return deliver(context, sorted, detail::split_sorted(exec, rows, shares));
}

}  // namespace

Rows<double> assemble(Context const& context, Index rows, Index columns, Vector<Entry> entries) {
  Exec const& exec = context.exec();
  Rows<double> result{Partition::even(rows, context.ranks()), columns, {}, {}, {}};
  Index const first = result.shares.first(context.rank()), own = result.shares.count(context.rank());
  std::string const what = "a " + std::to_string(rows) + " x " + std::to_string(columns) + " matrix";
  require_memory(context, {.device = 8.0 * double(own) + 64.0 * double(length(entries))}, what);
  if (columns > 0 && result.shares.count(0) > std::numeric_limits<Index>::max() / columns) {
    throw InputError(what + " has more than 2^63 places on one rank; use more ranks");
  }
  entries = send_to_owners(context, result.shares, entries);

  Index const count = length(entries);
  auto places = allocate<Index>("quadriga::sparse::entry_places"_label, count);
  auto values = allocate<double>("quadriga::sparse::entry_values"_label, count);
  Kokkos::parallel_for(
      "quadriga::sparse::list_places"_label, range(exec, count), KOKKOS_LAMBDA(Index i) {
        places(i) = (entries(i).row - first) * columns + entries(i).column;
        values(i) = entries(i).value;
      });
  exec.fence();
  entries = {};
  sort_pairs(exec, places, values, bits_for(own * columns));

  Vector<Index> const starts = detail::run_starts(exec, places);
  Index const distinct = length(starts) - 1;
  auto const local_rows = allocate<Index>("quadriga::sparse::entry_rows"_label, distinct);
  auto const indices = result.indices = allocate<Index>("quadriga::sparse::global_columns"_label, distinct);
  auto const sums = result.values = allocate<double>("quadriga::sparse::values"_label, distinct);
  Kokkos::parallel_for(
      "quadriga::sparse::sum_duplicates"_label, range(exec, distinct), KOKKOS_LAMBDA(Index k) {
        local_rows(k) = places(starts(k)) / columns;
        indices(k) = places(starts(k)) % columns;
        double sum = 0;
        for (Index i = starts(k); i < starts(k + 1); ++i) sum += values(i);
        sums(k) = sum;
      });
  result.offsets = allocate<Index>("quadriga::sparse::offsets"_label, own + 1);
  coo_to_csr(exec, local_rows, result.offsets);
  return result;
}

}  // namespace quadriga::sparse
