// Each seed goes to its owner with a key that orders it. Numbering the keys of all ranks gives its place in the epoch.
#include "quadriga/core/graph/sampling/batches.hpp"

#include <algorithm>
#include <limits>
#include <string>

#include "quadriga/core/comm/router.hpp"
#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/scan.hpp"
#include "quadriga/core/device/sort.hpp"
#include "quadriga/core/graph/storage/random_steps.hpp"
#include "quadriga/core/runtime/random.hpp"
#include "quadriga/core/sparse/convert.hpp"

namespace quadriga::graph {
namespace {

constexpr Index unlisted = std::numeric_limits<Index>::max();

/// For each vertex of this rank, where it first comes in the whole list.
Vector<Index> first_mentions(Context const& context, Graph const& graph, Vector<Index> const& listed) {
  Exec const& exec = context.exec();
  Index const start = context.comm().partition(length(listed)).first(context.rank()), first = graph.out.first;
  Router router(context);
  router.plan(listed, graph.vertices.offsets());
  auto const vertices = router.send(listed);
  auto const places = router.send(device::tabulate<Index>(
      exec, "quadriga::graph::list_places"_label, length(listed), KOKKOS_LAMBDA(Index i) { return start + i; }));
  auto mentions = allocate<Index>("quadriga::graph::first_mentions"_label, graph.out.rows());
  fill(exec, mentions, unlisted);
  Kokkos::parallel_for(
      "quadriga::graph::find_first_mentions"_label, range(exec, length(vertices)),
      KOKKOS_LAMBDA(Index i) { device::atomic_min(&mentions(vertices(i) - first), places(i)); });
  exec.fence();
  return mentions;
}

}  // namespace

Batches make_batches(Context const& context, Graph const& graph, std::optional<Vector<Index>> const& listed,
                     BatchOptions const& options) {
  if (options.size && *options.size < 1) throw InputError("a batch cannot have size " + std::to_string(*options.size));
  Exec const& exec = context.exec();
  Index const rows = graph.out.rows(), first = graph.out.first;
  bool const all = !listed;
  auto const mentions = listed ? first_mentions(context, graph, *listed) : Vector<Index>();
  auto const slots = device::offsets_of(
      exec, "quadriga::graph::mark_seeds"_label, rows,
      KOKKOS_LAMBDA(Index i) { return all || mentions(i) != unlisted; });
  Index const count = read_element(exec, slots, rows);
  auto seeds = allocate<Index>("quadriga::graph::seeds"_label, count);
  auto keys = allocate<Index>("quadriga::graph::seed_keys"_label, count);
  bool const shuffle = options.shuffle;
  std::uint64_t const seed = options.seed;
  Kokkos::parallel_for(
      "quadriga::graph::order_seeds"_label, range(exec, rows), KOKKOS_LAMBDA(Index i) {
        if (slots(i + 1) == slots(i)) return;
        Index const vertex = first + i;
        seeds(slots(i)) = vertex;
        if (shuffle) {  // The vertex in the low bits makes the keys distinct.
          keys(slots(i)) = Index{random_bits(seed, vertex, detail::shuffle_step).word[0]} << 31 | vertex;
        } else {
          keys(slots(i)) = all ? vertex : mentions(i);
        }
      });

  Index const total = VertexIds::number(context, keys).count();
  Index const size = options.size.value_or(max_vertices), batches = std::max<Index>(ceil_div(total, size), 1);
  Kokkos::parallel_for(
      "quadriga::graph::assign_batches"_label, range(exec, count), KOKKOS_LAMBDA(Index i) { keys(i) /= size; });
  device::sort_pairs(exec, keys, seeds, device::bits_for(batches - 1));
  auto const offsets = allocate<Index>("quadriga::graph::batch_offsets"_label, batches + 1);
  sparse::coo_to_csr(exec, keys, offsets);
  auto const narrow = device::tabulate<Vertex>(
      exec, "quadriga::graph::seeds"_label, count, KOKKOS_LAMBDA(Index i) { return seeds(i); });
  return {narrow, to_host(exec, offsets), total};
}

}  // namespace quadriga::graph
