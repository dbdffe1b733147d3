#include "quadriga/core/graph/frontier.hpp"

#include <array>
#include <stdexcept>

namespace quadriga::graph {

Frontier::Frontier(Context const& context, Graph const& graph)
    : context_(&context),
      queue_{graph.out, allocate<Vertex>("quadriga::graph::frontier"_label, graph.out.rows()),
             allocate<detail::Piece>("quadriga::graph::further_pieces"_label, graph.out.arcs() / detail::piece_length),
             allocate<detail::QueueCounts>("quadriga::graph::frontier_counts"_label, 1)},
      pinned_(allocate<detail::QueueCounts, PinnedMemory>("quadriga::graph::frontier_counts"_label, 1)) {}

void Frontier::assign(Vertex vertex) {
  clear();
  auto const queue = queue_;
  Kokkos::parallel_for(
      "quadriga::graph::start_frontier"_label, range(context_->exec(), 1), KOKKOS_LAMBDA(Index) {
        if (queue.out.owns(vertex)) queue.add(&vertex, 1);
      });
  measure(false);
}

void Frontier::clear() { zero(context_->exec(), queue_.counts); }

detail::QueueCounts const& Frontier::read_counts() {
  copy(context_->exec(), pinned_, queue_.counts);
  context_->exec().fence();
  return own_ = pinned_(0);
}

void Frontier::measure(bool lost_messages) {
  read_counts();
  bool const overflow =
      own_.size() > length(queue_.vertices) || own_.further_pieces > queue_.further_pieces.size() || lost_messages;
  std::array<Index, 3> totals{own_.size(), static_cast<Index>(own_.arcs), overflow ? 1 : 0};
  context_->comm().all_reduce(std::span<Index>(totals), Reduce::sum);
  if (totals[2] != 0) throw std::logic_error("a visitor claimed a vertex twice in one advance");
  size_ = totals[0];
  arcs_ = totals[1];
}

}  // namespace quadriga::graph
