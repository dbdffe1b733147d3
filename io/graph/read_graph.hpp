#pragma once

#include <string>

#include "quadriga/core/graph/build.hpp"
#include "quadriga/io/graph/format.hpp"

namespace quadriga::io {

/// Reads a graph file, FILE.h5:/group, gen:kronecker:SCALE or gen:grid:N, and puts each rank's share on its device.
/// Collective. Throws InputError on every rank, with file, line and cause, if the input is malformed.
[[nodiscard]] graph::EdgeList read_graph(Context const& context, std::string const& input,
                                         GraphReadOptions const& options = {});

/// Reads vertex ids, one a line or as an HDF5 dataset, and returns the positions of this rank's part of the list.
/// Collective. Throws InputError on every rank if an id is not among `vertices`.
[[nodiscard]] Vector<Index> read_vertices(Context const& context, std::string const& input,
                                          graph::VertexIds const& vertices);

}  // namespace quadriga::io
