#pragma once

#include "quadriga/core/graph/storage/graph.hpp"

namespace quadriga::graph::detail {

/// Separate copies of a graph as one graph, without weights. Each rank has its own vertices of every copy, copy after
/// copy. One search of it is many searches of the original that share their launches and messages. Collective.
[[nodiscard]] Graph copies_of(Context const& context, Graph const& graph, Index copies);

}  // namespace quadriga::graph::detail
