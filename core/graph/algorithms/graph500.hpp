#pragma once

#include <vector>

#include "quadriga/core/graph/algorithms/bfs.hpp"
#include "quadriga/core/runtime/run_control.hpp"

namespace quadriga::graph {

struct Graph500Options {
  std::optional<Index> runs = {};  ///< If set, a root's time is the median of so many after a warm-up.
  Index roots = 64;                ///< Random vertices that have an arc.
  std::uint64_t seed = 0;
};

struct Graph500Result {
  std::vector<double> seconds;  ///< Of the search from each root.
  std::vector<Index> edges;     ///< That it reached, an undirected one once.
  double harmonic_mean_teps = 0, min_teps = 0, max_teps = 0;
  double median_seconds = 0, total_seconds = 0;
  bool valid = true;  ///< Every search passed verify_bfs.
};

/// The search kernel of the Graph500 benchmark: times a search from each root, and validates it outside that time.
/// Progress is in roots. After a pause the result has only the first of them. Collective.
[[nodiscard]] Graph500Result graph500(Context const& context, Graph const& graph, Graph500Options const& options = {},
                                      RunControl const& control = {});

/// The same with a search and roots of your own, and with no search beforehand that loads the kernels.
[[nodiscard]] Graph500Result graph500(Context const& context, Graph const& graph, Bfs& search,
                                      std::vector<Vertex> const& roots, std::optional<Index> runs = {},
                                      RunControl const& control = {});

}  // namespace quadriga::graph
