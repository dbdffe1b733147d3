#include "quadriga/core/graph/advance.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/workspace.hpp"
#include "quadriga/core/graph/storage/local_graph.hpp"
#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::graph {
namespace {

constexpr Index max_block_size = device::serial_blocks ? max_vertices : device::max_threads;
constexpr int least_steps = 4, most_steps = 1024;

void require_launch_size(std::string const& what, std::optional<Index> size, Index most) {
  if (size && (*size < 1 || *size > most)) {
    throw InputError("a " + what + " of " + std::to_string(*size) + " cannot be run: the limit on " + Exec::name() +
                     " is " + std::to_string(most) + ", and the least is 1");
  }
}

/// The vertices and arcs that a resident launch visits sooner than the host could start a larger one.
Index small_work(Exec const& exec) { return runs_on_host ? 8192 : 2048 * device::multiprocessors(exec); }

/// A key has a claim's target above the low 32 bits of its message.
void claims_to_keys(Exec const& exec, Vector<detail::Claim> const& claims, Vector<Index> const& keys) {
  device::for_each(
      exec, "quadriga::graph::list_claimed"_label, length(claims),
      QUADRIGA_LAMBDA(Index i) { keys(i) = claims(i).target << 32 | (claims(i).message & 0xffffffff); });
}

void keys_to_claims(Exec const& exec, Vector<Index> const& keys, Vector<detail::Claim> const& claims) {
  device::for_each(
      exec, "quadriga::graph::widen_claims"_label, length(claims), QUADRIGA_LAMBDA(Index i) {
        claims(i) = {keys(i) >> 32, static_cast<std::int32_t>(keys(i))};
      });
}

}  // namespace

void require_launch(LaunchOptions const& options) {
  require_launch_size("grid size", options.grid_size, max_grid_size);
  require_launch_size("block size", options.block_size, max_block_size);
}

InNeighbors in_neighbors(Context const& context, Graph const& graph) {
  Exec const& exec = context.exec();
  detail::LocalGraph ghosts(context, graph.vertices, in_adjacency(context, graph));
  Adjacency const local = ghosts.local();
  require_memory(context,
                 {.device = static_cast<double>((context.ranks() > 1 ? 12 : 4) * ghosts.size() + 4 * local.rows())},
                 "pulling");
  auto const degrees = ghosts.degrees(graph.out);
  auto const likeliest = allocate<Vertex>("quadriga::graph::likeliest_parents"_label, local.rows());
  device::for_rows(
      exec, "quadriga::graph::find_likeliest"_label, local.offsets,
      QUADRIGA_LAMBDA(Index row, device::Warp const& warp) {
        Index best = -1;
        for (Index arc = local.offsets(row) + warp.lane(); arc < local.offsets(row + 1); arc += warp.width()) {
          best = greater(best, Index{degrees(local.neighbors(arc))} << 32 | local.neighbors(arc));
        }
        best = warp.max(best);
        if (warp.leads()) likeliest(row) = best < 0 ? -1 : static_cast<Vertex>(best & max_vertices);
      });
  InNeighbors in{{graph.out.first, local.offsets, local.neighbors}, likeliest, {context, graph.vertices, ghosts}};
  in.halo.to_slots(exec, in.sources.neighbors);
  in.halo.to_slots(exec, likeliest);
  exec.fence();
  return in;
}

Advance::Advance(Context const& context, Graph const& graph, LaunchOptions const& options)
    : context_(&context),
      vertices_(graph.vertices),
      options_(options),
      router_(context),
      bits_(context),
      tallies_(allocate<detail::Tally>("quadriga::graph::step_tallies"_label, most_steps)),
      pinned_(allocate<detail::Tally, PinnedMemory>("quadriga::graph::step_tallies"_label, most_steps)),
      steps_ahead_(least_steps) {
  require_launch(options);
}

Launch Advance::push_launch(detail::Counts const& work, Balance balance) const {
  Index const block_size = options_.block_size.value_or(device::default_threads);
  Index blocks = ceil_div(work.size + work.arcs, runs_on_host ? 4096 : block_size * detail::arcs_per_thread);
  if (balance == Balance::block) blocks = std::min(blocks, work.size);
  if (balance == Balance::thread) blocks = runs_on_host ? std::min(blocks, work.size) : ceil_div(work.size, block_size);
  blocks = std::clamp<Index>(blocks, 1, device::most_blocks(context_->exec(), block_size));
  return {options_.grid_size.value_or(blocks), block_size, balance};
}

/// Blocks beyond the `elements` would be idle, and a CPU would have to run them one by one.
device::Shape Advance::shape_of(Launch const& launch, Index elements) {
  if (device::serial_blocks) return {std::clamp<Index>(elements, 1, launch.grid_size)};
  return {launch.grid_size, static_cast<int>(launch.block_size)};
}

