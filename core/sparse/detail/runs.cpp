#include "quadriga/core/sparse/detail/runs.hpp"

#include "quadriga/core/device/scan.hpp"

namespace quadriga::sparse::detail {

Vector<Index> run_starts(Exec const& exec, ConstVector<Index> const& sorted) {
  Index const count = length(sorted);
  auto const runs_before = allocate<Index>("quadriga::sparse::runs_before"_label, count + 1);
  Kokkos::parallel_for(
      "quadriga::sparse::mark_runs"_label, range(exec, count),
      KOKKOS_LAMBDA(Index i) { runs_before(i) = i == 0 || sorted(i) != sorted(i - 1) ? 1 : 0; });
  exclusive_scan(exec, runs_before);
  auto starts = allocate<Index>("quadriga::sparse::run_starts"_label, read_element(exec, runs_before, count) + 1);
  Kokkos::parallel_for(
      "quadriga::sparse::list_runs"_label, range(exec, count + 1), KOKKOS_LAMBDA(Index i) {
        if (i == count || runs_before(i + 1) > runs_before(i)) starts(runs_before(i)) = i;
      });
  exec.fence();
  return starts;
}

Partition split_sorted(Exec const& exec, ConstVector<Index> const& sorted, Partition const& shares) {
  auto const bounds = to_device(exec, "quadriga::sparse::share_bounds"_label, shares.offsets());
  Kokkos::parallel_for(
      "quadriga::sparse::find_shares"_label, range(exec, length(bounds)),
      KOKKOS_LAMBDA(Index rank) { bounds(rank) = count_less(sorted, bounds(rank)); });
  return Partition(to_host(exec, bounds));
}

}  // namespace quadriga::sparse::detail
