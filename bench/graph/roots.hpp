#pragma once

#include <vector>

#include "quadriga/core/graph/storage/roots.hpp"

namespace quadriga::bench {

/// As in Graph500, a root has a neighbour.
inline std::vector<graph::Vertex> sixteen_roots(Context const& context, graph::Graph const& graph) {
  return graph::random_roots(context, graph, 16, graph::Among::vertices_with_arcs, 1);
}

}  // namespace quadriga::bench
