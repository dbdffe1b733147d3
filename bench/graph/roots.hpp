#pragma once

#include <algorithm>
#include <vector>

#include "quadriga/core/graph/roots.hpp"

namespace quadriga::bench {

/// As in Graph500, a root has a neighbour.
inline std::vector<graph::Vertex> sixteen_roots(Context const& context, graph::Graph const& graph) {
  return graph::random_roots(context, graph, 16, graph::Among::vertices_with_arcs, 1);
}

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace quadriga::bench
