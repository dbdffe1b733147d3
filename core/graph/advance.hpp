// The advance operator of frontier-based traversal (Wang and others, Gunrock, PPoPP 2016), across ranks.
#pragma once

#include <algorithm>
#include <concepts>

#include "quadriga/core/graph/detail/block_mapped.hpp"
#include "quadriga/core/graph/frontier.hpp"
#include "quadriga/core/graph/launch.hpp"
#include "quadriga/core/sparse/router.hpp"

namespace quadriga::graph {

/// What a traversal does with an arc. All three run in kernels, on many arcs at once.
///  - wants(target) only reads, and says whether the arc is worth a claim.
///  - message(source, arc) is what the target is told. `arc` counts within this rank.
///  - claim(target, message) says whether the target joins the next frontier. On each rank it says so at most once for
///    a target in one advance. A claim on another rank's vertex that succeeds here is made again on that rank.
template <class T>
concept Visitor = requires(T const visitor, Vertex vertex, Index number) {
  { visitor.wants(vertex) } -> std::same_as<bool>;
  { visitor.message(vertex, number) } -> std::same_as<Index>;
  { visitor.claim(vertex, number) } -> std::same_as<bool>;
};

/// Visits the arcs that leave a frontier, in one launch on each rank, and collects the next frontier.
/// On one rank it allocates nothing. On several, its message buffers grow and are kept.
class Advance {
 public:
  /// Throws InputError if the launch cannot be run.
  Advance(Context const& context, Graph const& graph, LaunchOptions const& options = {});

  /// Replaces `to` by the targets that `visitor` claims. Returns this rank's launch. Collective.
  template <Visitor V>
  Launch operator()(Frontier const& from, Frontier& to, V const& visitor) {
    Exec const& exec = context_->exec();
    Launch const launch = shape(from.own_);
    detail::Step const step = begin(from, to);
    if constexpr (runs_on_host) {
      Index const tile_size = std::clamp<Index>(ceil_div(step.pieces, launch.grid_size), 1, launch.block_size);
      Index const blocks = std::min(launch.grid_size, ceil_div(step.pieces, tile_size));  // Any others are idle.
      using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>, Kokkos::Schedule<Kokkos::Dynamic>>;
      Kokkos::parallel_for("quadriga::graph::advance"_label, Policy(exec, 0, blocks).set_chunk_size(1),
                           detail::SerialBlocks<V>{step, visitor, blocks, tile_size});
    } else {
      using Blocks = detail::TeamBlocks<V>;
      auto const threads = static_cast<int>(launch.block_size);
      typename Blocks::Policy policy(exec, static_cast<int>(launch.grid_size), threads);
      policy.set_scratch_size(0, Kokkos::PerTeam(Blocks::scratch_bytes(threads)));
      Kokkos::parallel_for("quadriga::graph::advance"_label, policy, Blocks{step, visitor});
    }
    bool lost_messages = false;
    if (context_->ranks() > 1) {
      using Claims = detail::ReceivedClaims<V>;
      auto const messages = static_cast<Index>(to.read_counts().messages);
      lost_messages = messages > length(step.outbox.targets);
      detail::Outbox const received = exchange(step.outbox, messages);
      Kokkos::parallel_for("quadriga::graph::receive_claims"_label,
                           range(exec, ceil_div(length(received.targets), Claims::batch)),
                           Claims{step.to, received, visitor});
    }
    to.measure(lost_messages);
    return launch;
  }

 private:
  [[nodiscard]] Launch shape(detail::QueueCounts const& work) const;
  detail::Step begin(Frontier const& from, Frontier& to);
  detail::Outbox exchange(detail::Outbox const& outbox, Index messages);

  Context const* context_;
  Partition vertices_;
  LaunchOptions options_;
  sparse::Router router_;
  detail::Outbox outbox_, inbox_;
};

}  // namespace quadriga::graph
