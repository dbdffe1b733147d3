#include <algorithm>
#include <cstdio>

#include "bench/graph/peers.hpp"
#include "bench/graph/workloads.hpp"
#include "quadriga/core/graph/bfs.hpp"
#include "quadriga/core/graph/generate.hpp"
#include "quadriga/core/graph/sample.hpp"
#include "quadriga/core/runtime/random.hpp"
#include "quadriga/core/runtime/stopwatch.hpp"

namespace quadriga::bench {
namespace {

constexpr std::size_t roots = 16;

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

graph::Graph build_kronecker(Context const& context, int scale) {
  graph::EdgeList edges = graph::kronecker(context, scale);
  graph::Graph graph;
  double const seconds = wall_seconds(context, [&] { graph = graph::build(context, std::move(edges)); });
  if (context.rank() == 0) {
    std::printf("Build, Kronecker %d, %.1f M arcs: %.1f ms\n", scale, 1e-6 * graph.arcs.total(), 1e3 * seconds);
  }
  return graph;
}

}  // namespace

bool search(Context const& context, int scale) {
  graph::Graph const graph = build_kronecker(context, scale);
  graph::Bfs bfs(context, graph);
  PeerSearch const peer = context.ranks() == 1 ? peer_search(context, graph) : PeerSearch();
  auto const peer_depth = allocate<std::int32_t>("quadriga::bench::depth", graph.out.rows());
  std::vector<double> seconds, peer_seconds;
  bool right = true;
  for (Index draw = 0; seconds.size() < roots; ++draw) {
    auto const root = static_cast<graph::Vertex>(random_bits(1, draw).half(0) % graph.ids.count());
    graph::BfsResult const& result = bfs.run(root);
    if (result.reached == 1) continue;  // As in Graph500, a root has a neighbour.
    seconds.push_back(median_seconds(context, 3, [&] { bfs.run(root); }));
    right = graph::verify_bfs(context, graph, root, result) && right;
    if (!peer) continue;
    peer_seconds.push_back(median_seconds(context, 1, [&] { peer(root, peer_depth); }));
    right = right && to_host(context.exec(), peer_depth) == to_host(context.exec(), result.depth);
  }
  if (context.rank() != 0) return right;
  std::printf("BFS, Kronecker %d, median of %zu roots: %.3f ms (slowest %.3f)", scale, roots, 1e3 * median(seconds),
              1e3 * std::ranges::max(seconds));
  if (peer) std::printf("; %s %.3f ms", peer_name().c_str(), 1e3 * median(peer_seconds));
  std::printf("; %s\n", right ? "verified" : "WRONG");
  return right;
}

bool sample(Context const& context, int scale) {
  graph::Graph const graph = build_kronecker(context, scale);
  graph::InArcs const in = graph::in_arcs(context, graph);
  graph::Batches const batches = graph::make_batches(context, graph, std::nullopt);
  graph::SampleOptions const options{{10}};
  graph::LaborSampler sampler(context, graph, in, options);
  graph::Sample const& result = sampler.run(batches);
  double const seconds = median_seconds(context, 11, [&] { sampler.run(batches); });
  bool const right = graph::verify_sample(context, graph, in, batches, options, result);
  graph::LayerSize const& layer = result.layers[0];
  if (context.rank() != 0) return right;
  std::printf("LABOR-0, Kronecker %d, %.1f M of %.1f M arcs kept: %.3f ms, %.2f G arcs/s; %s\n", scale,
              1e-6 * layer.arcs, 1e-6 * layer.scanned, 1e3 * seconds, 1e-9 * layer.scanned / seconds,
              right ? "verified" : "WRONG");
  return right;
}

}  // namespace quadriga::bench
