// An unfinished sample in a checkpoint. All is collective.
#pragma once

#include "quadriga/core/graph/sampling/sample.hpp"
#include "quadriga/io/hdf5/reader.hpp"
#include "quadriga/io/hdf5/result_file.hpp"

namespace quadriga::io {

/// A few long datasets, which are far quicker to write than a result's group for each layer.
void save_sample(ResultFile& file, Context const& context, graph::Sample const& sample);

/// Reads that back on any number of ranks. It must have `layers` layers and at most `batches` batches.
[[nodiscard]] graph::Sample read_saved_sample(Context const& context, Hdf5Object const& group,
                                              graph::Graph const& graph, Index layers, Index batches);

}  // namespace quadriga::io
