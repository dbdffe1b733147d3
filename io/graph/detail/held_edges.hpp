#pragma once

#include "quadriga/io/graph/held.hpp"

namespace quadriga::io::detail {

/// What the names of the targets end in, where a bipartite graph has some on both sides.
inline constexpr char const* target_suffix = " (target)";

/// A copy, whose ends are positions if the vertices have names, and else the ids as they were given. Collective.
[[nodiscard]] graph::EdgeList list_edges(Context const& context, HeldEdges const& held, bool with_weights,
                                         std::string const& suffix = {});

}  // namespace quadriga::io::detail
