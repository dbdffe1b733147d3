#include "quadriga/core/device/scan.hpp"

namespace quadriga::device {

Vector<Index> run_starts(Exec const& exec, ConstVector<Index> const& sorted) {
  Index const count = length(sorted);
  auto const runs_before = allocate<Index>("quadriga::device::runs_before"_label, count + 1);
  Kokkos::parallel_for(
      "quadriga::device::mark_runs"_label, range(exec, count),
      KOKKOS_LAMBDA(Index i) { runs_before(i) = i == 0 || sorted(i) != sorted(i - 1) ? 1 : 0; });
  exclusive_scan(exec, runs_before);
  auto starts = allocate<Index>("quadriga::device::run_starts"_label, read_element(exec, runs_before, count) + 1);
  Kokkos::parallel_for(
      "quadriga::device::list_runs"_label, range(exec, count + 1), KOKKOS_LAMBDA(Index i) {
        if (i == count || runs_before(i + 1) > runs_before(i)) starts(runs_before(i)) = i;
      });
  exec.fence();
  return starts;
}

}  // namespace quadriga::device
