#include "quadriga/core/graph/storage/copies.hpp"

#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/search.hpp"
#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::graph::detail {
namespace {

Partition multiplied(Partition const& shares, Index copies) {
  std::vector<Index> offsets(shares.offsets().begin(), shares.offsets().end());
  for (Index& offset : offsets) offset *= copies;
  return Partition(std::move(offsets));
}

}  // namespace

Graph copies_of(Context const& context, Graph const& graph, Index copies) {
  Graph result = graph;
  result.weights.reset();
  if (copies == 1) return result;
  Exec const& exec = context.exec();
  Adjacency const out = graph.out;
  Index const rows = out.rows(), arcs = out.arcs();
  require_memory(context, {.device = static_cast<double>(copies * (16 * rows + 4 * arcs))}, "a batch of searches");
  auto const starts = to_device(exec, "quadriga::graph::first_vertices"_label, graph.vertices.offsets());
  result.ids = VertexIds::consecutive(context, 0, copies * graph.ids.count());
  result.vertices = multiplied(graph.vertices, copies);
  result.arcs = multiplied(graph.arcs, copies);
  result.out.first = static_cast<Vertex>(copies * out.first);
  result.out.offsets = device::tabulate<Index>(
      exec, "quadriga::graph::offsets"_label, copies * rows + 1,
      KOKKOS_LAMBDA(Index i) { return rows == 0 ? 0 : i / rows * arcs + out.offsets(i % rows); });
  result.out.neighbors = device::tabulate<Vertex>(
      exec, "quadriga::graph::neighbors"_label, copies * arcs, KOKKOS_LAMBDA(Index i) {
        Index const target = out.neighbors(i % arcs),
                    owner = device::last_at_most(starts.data(), length(starts), target);
        return (copies - 1) * starts(owner) + i / arcs * (starts(owner + 1) - starts(owner)) + target;
      });
  exec.fence();
  return result;
}

}  // namespace quadriga::graph::detail
