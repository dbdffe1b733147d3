// An unfinished sample in a checkpoint. All is collective.
#pragma once

#include "quadriga/core/graph/sampling/sample.hpp"

namespace quadriga::graph::detail {

/// A few long arrays, which are far quicker to write than a result's group for each layer.
void save_sample(Context const& context, CheckpointWriter& writer, Sample const& sample);

/// Reads that back on any number of ranks. It must have `layers` layers and at most `batches` batches.
[[nodiscard]] Sample read_sample(Context const& context, CheckpointReader const& reader, Graph const& graph,
                                 Index layers, Index batches);

}  // namespace quadriga::graph::detail
