#pragma once

#include "quadriga/core/graph/storage/arc_keys.hpp"
#include "quadriga/core/graph/storage/build.hpp"

namespace quadriga::graph::detail {

/// Gives the graph a weight for each run of equal keys that is kept, if the arcs have weights or repeats are to be
/// counted. A tag marks the arcs that mirror an entry. Collective. Throws InputError on every rank if repeats are
/// refused or a sum overflows.
void merge_weights(Context const& context, ArcKeys const& sorted, MergedArcs const& merged, Duplicates rule,
                   Listing listing, Graph& graph);

}  // namespace quadriga::graph::detail
