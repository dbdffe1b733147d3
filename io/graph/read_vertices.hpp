// Vertices of a graph that a user names: by their names if they have any, and else by their ids. All is collective, and
// throws InputError on every rank, with the place, if one is not in the graph. With `held`, a function takes that list,
// and `input` only names it.
#pragma once

#include "quadriga/io/graph/held.hpp"

namespace quadriga::io {

/// Nothing if there is no such vertex.
[[nodiscard]] std::optional<graph::Vertex> find_vertex(Context const& context, graph::VertexIds const& vertices,
                                                       std::string const& label);

/// Reads a list or a mask of vertices, from text, NumPy or HDF5, and returns the positions of this rank's part of the
/// list. `column` may name or number the column of a table.
[[nodiscard]] Vector<Index> read_vertices(Context const& context, std::string const& input,
                                          graph::VertexIds const& vertices, std::string const& column = {},
                                          Notes* notes = nullptr, HeldVertices const* held = nullptr);

/// Reads such a list with optional weights, and returns the weight of each of this rank's vertices. Those of repeats
/// add up.
[[nodiscard]] Vector<double> read_vertex_weights(Context const& context, std::string const& input,
                                                 graph::Graph const& graph, Notes* notes = nullptr,
                                                 HeldVertices const* held = nullptr);

/// Reads a list of edges in any format of read_graph(), and returns the positions of the ends of this rank's part.
/// `report` is that of the graph.
[[nodiscard]] Vector<Index> read_vertex_pairs(Context const& context, std::string const& input,
                                              graph::VertexIds const& vertices, GraphReport const& report = {},
                                              Notes* notes = nullptr, HeldEdges const* held = nullptr);

}  // namespace quadriga::io
