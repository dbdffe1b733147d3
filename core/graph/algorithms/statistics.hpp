// Summaries of a value for each vertex. All are collective.
#pragma once

#include <vector>

#include "quadriga/core/graph/storage/graph.hpp"

namespace quadriga::graph {

struct Scored {
  Index id;
  double score;
};

/// The `count` highest of all ranks' scores, descending, with the smaller id first on a tie.
[[nodiscard]] std::vector<Scored> top_scores(Context const& context, Graph const& graph, Vector<double> const& score,
                                             Index count);

[[nodiscard]] double mean_over_vertices(Context const& context, Graph const& graph, Vector<double> const& values);

/// How many distinct labels there are.
[[nodiscard]] Index count_labels(Context const& context, Vector<Vertex> const& labels);

}  // namespace quadriga::graph
