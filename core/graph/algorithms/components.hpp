#pragma once

#include <memory>

#include "quadriga/core/graph/storage/graph.hpp"

namespace quadriga::graph {

struct ComponentsResult {
  Vector<Vertex> component;  ///< For each of this rank's vertices, the first vertex of its component.
  Index count = 0;
  Index largest = 0;  ///< The vertices in the largest.
};

/// The weakly connected components. All is collective.
class Components {
 public:
  Components(Context const& context, Graph const& graph);
  Components(Components&&) noexcept;
  ~Components();

  /// The result is valid until the next run.
  ComponentsResult const& run();

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Whether no arc leaves a component, a search from each one's first vertex reaches all of it, and the counts are
/// right. Collective.
[[nodiscard]] bool verify_components(Context const& context, Graph const& graph, ComponentsResult const& result);

}  // namespace quadriga::graph
