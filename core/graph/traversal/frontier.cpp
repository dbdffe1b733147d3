#include "quadriga/core/graph/traversal/frontier.hpp"

#include <stdexcept>
#include <tuple>

#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/sort.hpp"

namespace quadriga::graph {
namespace {

/// Shares a word between the counts of vertices and of arcs.
int choose_arc_bits(Context const& context, Adjacency const& out) {
  int const arc_bits = device::bits_for(out.arcs()), spare = 64 - arc_bits - device::bits_for(out.rows());
  if (context.comm().any(spare < 0)) {
    throw InputError("a rank's vertices times its arcs must stay below 2^62 in a traversal; use more ranks");
  }
  return arc_bits + spare / 2;
}

void list_bits(Exec const& exec, detail::Queue const& queue, std::uint32_t const* words) {
  Index const first_word = queue.first / 32, count = ceil_div(queue.first + queue.rows, 32) - first_word;
  device::launch_blocks<device::Unshared>(
      exec, "quadriga::graph::list_frontier_bits"_label, device::shape_for(exec, count),
      QUADRIGA_LAMBDA(device::Block const& block, device::Unshared&) {
        device::Warp const warp(block);
        detail::Finds<Vertex> finds;
        IndexRange const own = device::block_range(block, count);
        for (Index first = own.first; first < own.end; first += block.threads) {
          Index const word = first_word + first + block.thread;
          std::uint32_t left = 0;
          if (first + block.thread < own.end) left = words[word] & detail::own_bits(word, queue.first, queue.rows);
          for (; warp.any(left != 0); left &= left - 1) {
            if (left != 0) finds.add(static_cast<Vertex>(32 * word + device::lowest_bit(left)));
            if (warp.any(finds.lacks_room(1))) queue.add(warp, finds);
          }
        }
        queue.add(warp, finds);
      });
}

void mark_vertices(Exec const& exec, Vertex const* vertices, Index count, std::uint32_t* words) {
  device::for_each(
      exec, "quadriga::graph::mark_frontier"_label, count,
      QUADRIGA_LAMBDA(Index i) { device::set_bit(words, vertices[i]); });
}

struct PickFrom {
  Vertex first;

  KOKKOS_FUNCTION Vertex operator()(Index i) const { return static_cast<Vertex>(first + i); }
};

}  // namespace

Frontier::Frontier(Context const& context, Graph const& graph)
    : context_(&context),
      out_(graph.out),
      arc_bits_(choose_arc_bits(context, graph.out)),
      vertices_(allocate<Vertex>("quadriga::graph::frontier"_label, graph.out.rows())),
      starts_(allocate<Index>("quadriga::graph::frontier_starts"_label, graph.out.rows())),
      words_(allocate<std::uint32_t>("quadriga::graph::frontier_bits"_label, ceil_div(graph.ids.count(), 32))),
      tally_(allocate<detail::Tally>("quadriga::graph::frontier_tally"_label, 1)),
      pinned_(allocate<detail::Tally, PinnedMemory>("quadriga::graph::frontier_tally"_label, 1)),
      exchange_(context) {}

void Frontier::assign(Vertex vertex) { assign(out_.owns(vertex) ? 1 : 0, PickFrom{vertex}); }

void Frontier::assign_all() { assign(out_.rows(), PickFrom{out_.first}); }

ConstVector<Vertex> Frontier::own() const {
  if (form_ == Form::own_bits || form_ == Form::all_bits) {
    list_bits(context_->exec(), open(), words_.data());
    settle(read_tally(), form_ == Form::own_bits ? Form::queue : Form::both);
  }
  return slice(vertices_, 0, own_.size);
}

IndexRange Frontier::own_words() const { return {out_.first / 32, ceil_div(out_.first + out_.rows(), 32)}; }

std::uint32_t const* Frontier::own_bits() const {
  if (form_ == Form::queue) {
    auto const [first, end] = own_words();
    zero(context_->exec(), slice(words_, first, end - first));
    mark_vertices(context_->exec(), vertices_.data(), own_.size, words_.data());
  }
  return words_.data();
}

ConstVector<std::uint32_t> Frontier::bitmap() const {
  if (form_ == Form::queue || form_ == Form::own_bits) {
    std::ignore = own_bits();
    auto const [first, end] = own_words();
    zero(context_->exec(), slice(words_, 0, first));
    zero(context_->exec(), slice(words_, end, length(words_) - end));
    exchange_.all_reduce(words_, Reduce::sum);  // No two ranks set the same bit.
    form_ = form_ == Form::queue ? Form::both : Form::all_bits;
  }
  return words_;
}

detail::Queue Frontier::queue() const {
  return {out_.offsets.data(), out_.first, arc_bits_, out_.rows(), {vertices_.data(), starts_.data()}, tally_.data()};
}

detail::Queue Frontier::open() const {
  zero(context_->exec(), tally_);
  return queue();
}

detail::Counts Frontier::read_tally() const {
  copy(context_->exec(), pinned_, tally_);
  context_->exec().fence();
  return pinned_(0).counts(arc_bits_);
}

void Frontier::settle(detail::Counts const& own, Form form) const {
  bool const fits = own.size <= out_.rows() && own.arcs <= out_.arcs();
  own_ = all_ = {};
  form_ = Form::queue;
  detail::Counts all;
  for (detail::Counts const& part : context_->comm().all_gather(fits ? own : detail::Counts{-1})) {
    if (part.size < 0) throw std::logic_error("a vertex was put in a frontier twice, where once was promised");
    all = {all.size + part.size, all.arcs + part.arcs, std::max(all.longest, part.longest)};
  }
  own_ = own;
  all_ = all;
  form_ = form;
}

}  // namespace quadriga::graph
