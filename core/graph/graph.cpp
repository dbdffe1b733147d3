#include "quadriga/core/graph/graph.hpp"

#include <sstream>

#include "quadriga/core/graph/detail/kernels.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/sparse/convert.hpp"
#include "quadriga/core/sparse/router.hpp"
#include "quadriga/core/sparse/scan.hpp"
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

/// The weights of the arcs with these ids.
Vector<double> fetch_weights(Context const& context, Graph const& graph, Vector<Index> const& ids) {
  sparse::Router router(context);
  router.plan(ids, graph.arcs.offsets());
  auto const asked = router.send(ids);
  auto const weights = *graph.weights;
  Index const first = graph.arcs.first(context.rank());
  auto answers = tabulate<double>(
      context.exec(), "quadriga::graph::in_weights"_label, length(asked),
      KOKKOS_LAMBDA(Index i) { return weights(asked(i) - first); });
  Vector<double> store;
  answers = router.reply(answers, store);
  context.exec().fence();
  return answers;
}

/// Each arc of this rank's vertices, in either direction, as source above target. They are sorted.
Vector<Index> keys_both_ways(Context const& context, Graph const& graph, int bits) {
  Exec const& exec = context.exec();
  auto reversed = reversed_keys(exec, graph.out);
  auto keys = tabulate<Index>(
      exec, "quadriga::graph::arc_keys"_label, 2 * length(reversed), KOKKOS_LAMBDA(Index i) {
        Index const target = reversed(i / 2) >> 32, source = reversed(i / 2) & max_vertices;
        return i % 2 == 0 ? source << bits | target : target << bits | source;
      });
  exec.fence();
  reversed = {};
  {
    sparse::Router router(context);
    router.plan(keys, graph.vertices.offsets(), bits);
    router.move(keys);
  }
  sparse::sort_keys(exec, keys, 2 * bits);
  return keys;
}

}  // namespace

InArcs in_arcs(Context const& context, Graph const& graph) {
  Region const region("quadriga::graph::in_arcs"_label);
  Exec const& exec = context.exec();
  require_memory(context, {.device = 32 * static_cast<double>(graph.out.arcs())}, "reversing the arcs");
  Index const first_id = graph.arcs.first(context.rank());
  auto keys = reversed_keys(exec, graph.out);
  auto ids = tabulate<Index>(
      exec, "quadriga::graph::arc_ids"_label, length(keys), KOKKOS_LAMBDA(Index arc) { return first_id + arc; });
  {
    sparse::Router router(context);
    router.plan(keys, graph.vertices.offsets(), 32);
    router.move(keys);
    router.move(ids);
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
  keys = {};
  InArcs in{{graph.out.first, offsets, sources}, ids};
  if (graph.weights) in.weights = graph.directed ? fetch_weights(context, graph, ids) : *graph.weights;
  return in;
}

Undirected undirected(Context const& context, Graph const& graph) {
  Undirected result{graph, {}};
  result.graph.weights.reset();
  if (!graph.directed) return result;
  Region const region("quadriga::graph::undirected"_label);
  Exec const& exec = context.exec();
  double const per_arc = context.ranks() == 1 ? 50 : 64;
  require_memory(context, {.device = per_arc * static_cast<double>(graph.out.arcs())}, "ignoring the directions");
  int const bits = sparse::bits_for(graph.ids.count());
  auto const keys = keys_both_ways(context, graph, bits);
  Index const count = length(keys);
  auto const places = tabulate<Index>(
      exec, "quadriga::graph::mark_distinct_arcs"_label, count + 1,
      KOKKOS_LAMBDA(Index i) { return i < count && (i == 0 || keys(i) != keys(i - 1)); });
  sparse::exclusive_scan(exec, places);

  Index const kept = read_item(exec, places, count);
  auto const sources = allocate<Vertex>("quadriga::graph::sources"_label, kept);
  auto const targets = allocate<Vertex>("quadriga::graph::neighbors"_label, kept);
  auto const mutual = allocate<std::uint8_t>("quadriga::graph::mutual_arcs"_label, kept);
  Kokkos::parallel_for(
      "quadriga::graph::merge_directions"_label, range(exec, count), KOKKOS_LAMBDA(Index i) {
        if (places(i + 1) == places(i)) return;
        sources(places(i)) = static_cast<Vertex>(keys(i) >> bits);
        targets(places(i)) = static_cast<Vertex>(keys(i) & ((Index{1} << bits) - 1));
        mutual(places(i)) = i + 1 < count && keys(i + 1) == keys(i) ? 1 : 0;
      });
  result.graph.directed = false;
  result.graph.out = {graph.out.first, allocate<Index>("quadriga::graph::offsets"_label, graph.out.rows() + 1),
                      targets};
  sparse::coo_to_csr(exec, sources, result.graph.out.offsets, graph.out.first);
  result.graph.arcs = context.comm().partition(kept);
  result.mutual = mutual;
  return result;
}

void require_no_negative_weight(Context const& context, Graph const& graph, std::string const& what) {
  if (!graph.weights) return;
  Exec const& exec = context.exec();
  auto const weights = *graph.weights;
  Adjacency const out = graph.out;
  Index const from_end = detail::max_over(
      exec, "quadriga::graph::find_negative_weight"_label, out.arcs(),
      KOKKOS_LAMBDA(Index arc) { return weights(arc) < 0 ? out.arcs() - arc : 0; });
  if (!context.comm().any(from_end > 0)) return;
  Index const arc = from_end > 0 ? out.arcs() - from_end : 0;
  auto const ends = tabulate<Vertex>(
      exec, "quadriga::graph::name_arc"_label, from_end > 0 ? 2 : 0, KOKKOS_LAMBDA(Index end) {
        return end == 0 ? out.first + detail::last_at_most(out.offsets.data(), out.rows(), arc) : out.neighbors(arc);
      });
  auto const ids = to_host(exec, graph.ids.ids_at(context, ends));
  context.comm().agree([&] {
    if (ids.empty()) return;
    std::ostringstream message;
    message << "the " << (graph.directed ? "arc" : "edge") << " from " << ids[0] << " to " << ids[1]
            << " has the negative weight " << read_item(exec, weights, arc) << ", and " << what
            << " needs weights of at least 0";
    throw InputError(message.str());
  });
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
