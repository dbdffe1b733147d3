#pragma once

#include <string>
#include <vector>

#include "quadriga/core/graph/storage/build.hpp"
#include "quadriga/io/graph/format.hpp"

namespace quadriga::io {

/// Reads a graph file, FILE.h5:/group, gen:kronecker:SCALE or gen:grid:N, and puts each rank's part on its device.
/// Collective. Throws InputError on every rank, with file, line and cause, if the input is malformed.
[[nodiscard]] graph::EdgeList read_graph(Context const& context, std::string const& input,
                                         GraphReadOptions const& options = {}, GraphReport* report = nullptr);

/// The files that read_graph() would read: `input`, and the list of vertices beside an LDBC file. Not collective.
[[nodiscard]] std::vector<std::string> graph_files(std::string const& input, std::optional<GraphFormat> format = {});

/// Reads vertex ids or a mask of the vertices, from text or an HDF5 dataset, and returns the positions of this rank's
/// part of the list. `column` may name or number the column of a table. Collective. Throws InputError on every rank if
/// an id is not among `vertices`.
[[nodiscard]] Vector<Index> read_vertices(Context const& context, std::string const& input,
                                          graph::VertexIds const& vertices, std::string const& column = {},
                                          Notes* notes = nullptr);

}  // namespace quadriga::io
