// Frontiers, and the filter operator.
#pragma once

#include "quadriga/core/comm/exchange.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/graph/traversal/queue.hpp"

namespace quadriga::graph {

class Advance;

/// A set of vertices that a traversal works on next. It is held as a queue on each rank of the vertices that it owns,
/// or as a bitmap of all vertices, and changes form when the other is asked for.
/// It has room for every vertex, and on one rank allocates only when it is made.
class Frontier {
 public:
  /// An empty frontier.
  Frontier(Context const& context, Graph const& graph);

  /// Makes it hold one vertex. Collective.
  void assign(Vertex vertex);

  /// Makes it hold pick(i) for each i in [0, count), which runs once for each in a kernel. It returns a vertex of this
  /// rank that no other call returns, or -1. Collective.
  template <class Pick>
  void assign(Index count, Pick const& pick) {
    Exec const& exec = context_->exec();
    fill([&](detail::Queue const& queue) {
      device::launch_blocks<device::Unshared>(exec, "quadriga::graph::fill_frontier"_label,
                                              device::shape_for(exec, count),
                                              detail::FillQueue<Pick>{queue, count, pick});
    });
  }

  /// Makes it hold every vertex. Collective.
  void assign_all();

  /// Over all ranks: the vertices, and the arcs that leave them.
  [[nodiscard]] Index size() const { return all_.size; }
  [[nodiscard]] Index arcs() const { return all_.arcs; }

  /// This rank's vertices, in no fixed order. Collective.
  [[nodiscard]] ConstVector<Vertex> own() const;

  /// Bit v % 32 of word v / 32 says whether it holds v, for the vertices of all ranks. Collective.
  [[nodiscard]] ConstVector<std::uint32_t> bitmap() const;

  /// For the library's own kernels: `launch(queue)` adds the vertices. Collective.
  template <class Launches>
  void fill(Launches const& launch) {
    launch(open());
    settle(read_tally(), Form::queue);
  }

 private:
  friend class Advance;

  enum class Form { queue, own_bits, all_bits, both };

  /// A bitmap over all vertices, of which only this rank's are up to date. Does not communicate.
  [[nodiscard]] std::uint32_t const* own_bits() const;
  [[nodiscard]] IndexRange own_words() const;
  [[nodiscard]] detail::Queue queue() const;
  [[nodiscard]] detail::Queue open() const;
  [[nodiscard]] detail::Counts read_tally() const;
  /// Takes this rank's counts, learns those of all ranks, and throws if anything did not fit. Collective.
  void settle(detail::Counts const& own, Form form) const;

  Context const* context_;
  Adjacency out_;
  int arc_bits_;
  Vector<Vertex> vertices_;
  Vector<Index> starts_;
  Vector<std::uint32_t> words_;
  Vector<detail::Tally> tally_;
  PinnedVector<detail::Tally> pinned_;
  mutable Exchange exchange_;
  mutable detail::Counts own_, all_;
  mutable Form form_ = Form::queue;
};

namespace detail {

template <class Keep>
struct PickKept {
  Vertex const* vertices;
  Keep keep;

  KOKKOS_FUNCTION Vertex operator()(Index i) const { return keep(vertices[i]) ? vertices[i] : -1; }
};

}  // namespace detail

/// Replaces `to` by the vertices of `from`, another frontier, for which keep(vertex) holds. That runs once for each,
/// in a kernel on the rank that owns it, and may write too. Collective.
template <class Keep>
void filter(Frontier const& from, Frontier& to, Keep const& keep) {
  auto const vertices = from.own();
  to.assign(length(vertices), detail::PickKept<Keep>{vertices.data(), keep});
}

}  // namespace quadriga::graph
