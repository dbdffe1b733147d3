#pragma once

#include "quadriga/core/graph/detail/queue.hpp"

namespace quadriga::graph {

class Advance;

/// A set of vertices that a traversal works on next, as a queue on each rank of the ones it owns.
/// It has room for every vertex once, and allocates only when it is made.
class Frontier {
 public:
  /// An empty frontier.
  Frontier(Context const& context, Graph const& graph);

  /// Makes it hold one vertex. Collective.
  void assign(Vertex vertex);

  /// Over all ranks: the vertices, and the arcs that leave them.
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Index arcs() const { return arcs_; }

  /// This rank's vertices, in no fixed order.
  [[nodiscard]] ConstVector<Vertex> own() const { return slice(queue_.vertices, 0, own_.size()); }

 private:
  friend class Advance;

  /// Asynchronous.
  void clear();
  /// Waits for the device, and returns this rank's counts.
  detail::QueueCounts const& read_counts();
  /// Learns the size of what was added since clear(), and throws if anything did not fit. Collective.
  void measure(bool lost_messages);

  Context const* context_;
  detail::Queue queue_;
  PinnedVector<detail::QueueCounts> pinned_;
  detail::QueueCounts own_;
  Index size_ = 0, arcs_ = 0;
};

}  // namespace quadriga::graph
