#pragma once

#include <vector>

#include "quadriga/core/graph/storage/graph.hpp"

namespace quadriga::graph {

enum class Among { all_vertices, vertices_with_arcs };

/// `count` distinct random vertices, or all if there are no more, ascending. Every rank gets the same, and they do not
/// depend on the back end or the number of ranks. Collective.
[[nodiscard]] std::vector<Vertex> random_roots(Context const& context, Graph const& graph, Index count, Among among,
                                               std::uint64_t seed);

}  // namespace quadriga::graph
