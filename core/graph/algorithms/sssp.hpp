#pragma once

#include <memory>

#include "quadriga/core/graph/storage/graph.hpp"
#include "quadriga/core/graph/traversal/launch.hpp"

namespace quadriga::graph {

struct SsspResult {
  Vector<double> distance;  ///< Of this rank's vertices; infinite where unreached.
  Index reached = 0;
  double max_distance = 0;  ///< Of those.
  Index steps = 0;          ///< Advances, and the arcs that they visited.
  Index visited_arcs = 0;
};

/// Shortest paths from one source along out-arcs. Without weights, each arc has length 1. The distances are the same,
/// to the last bit, on every back end and number of ranks. The graph must outlive it. All is collective.
class Sssp {
 public:
  /// Throws InputError if a weight is negative, or so large that a path's length could overflow.
  Sssp(Context const& context, Graph const& graph, LaunchOptions const& options = {});
  Sssp(Sssp&&) noexcept;
  ~Sssp();

  /// The result is valid until the next run.
  SsspResult const& run(Vertex source);

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Whether no arc shortens a distance, and the arcs that match the distances exactly reach all that are finite.
/// Collective.
[[nodiscard]] bool verify_sssp(Context const& context, Graph const& graph, Vertex source, SsspResult const& result);

}  // namespace quadriga::graph
