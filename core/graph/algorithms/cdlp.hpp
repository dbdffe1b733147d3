#pragma once

#include <memory>

#include "quadriga/core/graph/storage/graph.hpp"
#include "quadriga/core/runtime/run_control.hpp"

namespace quadriga::graph {

/// Community detection by label propagation, as LDBC Graphalytics defines it. Each vertex starts as its own label. In
/// an iteration all vertices at once take the commonest label of their neighbours, and the least on a tie. In-arcs and
/// out-arcs both count, so a neighbour that is joined both ways counts twice. All is collective.
class LabelPropagation {
 public:
  static constexpr Index default_iterations = 10;

  LabelPropagation(Context const& context, Graph const& graph);
  LabelPropagation(LabelPropagation&&) noexcept;
  ~LabelPropagation();

  /// The labels of this rank's vertices, valid until the next run. Progress is in iterations.
  Vector<Vertex> run(Index iterations = default_iterations, Progress const& progress = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Whether sorting each vertex's neighbouring labels on the host gives the same. Collective.
[[nodiscard]] bool verify_labels(Context const& context, Graph const& graph, Index iterations,
                                 Vector<Vertex> const& labels);

}  // namespace quadriga::graph
