#include "quadriga/core/graph/algorithms/partition.hpp"

#include <algorithm>
#include <string>

#include "quadriga/core/comm/exchange.hpp"
#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/graph/algorithms/metis.hpp"
#include "quadriga/core/graph/verify/arc_sums.hpp"
#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::graph {

namespace {

template <class T>
std::vector<T> gather_on_first_rank(Context const& context, Vector<T> const& share) {
  return to_host(context.exec(), deliver(context, share, only_for(0, context.ranks(), length(share))));
}

/// The whole graph on rank 0, and nothing on the others.
detail::WholeGraph gather_for_metis(Context const& context, Graph const& graph) {
  Undirected const simple = undirected(context, graph);
  Index const arcs = simple.graph.arcs.total(), vertices = context.rank() == 0 ? graph.ids.count() : 0;
  detail::require_metis_size(arcs);
  double const gathered = context.rank() == 0 ? static_cast<double>(arcs + 2 * vertices) : 0;
  require_memory(context, {.device = 4 * gathered, .host = 48 * gathered}, "METIS, which runs on one rank,");
  auto const offsets = simple.graph.out.offsets;
  Index const first = simple.graph.arcs.first(context.rank());
  auto const starts = device::tabulate<Index>(
      context.exec(), "quadriga::graph::row_starts"_label, graph.out.rows(),
      KOKKOS_LAMBDA(Index row) { return first + offsets(row); });
  detail::WholeGraph whole{gather_on_first_rank(context, starts),
                           gather_on_first_rank(context, simple.graph.out.neighbors),
                           gather_on_first_rank(context, simple.mutual)};
  whole.offsets.push_back(std::ssize(whole.neighbors));
  return whole;
}

void assign_by_metis(Context const& context, Graph const& graph, detail::WholeGraph const& whole,
                     PartitionOptions const& options, Vector<Index> const& part) {
  auto const parts = context.comm().agree([&] {
    return to_device(context.exec(), "quadriga::graph::metis_parts"_label,
                     detail::metis_parts(whole, options.parts, options.seed));
  });
  Partition const outgoing = context.rank() == 0 ? graph.vertices : Partition::even(0, context.ranks());
  copy(context.exec(), part, deliver(context, parts, outgoing));
  context.exec().fence();
}

}  // namespace

struct Partitioner::State {
  Context const* context;
  Graph const* graph;
  PartitionOptions options;
  Vector<Index> ids;
  Vector<device::Counter> tallies;  ///< With few parts, several copies of their sizes, so that threads seldom meet.
  std::vector<device::Counter> host_tallies;
  Router router;
  PartitionResult result;
  detail::WholeGraph whole = {};
};

Partitioner::Partitioner(Context const& context, Graph const& graph, PartitionOptions const& options) {
  if (options.parts < 1 || options.parts > max_parts) {
    throw InputError("there can be from 1 to " + std::to_string(max_parts) + " parts, not " +
                     std::to_string(options.parts));
  }
  Index const tallies = round_up(16384, options.parts);
  state_ = std::make_unique<State>(State{
      &context, &graph, options, own_ids(context, graph),
      allocate<device::Counter>("quadriga::graph::part_tallies"_label, tallies), std::vector<device::Counter>(tallies),
      Router(context), PartitionResult{allocate<Index>("quadriga::graph::part"_label, graph.out.rows()), {}, 0}});
  if (options.method == PartitionMethod::metis) state_->whole = gather_for_metis(context, graph);
}

Partitioner::Partitioner(Partitioner&&) noexcept = default;
Partitioner::~Partitioner() = default;

PartitionResult const& Partitioner::run() {
  Region const region("quadriga::graph::partition"_label);
  Context const& context = *state_->context;
  Exec const& exec = context.exec();
  Graph const& graph = *state_->graph;
  PartitionResult& result = state_->result;
  auto const ids = state_->ids;
  auto const part = result.part;
  auto const tallies = state_->tallies;
  PartitionMethod const method = state_->options.method;
  Index const parts = state_->options.parts, copies = length(tallies) / parts;
  Index const rows = graph.out.rows(), first = graph.out.first;
  Index const small_size = graph.ids.count() / parts, large_parts = graph.ids.count() % parts;

  if (method == PartitionMethod::metis) assign_by_metis(context, graph, state_->whole, state_->options, part);
  zero(exec, tallies);
  Kokkos::parallel_for(
      "quadriga::graph::assign_parts"_label, range(exec, rows), KOKKOS_LAMBDA(Index i) {
        Index const vertex = first + i;
        if (method == PartitionMethod::modulo) {
          part(i) = ids(i) % parts;
        } else if (method == PartitionMethod::range) {
          bool const in_large_part = vertex < large_parts * (small_size + 1);
          part(i) = in_large_part ? vertex / (small_size + 1) : (vertex - large_parts) / small_size;
        }
        device::atomic_add(&tallies(i * copies / rows * parts + part(i)), device::Counter{1});
      });
  copy(exec, state_->host_tallies, tallies);
  exec.fence();
  result.sizes.assign(parts, 0);
  for (Index i = 0; i < length(tallies); ++i) result.sizes[i % parts] += static_cast<Index>(state_->host_tallies[i]);
  context.comm().all_reduce(std::span<Index>(result.sizes), Reduce::sum);

  Index const cut_arcs = detail::sum_over_arcs(
      context, "quadriga::graph::count_cut_arcs"_label, graph, part, state_->router,
      KOKKOS_LAMBDA(Index, Index from, Index to) { return from != to ? 1 : 0; });
  result.edge_cut = graph.directed ? cut_arcs : cut_arcs / 2;
  result.balance = static_cast<double>(*std::max_element(result.sizes.begin(), result.sizes.end()) * parts) /
                   static_cast<double>(graph.ids.count());
  return result;
}

}  // namespace quadriga::graph
