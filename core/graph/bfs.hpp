#pragma once

#include <memory>
#include <vector>

#include "quadriga/core/graph/graph.hpp"
#include "quadriga/core/graph/launch.hpp"
#include "quadriga/core/runtime/progress.hpp"

namespace quadriga::graph {

/// The vertices at one depth, over all ranks.
struct Level {
  Index frontier = 0;
  Index arcs = 0;  ///< That leave them.
  Launch launch;   ///< The largest of any rank.
};

struct BfsResult {
  Vector<std::int32_t> depth;  ///< Of this rank's vertices; -1 where unreached.
  Vector<Vertex> parent;       ///< -1 where unreached, and the source is its own. Any valid parent may be chosen.
  std::vector<Level> levels;   ///< One for each depth from 0.
  Index reached = 0;
};

/// Breadth-first search along out-arcs. It holds the memory for any number of searches. All is collective.
class Bfs {
 public:
  /// Throws InputError if the launch cannot be run.
  Bfs(Context const& context, Graph const& graph, LaunchOptions const& options = {});
  Bfs(Bfs&&) noexcept;
  ~Bfs();

  /// The result is valid until the next run. Progress is in vertices.
  BfsResult const& run(Vertex source, Progress const& progress = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Whether `result` is a breadth-first tree from `source`, by the rules of the Graph500 benchmark. Collective.
[[nodiscard]] bool verify_bfs(Context const& context, Graph const& graph, Vertex source, BfsResult const& result);

}  // namespace quadriga::graph