Advance::Plan Advance::begin(Frontier const& from, Frontier const& to, Index most_arcs, bool claims_once) {
  Exec const& exec = context_->exec();
  std::ignore = from.own();
  detail::Counts const work = from.own_;
  Index const rows = from.out_.rows();
  detail::StepRules rules{options_.balance.has_value(),
                          options_.balance.value_or(Balance::thread),
                          runs_on_host ? 256 : exec.concurrency(),
                          small_work(exec),
                          most_arcs,
                          rows};
  Balance const balance = rules.choose({from.size() / context_->ranks(), 0, from.all_.longest});

  Plan plan{};
  bool const stays_resident = device::can_sync_grid && !options_.grid_size;
  plan.launch = push_launch(work, balance);
  if (context_->ranks() > 1) {
    rules.fixed = true;
    rules.balance = balance;
    Index const messages = length(outbox_) < work.arcs ? work.arcs : 0;
    if (context_->comm().any(messages > 0)) {
      require_memory(*context_, {.device = 24 * static_cast<double>(messages)}, "the messages of a traversal");
    }
    grow(outbox_, "quadriga::graph::outbox"_label, work.arcs);
  } else if (rules.goes_on(work) && !(runs_on_host && options_.grid_size)) {
    // Where blocks cannot wait for each other, steps are launched ahead, and those with nothing to do return at once.
    plan.steps = stays_resident ? most_steps : steps_ahead_;
    if (!options_.grid_size) plan.launch.grid_size = device::multiprocessors(exec);
  }
  plan.shape = shape_of(plan.launch, work.size + work.arcs);
  plan.shape.resident = plan.steps > 1 && stays_resident;

  if (!claims_once && (length(stamps_) < rows || next_stamp_ > ~0U - most_steps)) {
    grow(stamps_, "quadriga::graph::claim_stamps"_label, rows);
    zero(exec, stamps_);
    next_stamp_ = 1;
  }
  zero(exec, slice(tallies_, 0, plan.steps));
  plan.job = {to.queue(),
              from.queue().slots,
              work,
              from.out_.neighbors.data(),
              outbox_.data(),
              stamps_.data(),
              next_stamp_,
              0,
              1,
              plan.launch.block_size,
              rules};
  plan.job.to.tally = tallies_.data();
  if (!claims_once) next_stamp_ += plan.steps;
  return plan;
}

Vector<detail::Claim> Advance::exchange(bool short_messages) {
  auto const claims = slice(outbox_, 0, static_cast<Index>(read_element(context_->exec(), tallies_, 0).messages));
  auto const keys = device::ensure(keys_, "quadriga::graph::claimed"_label, length(claims));
  claims_to_keys(context_->exec(), claims, keys);
  router_.plan(keys, vertices_.offsets(), 32);
  if (!short_messages) return router_.send(claims, inbox_);
  auto const arrived = router_.send(keys, short_inbox_);
  auto received = device::ensure(inbox_, "quadriga::graph::inbox"_label, length(arrived));
  keys_to_claims(context_->exec(), arrived, received);
  return received;
}

void Advance::finish(Plan const& plan, Frontier const& from, Frontier& to) {
  copy(context_->exec(), pinned_, slice(tallies_, 0, plan.steps));
  context_->exec().fence();
  levels_.assign(1, {from.size(), from.arcs(), plan.launch});
  detail::Counts last = pinned_(0).counts(to.arc_bits_);
  while (std::ssize(levels_) < plan.steps && plan.job.rules.goes_on(last)) {
    levels_.push_back(
        {last.size, last.arcs, {plan.launch.grid_size, plan.launch.block_size, plan.job.rules.choose(last)}});
    last = pinned_(levels_.size() - 1).counts(to.arc_bits_);
  }
  if (plan.steps > 1) steps_ahead_ = std::clamp(2 * static_cast<int>(levels_.size()), least_steps, most_steps);
  to.settle(last, Frontier::Form::queue);
}

/// The counts are the spare frontier's, but after an even number of steps the vertices are back in the first.
void Advance::take_result(Frontier& frontier, Frontier& spare) const {
  if (levels_.size() % 2 == 1) {
    std::swap(frontier.vertices_, spare.vertices_);
    std::swap(frontier.starts_, spare.starts_);
  }
  frontier.own_ = std::exchange(spare.own_, {});
  frontier.all_ = std::exchange(spare.all_, {});
  frontier.form_ = Frontier::Form::queue;
}

detail::PullJob Advance::begin_pull(InNeighbors const& in, Frontier const& from, Frontier const& to,
                                    Vector<std::uint32_t> const& settled) {
  std::uint32_t const* const frontier = in.halo.gather(context_->exec(), bits_, from.own_bits());
  Index const first_word = in.sources.first / 32;
  return {to.open(),
          in.sources.offsets.data(),
          in.sources.neighbors.data(),
          in.likeliest.data(),
          in.halo.vertices(),
          frontier,
          settled.data(),
          to.words_.data(),
          first_word,
          ceil_div(in.sources.first + in.sources.rows(), 32) - first_word};
}

Launch Advance::pull_launch(Index words) const {
  Index const block_size = options_.block_size.value_or(device::default_threads);
  Index const blocks = ceil_div(words, runs_on_host ? 64 : ceil_div(block_size, device::warp_size));
  Index const most = device::most_blocks(context_->exec(), block_size);
  return {options_.grid_size.value_or(std::clamp<Index>(blocks, 1, most)), block_size, Balance::thread};
}

}  // namespace quadriga::graph
