#include "quadriga/core/graph/graph.hpp"

#include "quadriga/core/graph/detail/kernels.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/sparse/convert.hpp"
#include "quadriga/core/sparse/router.hpp"
#include "quadriga/core/sparse/sort.hpp"

namespace quadriga::graph {
namespace {

using detail::tabulate;

/// Each arc as its target above its source.
Vector<Index> reversed_keys(Exec const& exec, Adjacency const& out) {
  auto keys = allocate<Index>("quadriga::graph::arc_keys"_label, out.arcs());
  sparse::csr_to_coo(exec, out.offsets, keys, out.first);
  Kokkos::parallel_for(
      "quadriga::graph::reverse_arcs"_label, range(exec, out.arcs()),
      KOKKOS_LAMBDA(Index arc) { keys(arc) |= Index{out.neighbors(arc)} << 32; });
  return keys;
}

}  // namespace

InArcs in_arcs(Context const& context, Graph const& graph) {
  Region const region("quadriga::graph::in_arcs"_label);
  Exec const& exec = context.exec();
  double const per_arc = context.ranks() == 1 ? 32 : 40;
  require_memory(context, {.device = per_arc * static_cast<double>(graph.out.arcs())}, "reversing the arcs");
  Index const first_id = graph.arcs.first(context.rank());
  auto keys = reversed_keys(exec, graph.out);
  auto ids = tabulate<Index>(
      exec, "quadriga::graph::arc_ids"_label, length(keys), KOKKOS_LAMBDA(Index arc) { return first_id + arc; });
  {
    sparse::Router router(context);
    router.plan(keys, graph.vertices.offsets(), 32);
    keys = router.send(keys);
    ids = router.send(ids);
  }

  // The arcs arrive in the order of their sources, so a stable sort by target alone finishes the job.
  Kokkos::parallel_for(
      "quadriga::graph::lower_targets"_label, range(exec, length(keys)),
      KOKKOS_LAMBDA(Index i) { keys(i) = (keys(i) & max_vertices) << 32 | keys(i) >> 32; });
  sparse::sort_pairs(exec, keys, ids, sparse::bits_for(graph.ids.count()));
  auto const targets = tabulate<Vertex>(
      exec, "quadriga::graph::targets"_label, length(keys), KOKKOS_LAMBDA(Index i) { return keys(i) & max_vertices; });
  auto const sources = tabulate<Vertex>(
      exec, "quadriga::graph::sources"_label, length(keys), KOKKOS_LAMBDA(Index i) { return keys(i) >> 32; });
  auto const offsets = allocate<Index>("quadriga::graph::offsets"_label, graph.out.rows() + 1);
  sparse::coo_to_csr(exec, targets, offsets, graph.out.first);
  return {{graph.out.first, offsets, sources}, ids};
}

Vertex max_degree_vertex(Context const& context, Graph const& graph) {
  Adjacency const out = graph.out;
  Index const own = detail::max_over(
      context.exec(), "quadriga::graph::max_degree"_label, out.rows(), KOKKOS_LAMBDA(Index row) {
        auto const vertex = static_cast<Vertex>(out.first + row);
        return out.degree(vertex) << 32 | (max_vertices - vertex);
      });
  return static_cast<Vertex>(max_vertices - (context.comm().all_reduce(own, Reduce::max) & max_vertices));
}

}  // namespace quadriga::graph
