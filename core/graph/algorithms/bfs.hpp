#pragma once

#include <memory>
#include <vector>

#include "quadriga/core/graph/storage/graph.hpp"
#include "quadriga/core/graph/traversal/launch.hpp"
#include "quadriga/core/runtime/run_control.hpp"

namespace quadriga::graph {

struct BfsResult {
  Vector<std::int32_t> depth;  ///< Of this rank's vertices; -1 where unreached.
  Vector<Vertex> parent;       ///< -1 where unreached, and the source is its own. Any valid parent may be chosen.
  std::vector<Level> levels;   ///< One for each depth from 0. The grid size is the largest of any rank.
  Index reached = 0;
};

/// Breadth-first search along out-arcs. It holds the memory for any number of searches. All is collective.
class Bfs {
 public:
  /// Without a `direction`, it pulls when the frontier is dense and pushes otherwise. To pull in a directed graph, it
  /// stores the arcs again in reverse. Throws InputError if the launch cannot be run.
  Bfs(Context const& context, Graph const& graph, LaunchOptions const& options = {},
      std::optional<Direction> direction = {});
  Bfs(Bfs&&) noexcept;
  ~Bfs();

  /// The result is valid until the next run. Progress is in vertices.
  BfsResult const& run(Vertex source, Progress const& progress = {});

  /// From many sources at once. Each rank names distinct vertices of its own.
  BfsResult const& run(Vector<Vertex> const& own_sources);

  /// Moves the levels out of the last result. Those of a long path take more memory than the graph.
  [[nodiscard]] std::vector<Level> take_levels();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Whether `result` is a breadth-first tree from `source`, by the rules of the Graph500 benchmark. Collective.
[[nodiscard]] bool verify_bfs(Context const& context, Graph const& graph, Vertex source, BfsResult const& result);

}  // namespace quadriga::graph
