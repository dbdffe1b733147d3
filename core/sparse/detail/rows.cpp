#include "quadriga/core/sparse/rows.hpp"

#include <limits>

#include "quadriga/core/comm/router.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/device/scan.hpp"
#include "quadriga/core/device/sort.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/sparse/convert.hpp"

namespace quadriga::sparse {
namespace {

/// Where one rank's entries go in its rows.
struct Placement {
  Vector<Index> offsets, indices;
  Vector<Index> order;   ///< The entries, sorted by place.
  Vector<Index> starts;  ///< Of each place's entries in `order`.
};

/// Releases `rows` and `columns`.
Placement place_entries(Exec const& exec, Vector<Index>& rows, Vector<Index>& columns, Index first, Index height,
                        Index width) {
  Index const count = length(rows);
  auto places = device::tabulate<Index>(
      exec, "quadriga::sparse::entry_places"_label, count,
      KOKKOS_LAMBDA(Index i) { return (rows(i) - first) * width + columns(i); });
  exec.fence();
  rows = columns = {};
  auto order = device::tabulate<Index>(
      exec, "quadriga::sparse::entry_order"_label, count, KOKKOS_LAMBDA(Index i) { return i; });
  Index const descents = device::sum_over(
      exec, "quadriga::sparse::count_descents"_label, count,
      KOKKOS_LAMBDA(Index i) { return i > 0 && places(i) < places(i - 1) ? 1 : 0; });
  if (descents > 0) device::sort_pairs(exec, places, order, device::bits_for(height * width));

  Vector<Index> const starts = device::run_starts(exec, places);
  Index const distinct = length(starts) - 1;
  auto const offsets = allocate<Index>("quadriga::sparse::offsets"_label, height + 1);
  coo_to_csr(exec,
             device::tabulate<Index>(
                 exec, "quadriga::sparse::entry_rows"_label, distinct,
                 KOKKOS_LAMBDA(Index k) { return places(starts(k)) / width; }),
             offsets);
  auto const indices = device::tabulate<Index>(
      exec, "quadriga::sparse::global_columns"_label, distinct,
      KOKKOS_LAMBDA(Index k) { return places(starts(k)) % width; });
  exec.fence();
  return {offsets, indices, order, starts};
}

}  // namespace

template <Scalar T>
Rows<T> assemble(Context const& context, Partition const& shares, Index columns, Triplets<T>&& entries) {
  Exec const& exec = context.exec();
  Index const own = shares.count(context.rank());
  std::string const what = "a " + std::to_string(shares.total()) + " x " + std::to_string(columns) + " matrix";
  require_memory(context, {.device = 8.0 * double(own) + 40.0 * double(length(entries.rows))}, what);
  if (context.comm().any(columns > 0 && own > std::numeric_limits<Index>::max() / columns)) {
    throw InputError(what + " has more than 2^63 places on one rank; use more ranks");
  }
  {
    Router router(context);
    router.plan(entries.rows, shares.offsets());
    router.move(entries.rows);
    router.move(entries.columns);
    router.move(entries.values);
  }
  Placement const placement =
      place_entries(exec, entries.rows, entries.columns, shares.first(context.rank()), own, columns);
  Vector<Index> const order = placement.order, starts = placement.starts;
  Vector<T> const values = std::exchange(entries.values, {});
  auto const sums = device::tabulate<T>(
      exec, "quadriga::sparse::values"_label, length(placement.indices), KOKKOS_LAMBDA(Index k) {
        T sum = 0;
        for (Index i = starts(k); i < starts(k + 1); ++i) sum += values(order(i));
        return sum;
      });
  exec.fence();
  return {shares, columns, placement.offsets, placement.indices, sums};
}

template <Scalar T>
Triplets<T> to_triplets(Exec const& exec, Vector<Entry> const& entries, Vector<double> const& imaginary) {
  Index const count = length(entries);
  Triplets<T> triplets{allocate<Index>("quadriga::sparse::entry_rows"_label, count),
                       allocate<Index>("quadriga::sparse::entry_columns"_label, count),
                       allocate<T>("quadriga::sparse::entry_values"_label, count)};
  Vector<double> const values = viewed_as<double>(triplets.values);
  Kokkos::parallel_for(
      "quadriga::sparse::list_triplets"_label, range(exec, count), QUADRIGA_LAMBDA(Index i) {
        triplets.rows(i) = entries(i).row;
        triplets.columns(i) = entries(i).column;
        values(parts<T> * i) = entries(i).value;
        if (is_complex<T>) values(2 * i + 1) = length(imaginary) > 0 ? imaginary(i) : 0;
      });
  exec.fence();
  return triplets;
}

template Rows<float> assemble(Context const&, Partition const&, Index, Triplets<float>&&);
template Rows<double> assemble(Context const&, Partition const&, Index, Triplets<double>&&);
template Rows<ComplexSingle> assemble(Context const&, Partition const&, Index, Triplets<ComplexSingle>&&);
template Rows<ComplexDouble> assemble(Context const&, Partition const&, Index, Triplets<ComplexDouble>&&);
template Triplets<double> to_triplets(Exec const&, Vector<Entry> const&, Vector<double> const&);
template Triplets<ComplexDouble> to_triplets(Exec const&, Vector<Entry> const&, Vector<double> const&);

}  // namespace quadriga::sparse
