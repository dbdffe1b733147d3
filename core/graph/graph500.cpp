#include "quadriga/core/graph/graph500.hpp"

#include <algorithm>

#include "quadriga/core/runtime/stopwatch.hpp"

namespace quadriga::graph {

Graph500Result graph500(Context const& context, Graph const& graph, Bfs& search, std::vector<Vertex> const& roots,
                        std::optional<Index> runs, Progress const& progress) {
  if (roots.empty()) throw InputError("the benchmark needs a vertex with an arc to start from, and the graph has none");
  Graph500Result result;
  double seconds_per_edge = 0;
  for (Vertex const root : roots) {
    BfsResult const* tree = nullptr;
    auto const work = [&] { tree = &search.run(root); };
    double const seconds = runs ? median_seconds(context, *runs, work) : wall_seconds(context, work);
    result.valid = verify_bfs(context, graph, root, *tree) && result.valid;
    Index arcs = 0;
    for (Level const& level : tree->levels) arcs += level.arcs;
    Index const edges = graph.directed ? arcs : arcs / 2;
    double const teps = static_cast<double>(edges) / seconds;
    result.min_teps = result.edges.empty() ? teps : std::min(result.min_teps, teps);
    result.max_teps = std::max(result.max_teps, teps);
    result.seconds.push_back(seconds);
    result.edges.push_back(edges);
    result.total_seconds += seconds;
    seconds_per_edge += 1 / teps;
    if (progress) progress(std::ssize(result.edges), std::ssize(roots));
  }
  std::vector<double> sorted = result.seconds;
  std::sort(sorted.begin(), sorted.end());
  result.median_seconds = (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
  result.harmonic_mean_teps = static_cast<double>(roots.size()) / seconds_per_edge;
  return result;
}

}  // namespace quadriga::graph
