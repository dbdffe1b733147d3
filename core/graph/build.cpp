// Each arc becomes one key, with its source above its target. The keys go to the owners of their sources and are
// sorted there, which puts duplicates side by side and the arcs in CSR order.
#include "quadriga/core/graph/build.hpp"

#include <utility>

#include "quadriga/core/graph/detail/kernels.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/sparse/convert.hpp"
#include "quadriga/core/sparse/router.hpp"
#include "quadriga/core/sparse/scan.hpp"
#include "quadriga/core/sparse/sort.hpp"

namespace quadriga::graph {
namespace {

using detail::tabulate;

struct KeyedArcs {
  int bits;  ///< Of each of the two ends.
  Vector<Index> keys;
  std::optional<Vector<double>> weights;
};

/// Counts both ends of every entry, so that in-arcs are balanced too, and one unit for every vertex.
Partition deal_vertices(Context const& context, Vector<Index> const& ends, Index vertices) {
  if (context.ranks() == 1) return Partition::even(vertices, 1);
  auto samples = sparse::sample_keys(context, ends, static_cast<double>(length(ends)));
  Index const all_samples = sparse::samples_per_rank * context.ranks();
  for (Index i = context.rank(); i < all_samples; i += context.ranks()) {
    samples.push_back({i * vertices / all_samples, static_cast<double>(vertices) / static_cast<double>(all_samples)});
  }
  std::vector<Index> offsets = sparse::balanced_starts(context, samples);
  offsets.push_back(vertices);
  return Partition(std::move(offsets));
}

/// With `mirror`, entry i gives keys 2i and 2i + 1.
KeyedArcs make_keys(Exec const& exec, EdgeList const& edges, bool mirror, int bits) {
  auto const ends = edges.ends;
  Index const count = mirror ? length(ends) : length(ends) / 2;
  KeyedArcs arcs{bits, {}, edges.weights};
  arcs.keys = tabulate<Index>(
      exec, "quadriga::graph::arc_keys"_label, count, KOKKOS_LAMBDA(Index i) {
        Index const source = mirror ? i : 2 * i;
        return ends(source) << bits | ends(source ^ 1);
      });
  if (edges.weights) {  // A copy even without mirroring, since sorting overwrites it.
    auto const weights = *edges.weights;
    arcs.weights = tabulate<double>(
        exec, "quadriga::graph::arc_weights"_label, count,
        KOKKOS_LAMBDA(Index i) { return weights(mirror ? i / 2 : i); });
  }
  exec.fence();
  return arcs;
}

void send_to_owners(Context const& context, Partition const& vertices, KeyedArcs& arcs) {
  sparse::Router router(context);
  router.plan(arcs.keys, vertices.offsets(), arcs.bits);
  router.move(arcs.keys);
  if (arcs.weights) router.move(*arcs.weights);
}

/// Keeps the first of each run of equal keys, unless it is a self loop.
void merge_sorted(Context const& context, KeyedArcs const& arcs, Graph& graph) {
  Exec const& exec = context.exec();
  auto const keys = arcs.keys;
  Index const count = length(keys), mask = (Index{1} << arcs.bits) - 1;
  int const bits = arcs.bits;
  auto const places = tabulate<Index>(
      exec, "quadriga::graph::mark_distinct_arcs"_label, count + 1, KOKKOS_LAMBDA(Index i) {
        return i < count && keys(i) >> bits != (keys(i) & mask) && (i == 0 || keys(i) != keys(i - 1));
      });
  sparse::exclusive_scan(exec, places);

  Index const kept = read_item(exec, places, count);
  bool const weighted = arcs.weights.has_value();
  auto const listed = arcs.weights.value_or(Vector<double>());
  auto const sources = allocate<Vertex>("quadriga::graph::sources"_label, kept);
  auto const targets = allocate<Vertex>("quadriga::graph::neighbors"_label, kept);
  auto const weights = allocate<double>("quadriga::graph::weights"_label, weighted ? kept : 0);
  Kokkos::parallel_for(
      "quadriga::graph::merge_arcs"_label, range(exec, count), KOKKOS_LAMBDA(Index i) {
        Index const place = places(i), key = keys(i);
        if (places(i + 1) == place) return;
        sources(place) = static_cast<Vertex>(key >> bits);
        targets(place) = static_cast<Vertex>(key & mask);
        if (!weighted) return;
        double least = listed(i);
        for (Index j = i + 1; j < count && keys(j) == key; ++j) least = detail::lesser(least, listed(j));
        weights(place) = least;
      });

  graph.out = {static_cast<Vertex>(graph.vertices.first(context.rank())),
               allocate<Index>("quadriga::graph::offsets"_label, graph.vertices.count(context.rank()) + 1), targets};
  sparse::coo_to_csr(exec, sources, graph.out.offsets, graph.out.first);
  if (weighted) graph.weights = weights;
  graph.arcs = context.comm().partition(kept);
}

/// A vertex has an id and an offset, and algorithms keep about as much again. The peak for an arc is while it is sent
/// or merged.
double peak_bytes(double vertices, double arcs, bool weighted) { return 32 * vertices + (weighted ? 40 : 24) * arcs; }

/// The peak comes after the entries are freed, so their memory and that of the ids counts towards it.
void require_further_memory(Context const& context, EdgeList const& edges, Index vertices, bool mirror) {
  Index const entries = length(edges.ends) / 2, held = 8 * vertices + (edges.weights ? 24 : 16) * entries;
  double const peak = peak_bytes(static_cast<double>(vertices), static_cast<double>(mirror ? 2 * entries : entries),
                                 edges.weights.has_value());
  require_memory(context, {.device = peak - static_cast<double>(held)}, "building the graph");
}

}  // namespace

void require_build_memory(Context const& context, double vertices, double arcs, bool weighted, std::string_view what) {
  require_memory(context, {.device = peak_bytes(vertices, arcs, weighted)}, what);
}

Graph build(Context const& context, EdgeList&& edges) {
  Region const region("quadriga::graph::build"_label);
  Exec const& exec = context.exec();
  Graph graph;
  graph.directed = edges.directed;
  graph.ids = edges.vertices ? *edges.vertices : VertexIds::number(context, edges.ends);
  graph.vertices = deal_vertices(context, edges.ends, graph.ids.count());

  Listing const listing = edges.listing;
  bool const mirror = !edges.directed || listing == Listing::edges_once;
  auto ends = edges.ends;
  Index const own_loops = detail::sum_over(
      exec, "quadriga::graph::count_self_loops"_label, length(ends) / 2,
      KOKKOS_LAMBDA(Index i) { return ends(2 * i) == ends(2 * i + 1) ? 1 : 0; });
  graph.self_loops = context.comm().all_reduce(own_loops, Reduce::sum);
  Index const entries = context.comm().all_reduce(length(ends) / 2, Reduce::sum);
  require_further_memory(context, edges, graph.vertices.count(context.rank()), mirror);

  KeyedArcs arcs = make_keys(exec, edges, mirror, sparse::bits_for(std::max<Index>(graph.ids.count() - 1, 1)));
  ends = {};
  edges = {};
  send_to_owners(context, graph.vertices, arcs);
  if (arcs.weights) {
    sparse::sort_pairs(exec, arcs.keys, *arcs.weights, 2 * arcs.bits);
  } else {
    sparse::sort_keys(exec, arcs.keys, 2 * arcs.bits);
  }
  merge_sorted(context, arcs, graph);

  Index const distinct = mirror && listing != Listing::edges_twice ? graph.arcs.total() / 2 : graph.arcs.total();
  graph.duplicates = std::max<Index>(entries - graph.self_loops - distinct, 0);
  return graph;
}

}  // namespace quadriga::graph
