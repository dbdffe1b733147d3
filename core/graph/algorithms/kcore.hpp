#pragma once

#include <memory>

#include "quadriga/core/graph/storage/graph.hpp"
#include "quadriga/core/runtime/run_control.hpp"

namespace quadriga::graph {

struct KCoreResult {
  /// For each of this rank's vertices, the largest k for which it is in a subgraph whose degrees are all at least k.
  Vector<std::int32_t> core;
  Vector<std::int32_t> step;  ///< At which it was peeled off.
  Index max_core = 0;
};

/// Core numbers, with directions ignored. All is collective.
class KCore {
 public:
  KCore(Context const& context, Graph const& graph);
  KCore(KCore&&) noexcept;
  ~KCore();

  /// The result is valid until the next run. Progress is in vertices.
  KCoreResult const& run(Progress const& progress = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Whether each vertex of core k has at least k neighbours of core k or more, which bounds the cores from below, and
/// at most k neighbours that were peeled no earlier, which bounds them from above. Collective.
[[nodiscard]] bool verify_kcore(Context const& context, Graph const& graph, KCoreResult const& result);

}  // namespace quadriga::graph
