// The advance operator of frontier-based traversal (Wang and others, Gunrock, PPoPP 2016), across ranks.
#pragma once

#include <concepts>
#include <limits>
#include <span>
#include <vector>

#include "quadriga/core/comm/router.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/graph/traversal/bit_halo.hpp"
#include "quadriga/core/graph/traversal/frontier.hpp"
#include "quadriga/core/graph/traversal/launch.hpp"
#include "quadriga/core/graph/traversal/pull.hpp"
#include "quadriga/core/graph/traversal/push.hpp"

namespace quadriga::graph {

/// What a traversal does with an arc. All of it runs in kernels, on many arcs at once.
///  - message(source, arc) only reads, and is what the target is told. `arc` counts within this rank.
///  - wants(target), or wants(target, message), only reads, and says whether the arc is worth a claim.
///  - claim(target, message) says whether the target joins the next frontier, which it does once however often it is
///    claimed. A claim on another rank's vertex that succeeds here is sent, and made again on that rank.
/// Three more members are optional.
///  - later(steps) returns the visitor for that many steps further on in Advance::repeat.
///  - claims_once, if it is true, promises at most one successful claim for a target on each rank in one step.
///  - short_messages, if it is true, promises that a message fits 32 bits, which halves what ranks send.
template <class T>
concept Visitor = requires(T const visitor, Vertex vertex, Index number) {
  { visitor.message(vertex, number) } -> std::same_as<Index>;
  { visitor.claim(vertex, number) } -> std::same_as<bool>;
}
&&(detail::WeighsMessages<T> || requires(T const visitor, Vertex vertex) { visitor.wants(vertex); });

/// What a pull reads of a graph. Neighbours are given by their slots in the halo.
struct InNeighbors {
  Adjacency sources;
  Vector<Vertex> likeliest;  ///< Each vertex's in-neighbour with the most out-arcs, or -1.
  detail::BitHalo halo;
};

/// On one rank, an undirected graph shares its arcs with the result. Collective.
[[nodiscard]] InNeighbors in_neighbors(Context const& context, Graph const& graph);

/// Visits the arcs that leave a frontier, and collects the next frontier. Its buffers grow and are kept.
/// All is collective.
class Advance {
 public:
  /// Throws InputError if the launch cannot be run.
  Advance(Context const& context, Graph const& graph, LaunchOptions const& options = {});

  /// Replaces `to` by the targets that `visitor` claims. Returns this rank's launch.
  template <Visitor V>
  Launch operator()(Frontier const& from, Frontier& to, V const& visitor) {
    push(from, to, visitor, -1);
    return levels_.front().launch;
  }

  /// Advances `frontier` once, and on one rank goes on without the host while it stays small and has at most
  /// `most_arcs` arcs. `spare` is overwritten. Returns the frontiers that were visited, valid until the next call.
  template <Visitor V>
  std::span<Level const> repeat(Frontier& frontier, Frontier& spare, V const& visitor,
                                Index most_arcs = std::numeric_limits<Index>::max()) {
    push(frontier, spare, visitor, most_arcs);
    take_result(frontier, spare);
    return levels_;
  }

  /// The other way round: each vertex whose bit in `settled` is clear looks for an in-neighbour in `from`. If it has
  /// one, adopt(vertex, that neighbour) runs on its rank, its bit is set, and it joins `to`. The bits of vertices
  /// without in-arcs are set too. A rank is sent a bit for each of its in-neighbours. Returns this rank's launch.
  template <class Adopt>
  Launch pull(InNeighbors const& in, Frontier const& from, Frontier& to, Vector<std::uint32_t> const& settled,
              Adopt const& adopt) {
    detail::PullJob const job = begin_pull(in, from, to, settled);
    Launch const launch = pull_launch(job.words);
    device::launch_blocks<device::Unshared, device::max_threads>(
        context_->exec(), "quadriga::graph::pull"_label, shape_of(launch, job.words), detail::Pull<Adopt>{job, adopt});
    to.settle(to.read_tally(), Frontier::Form::own_bits);
    return launch;
  }

 private:
  struct Plan {
    detail::PushJob job;
    Launch launch;
    device::Shape shape;
    int steps = 1;
  };

  template <class V>
  void push(Frontier const& from, Frontier& to, V const& visitor, Index most_arcs) {
    Exec const& exec = context_->exec();
    Plan const plan = begin(from, to, most_arcs, detail::ClaimsOnce<V>);
    detail::Push<V> kernel{plan.job, visitor};
    int const steps_in_launch = plan.shape.resident ? plan.steps : 1;
    for (int step = 0; step < plan.steps; step += steps_in_launch) {
      kernel.job.first_step = step;
      kernel.job.end_step = step + steps_in_launch;
      device::launch_blocks<detail::Tile, device::max_threads>(exec, "quadriga::graph::advance"_label, plan.shape,
                                                               kernel);
    }
    if (context_->ranks() > 1) {
      Vector<detail::Claim> const received = exchange(detail::ShortMessages<V>);
      device::launch_blocks<device::Unshared>(exec, "quadriga::graph::receive_claims"_label,
                                              device::shape_for(exec, length(received)),
                                              detail::Receive<V>{plan.job, visitor, received.data(), length(received)});
    }
    finish(plan, from, to);
  }

  Plan begin(Frontier const& from, Frontier const& to, Index most_arcs, bool claims_once);
  Vector<detail::Claim> exchange(bool short_messages);
  void finish(Plan const& plan, Frontier const& from, Frontier& to);
  void take_result(Frontier& frontier, Frontier& spare) const;
  [[nodiscard]] Launch push_launch(detail::Counts const& work, Balance balance) const;

  detail::PullJob begin_pull(InNeighbors const& in, Frontier const& from, Frontier const& to,
                             Vector<std::uint32_t> const& settled);
  [[nodiscard]] Launch pull_launch(Index words) const;
  [[nodiscard]] static device::Shape shape_of(Launch const& launch, Index elements);

  Context const* context_;
  Partition vertices_;
  LaunchOptions options_;
  Router router_;
  Exchange bits_;
  Vector<detail::Claim> outbox_, inbox_;
  Vector<Index> keys_, short_inbox_;
  Vector<std::uint32_t> stamps_;
  std::uint32_t next_stamp_ = 1;
  Vector<detail::Tally> tallies_;
  PinnedVector<detail::Tally> pinned_;
  int steps_ahead_;  ///< How many steps to prepare for. It grows while they all run.
  std::vector<Level> levels_;
};

}  // namespace quadriga::graph
