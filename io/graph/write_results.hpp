// The HDF5 layouts of results on graphs. Vertices are written as the user's ids. All is collective.
#pragma once

#include "quadriga/core/graph/algorithms/bfs.hpp"
#include "quadriga/core/graph/sampling/sample.hpp"
#include "quadriga/core/graph/storage/conversion.hpp"
#include "quadriga/io/hdf5/result_file.hpp"

namespace quadriga::io {

/// /vertex_id, /depth and /parent.
void write_bfs(ResultFile& file, Context const& context, graph::Graph const& graph, graph::BfsResult const& result);

/// /vertex_id, and a value of each vertex as `name`. T is std::int32_t, Index or double.
template <class T>
void write_values(ResultFile& file, Context const& context, graph::Graph const& graph, std::string const& name,
                  Vector<T> const& values);

/// The same where each value is a vertex.
void write_labels(ResultFile& file, Context const& context, graph::Graph const& graph, std::string const& name,
                  Vector<graph::Vertex> const& labels);

/// The ids of vertices that every rank lists alike.
void write_vertex_list(ResultFile& file, Context const& context, graph::Graph const& graph, std::string const& name,
                       std::vector<graph::Vertex> const& vertices);

/// A sparse matrix by position in /vertex_id, with indices of type Row. Offsets are wider if they have to be.
template <class Row>
void write_graph(ResultFile& file, Context const& context, graph::Graph const& graph,
                 graph::Conversion<Row> const& conversion);

/// /batch_B/seeds, and /batch_B/layer_L/ with src, dst, weight and edge_id.
void write_sample(ResultFile& file, Context const& context, graph::Graph const& graph, graph::Batches const& batches,
                  graph::Sample const& sample);

}  // namespace quadriga::io
