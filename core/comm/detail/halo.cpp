#include "quadriga/core/comm/halo.hpp"

#include <tuple>

#include "quadriga/core/device/search.hpp"

namespace quadriga {
namespace {

Vector<std::int32_t> local_indices(Exec const& exec, Vector<Index> const& global, Index first) {
  auto local = device::tabulate<std::int32_t>(
      exec, "quadriga::comm::halo_exports"_label, length(global), KOKKOS_LAMBDA(Index i) { return global(i) - first; });
  exec.fence();
  return local;
}

}  // namespace

Partition split_sorted(Exec const& exec, ConstVector<Index> const& sorted, Partition const& partition) {
  if (length(sorted) == 0) return Partition::even(0, partition.ranks());
  auto const bounds = to_device(exec, "quadriga::comm::partition_bounds"_label, partition.offsets());
  device::for_each(
      exec, "quadriga::comm::split_sorted"_label, length(bounds),
      QUADRIGA_LAMBDA(Index rank) { bounds(rank) = device::lower_bound(sorted, bounds(rank)); });
  return Partition(to_host(exec, bounds));
}

Halo::Halo(Context const& context, Partition const& partition, Vector<Index> const& ghosts, Index element_bytes)
    : context_(&context),
      exchange_(context),
      incoming_(split_sorted(context.exec(), ghosts, partition)),
      outgoing_(context.comm().incoming(incoming_)),
      exports_(local_indices(context.exec(), deliver(context, ghosts, incoming_), partition.first(context.rank()))) {
  to_readers_.assign(outgoing_, incoming_, context.rank());
  to_owners_.assign(incoming_, outgoing_, context.rank());
  std::ignore = sent_.take<char>(element_bytes * outgoing_.total());
  std::ignore = received_.take<char>(element_bytes * incoming_.total());
}

}  // namespace quadriga
