#include "quadriga/core/sparse/detail/numbering.hpp"

#include <limits>

#include "quadriga/core/comm/halo.hpp"
#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/device/scan.hpp"
#include "quadriga/core/device/sort.hpp"

namespace quadriga::sparse::detail {

Numbering number_columns(Context const& context, Vector<Index> const& indices, Partition const& shares) {
  Exec const& exec = context.exec();
  Numbering const own{shares.first(context.rank()), shares.first(context.rank() + 1), {}};
  Index const count = device::sum_over(
      exec, "quadriga::sparse::count_foreign"_label, context.ranks() > 1 ? length(indices) : 0,
      KOKKOS_LAMBDA(Index k) { return own.owns(indices(k)) ? 0 : 1; });
  Numbering numbering = own;
  if (count > 0) {
    auto found = allocate<Index>("quadriga::sparse::foreign_columns"_label, count);
    auto const next = zeros<device::Counter>(exec, "quadriga::sparse::foreign_found"_label, 1);
    Kokkos::parallel_for(
        "quadriga::sparse::list_foreign"_label, range(exec, length(indices)), QUADRIGA_LAMBDA(Index k) {
          if (!own.owns(indices(k))) found(device::atomic_increment(next.data())) = indices(k);
        });
    device::sort_keys(exec, found, device::bits_for(shares.total()));
    Vector<Index> const starts = device::run_starts(exec, found);
    numbering.foreign = device::tabulate<Index>(
        exec, "quadriga::sparse::halo_columns"_label, length(starts) - 1,
        KOKKOS_LAMBDA(Index k) { return found(starts(k)); });
    numbering.left = split_sorted(exec, numbering.foreign, shares).first(context.rank());
  }
  if (context.comm().any(numbering.size() > std::numeric_limits<std::int32_t>::max())) {
    throw InputError("one rank would use more than 2^31 - 1 columns of the matrix; use more ranks");
  }
  return numbering;
}

}  // namespace quadriga::sparse::detail
