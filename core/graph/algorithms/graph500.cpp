#include "quadriga/core/graph/algorithms/graph500.hpp"

#include <algorithm>

#include "quadriga/core/graph/storage/roots.hpp"
#include "quadriga/core/runtime/checkpoint.hpp"
#include "quadriga/core/runtime/stopwatch.hpp"

namespace quadriga::graph {

Graph500Result graph500(Context const& context, Graph const& graph, Graph500Options const& options,
                        RunControl const& control) {
  auto const roots = random_roots(context, graph, options.roots, Among::vertices_with_arcs, options.seed);
  Bfs search(context, graph);
  if (!roots.empty()) search.run(roots.front());  // This loads the kernels.
  return graph500(context, graph, search, roots, options.runs, control);
}

Graph500Result graph500(Context const& context, Graph const& graph, Bfs& search, std::vector<Vertex> const& roots,
                        std::optional<Index> runs, RunControl const& control) {
  if (roots.empty()) throw InputError("the benchmark needs a vertex with an arc to start from, and the graph has none");
  Graph500Result result;
  control.restore([&](CheckpointReader& reader) {
    Index const done = reader.read_count("done", std::ssize(roots));
    result = {reader.read<double>("seconds", 0, done), reader.read<Index>("edges", 0, done)};
    result.valid = reader.read_count("valid", 1) == 1;
  });
  auto const advance = [&](Pause const& pause) {
    for (std::size_t first = result.edges.size(), i = first; i < roots.size() && !(i > first && pause()); ++i) {
      BfsResult const* tree = nullptr;
      auto const work = [&] { tree = &search.run(roots[i]); };
      result.seconds.push_back(runs ? median_seconds(context, *runs, work) : wall_seconds(context, work));
      result.valid = verify_bfs(context, graph, roots[i], *tree) && result.valid;
      Index arcs = 0;
      for (Level const& level : tree->levels) arcs += level.arcs;
      result.edges.push_back(graph.directed ? arcs : arcs / 2);
      if (control.progress) control.progress(std::ssize(result.edges), std::ssize(roots));
    }
    return result.edges.size() == roots.size();
  };
  control.drive(advance, [&](CheckpointWriter& writer) {
    writer.write_whole("seconds", {std::ssize(result.seconds)}, result.seconds);
    writer.write_whole("edges", {std::ssize(result.edges)}, result.edges);
    writer.write_integer("done", std::ssize(result.edges));
    writer.write_integer("valid", result.valid ? 1 : 0);
  });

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
