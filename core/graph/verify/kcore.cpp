// Counts each vertex's neighbours by their cores and their order of peeling. It uses neither frontiers nor the advance.
#include "quadriga/core/graph/algorithms/kcore.hpp"

#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/graph/storage/local_graph.hpp"

namespace quadriga::graph {

bool verify_kcore(Context const& context, Graph const& graph, KCoreResult const& result) {
  Exec const& exec = context.exec();
  detail::LocalGraph ghosts(context, graph.vertices, undirected(context, graph).graph.out);
  Adjacency const local = ghosts.local();
  auto const core = ghosts.spread(result.core), step = ghosts.spread(result.step);
  Index const faults = device::sum_over(
      exec, "quadriga::graph::check_cores"_label, local.rows(), KOKKOS_LAMBDA(Index row) {
        std::int32_t const k = core(local.first + row), own_step = step(local.first + row);
        Index as_deep = 0, as_late = 0;
        for (Index arc = local.offsets(row); arc < local.offsets(row + 1); ++arc) {
          Vertex const other = local.neighbors(arc);
          if (core(other) >= k) ++as_deep;
          if (core(other) > k || (core(other) == k && step(other) >= own_step)) ++as_late;
        }
        return as_deep >= k && as_late <= k ? 0 : 1;
      });
  Index const deepest = device::max_over(
      exec, "quadriga::graph::deepest_core"_label, length(core), KOKKOS_LAMBDA(Index i) { return Index{core(i)}; });
  bool const counted = context.comm().all_reduce(deepest, Reduce::max) == result.max_core;
  return context.comm().all(faults == 0 && counted);
}

}  // namespace quadriga::graph
