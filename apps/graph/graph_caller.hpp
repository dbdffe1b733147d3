#pragma once

#include <variant>

#include "apps/graph/graph_input.hpp"
#include "quadriga/core/graph/sampling/sample.hpp"
#include "quadriga/core/graph/sampling/walks.hpp"
#include "quadriga/io/graph/vertex_table.hpp"

namespace quadriga::app {

/// What a Caller adds for a command on a graph: it has the graph already, and takes the results on the device.
/// All that takes a result is collective.
class GraphCaller {
 public:
  virtual ~GraphCaller() = default;

  [[nodiscard]] virtual GraphInput& input() = 0;

  /// The list that an option's value names, or null if that is a file.
  [[nodiscard]] virtual io::HeldVertices const* vertices(std::string const& name) = 0;
  [[nodiscard]] virtual io::HeldEdges const* edges(std::string const& name) = 0;

  virtual void take_column(graph::Graph const& graph, io::VertexColumn const& column) = 0;
  virtual void take_list(graph::Graph const& graph, std::string const& name,
                         std::vector<graph::Vertex> const& vertices) = 0;

  /// Some of `count` walks, which have `width` vertices each.
  virtual void take_walks(graph::Graph const& graph, graph::Walks const& walks, Index count, Index width) = 0;

  /// The graph as CSR, or with the `rows` of its arcs as COO.
  virtual void take_matrix(graph::Graph const& graph, bool is_coo,
                           std::variant<Vector<std::int32_t>, Vector<Index>> const& rows) = 0;

  /// The caller samples these batches itself, as it needs them.
  virtual void take_epoch(graph::Graph const& graph, graph::Batches const& batches,
                          graph::SampleOptions const& options) = 0;
};

}  // namespace quadriga::app
