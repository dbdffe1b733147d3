// Depths are right if no arc from a reached vertex skips a level, and every reached vertex but the source has an arc
// from its parent one level up. This looks at every arc once, and uses neither frontiers nor the advance.
#include "quadriga/core/graph/algorithms/bfs.hpp"

#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/graph/verify/arc_sums.hpp"

namespace quadriga::graph {

bool verify_bfs(Context const& context, Graph const& graph, Vertex source, BfsResult const& result) {
  Exec const& exec = context.exec();
  Communicator const& comm = context.comm();
  auto const depth = result.depth;
  auto const parent = result.parent;
  Index const rows = graph.out.rows(), first = graph.out.first;

  Index const faults = device::sum_over(
      exec, "quadriga::graph::check_vertices"_label, rows, KOKKOS_LAMBDA(Index i) {
        if (first + i == source) return depth(i) == 0 && parent(i) == source ? 0 : 1;
        return (depth(i) == -1 && parent(i) == -1) || (depth(i) > 0 && parent(i) >= 0) ? 0 : 1;
      });
  if (comm.any(faults != 0)) return false;

  std::vector<Index> sizes(result.levels.size() + 1);  // The last one counts what lies deeper than the levels.
  for (std::int32_t const level : to_host(exec, depth)) {
    if (level >= 0) ++sizes[std::min<std::size_t>(level, result.levels.size())];
  }
  comm.all_reduce(std::span<Index>(sizes), Reduce::sum);
  Index reached = 0;
  for (std::size_t level = 0; level < result.levels.size(); ++level) {
    if (sizes[level] != result.levels[level].frontier) return false;
    reached += sizes[level];
  }
  if (sizes.back() != 0 || reached != result.reached) return false;

  // The depth above the parent, or -1.
  auto const labels = device::tabulate<Index>(
      exec, "quadriga::graph::pack_labels"_label, rows,
      KOKKOS_LAMBDA(Index i) { return depth(i) < 0 ? -1 : Index{depth(i)} << 32 | parent(i); });
  Router router(context);
  Index const skipping = detail::sum_over_arcs(
      context, "quadriga::graph::count_skipping_arcs"_label, graph, labels, router,
      KOKKOS_LAMBDA(Index, Index from, Index to) {
        return from >= 0 && (to < 0 || to >> 32 > (from >> 32) + 1) ? 1 : 0;
      });
  Index const tree_arcs = detail::sum_over_arcs(
      context, "quadriga::graph::count_tree_arcs"_label, graph, labels, router,
      KOKKOS_LAMBDA(Index vertex, Index from, Index to) {
        return from >= 0 && to == (((from >> 32) + 1) << 32 | vertex) ? 1 : 0;
      });
  return skipping == 0 && tree_arcs == reached - 1;
}

}  // namespace quadriga::graph
