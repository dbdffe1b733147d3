#pragma once

#include <vector>

#include "quadriga/core/graph/algorithms/bfs.hpp"
#include "quadriga/core/runtime/pause.hpp"

namespace quadriga::graph {

struct Graph500Options {
  std::optional<Index> runs = {};  ///< If set, a root's time is the median of so many after a warm-up.
  Progress progress = {};          ///< In roots.
  Pause pause = {};
};

struct Graph500Result {
  std::vector<double> seconds;  ///< Of the search from each root.
  std::vector<Index> edges;     ///< That it reached, an undirected one once.
  double harmonic_mean_teps = 0, min_teps = 0, max_teps = 0;
  double median_seconds = 0, total_seconds = 0;
  bool valid = true;  ///< Every search passed verify_bfs.
};

/// The search kernel of the Graph500 benchmark: times a search from each root, and validates it outside that time.
/// After a pause the result has only the first roots, and given as `earlier` it is completed. Collective.
[[nodiscard]] Graph500Result graph500(Context const& context, Graph const& graph, Bfs& search,
                                      std::vector<Vertex> const& roots, Graph500Options const& options = {},
                                      Graph500Result earlier = {});

}  // namespace quadriga::graph
