#include "quadriga/core/graph/advance.hpp"

#include <algorithm>
#include <string>

namespace quadriga::graph {
namespace {

constexpr Index default_block_size = 256;
constexpr Index max_block_size = runs_on_host ? max_vertices : detail::max_team_size;

void require_size(std::string const& what, std::optional<Index> size, Index most) {
  if (size && (*size < 1 || *size > most)) {
    throw InputError("a " + what + " of " + std::to_string(*size) + " cannot be run: the limit on " + Exec::name() +
                     " is " + std::to_string(most) + ", and the least is 1");
  }
}

}  // namespace

void require_launch(LaunchOptions const& options) {
  require_size("grid size", options.grid_size, max_grid_size);
  require_size("block size", options.block_size, max_block_size);
}

Advance::Advance(Context const& context, Graph const& graph, LaunchOptions const& options)
    : context_(&context), vertices_(graph.vertices), options_(options), router_(context) {
  require_launch(options);
}

Launch Advance::shape(detail::QueueCounts const& work) const {
  Index const block_size = options_.block_size.value_or(default_block_size);
  if (options_.grid_size) return {*options_.grid_size, block_size};
  // Enough work for a block to be worth starting, and several blocks for each that can run, so that they even out.
  Index const threads = context_->exec().concurrency();
  Index const worthwhile = runs_on_host ? 4096 : block_size * detail::arcs_per_thread;
  Index const most = runs_on_host ? 32 * threads : 4 * ceil_div(threads, block_size);
  Index const blocks = ceil_div(work.pieces() + static_cast<Index>(work.arcs), worthwhile);
  return {std::max<Index>(std::min({blocks, most, work.pieces()}), 1), block_size};
}

detail::Step Advance::begin(Frontier const& from, Frontier& to) {
  to.clear();
  Index const foreign = vertices_.total() - vertices_.count(context_->rank());
  Index const messages = std::min(foreign, static_cast<Index>(from.own_.arcs));
  return {from.queue_,
          to.queue_,
          {detail::room(outbox_.targets, "quadriga::graph::outbox_targets"_label, messages),
           detail::room(outbox_.messages, "quadriga::graph::outbox_messages"_label, messages)},
          from.own_.size(),
          from.own_.pieces()};
}

detail::Outbox Advance::exchange(detail::Outbox const& outbox, Index messages) {
  Index const count = std::min(messages, length(outbox.targets));
  auto const targets = slice(outbox.targets, 0, count);
  router_.plan(targets, vertices_.offsets());
  return {router_.send(targets, inbox_.targets), router_.send(slice(outbox.messages, 0, count), inbox_.messages)};
}

}  // namespace quadriga::graph
