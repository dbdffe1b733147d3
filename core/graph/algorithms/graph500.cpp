#include "quadriga/core/graph/algorithms/graph500.hpp"

#include <algorithm>

#include "quadriga/core/runtime/stopwatch.hpp"

namespace quadriga::graph {

Graph500Result graph500(Context const& context, Graph const& graph, Bfs& search, std::vector<Vertex> const& roots,
                        Graph500Options const& options, Graph500Result earlier) {
  Pause const& pause = options.pause;
  if (roots.empty()) throw InputError("the benchmark needs a vertex with an arc to start from, and the graph has none");
  Graph500Result result{std::move(earlier.seconds), std::move(earlier.edges)};
  result.valid = earlier.valid;
  for (std::size_t first = result.edges.size(), i = first; i < roots.size() && !(i > first && pause && pause()); ++i) {
    Vertex const root = roots[i];
    BfsResult const* tree = nullptr;
    auto const work = [&] { tree = &search.run(root); };
    double const seconds = options.runs ? median_seconds(context, *options.runs, work) : wall_seconds(context, work);
    result.valid = verify_bfs(context, graph, root, *tree) && result.valid;
    Index arcs = 0;
    for (Level const& level : tree->levels) arcs += level.arcs;
    result.seconds.push_back(seconds);
    result.edges.push_back(graph.directed ? arcs : arcs / 2);
    if (options.progress) options.progress(std::ssize(result.edges), std::ssize(roots));
  }
  double seconds_per_edge = 0;
  for (std::size_t i = 0; i < result.edges.size(); ++i) {
    double const teps = static_cast<double>(result.edges[i]) / result.seconds[i];
    result.min_teps = i == 0 ? teps : std::min(result.min_teps, teps);
    result.max_teps = std::max(result.max_teps, teps);
    result.total_seconds += result.seconds[i];
    seconds_per_edge += 1 / teps;
  }
  result.median_seconds = median(result.seconds);
  result.harmonic_mean_teps = static_cast<double>(result.seconds.size()) / seconds_per_edge;
  return result;
}

}  // namespace quadriga::graph
