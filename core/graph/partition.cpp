#include "quadriga/core/graph/partition.hpp"

#include <algorithm>
#include <string>

#include "quadriga/core/graph/detail/arc_sums.hpp"

namespace quadriga::graph {

using detail::Counter;

struct Partitioner::State {
  Context const* context;
  Graph const* graph;
  PartitionOptions options;
  Vector<Index> ids;
  Vector<Counter> tallies;  ///< With few parts, several copies of their sizes, so that threads seldom meet.
  std::vector<Counter> host_tallies;
  sparse::Router router;
  PartitionResult result;
};

Partitioner::Partitioner(Context const& context, Graph const& graph, PartitionOptions const& options) {
  if (options.parts < 1 || options.parts > max_parts) {
    throw InputError("there can be from 1 to " + std::to_string(max_parts) + " parts, not " +
                     std::to_string(options.parts));
  }
  Index const tallies = round_up(16384, options.parts);
  state_ = std::make_unique<State>(
      State{&context, &graph, options, own_ids(context, graph),
            allocate<Counter>("quadriga::graph::part_tallies"_label, tallies), std::vector<Counter>(tallies),
            sparse::Router(context),
            PartitionResult{allocate<Index>("quadriga::graph::part"_label, graph.out.rows()), {}, 0}});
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
  bool const modulo = state_->options.method == PartitionMethod::modulo;
  Index const parts = state_->options.parts, copies = length(tallies) / parts;
  Index const rows = graph.out.rows(), first = graph.out.first;
  Index const small_size = graph.ids.count() / parts, large_parts = graph.ids.count() % parts;

  zero(exec, tallies);
  Kokkos::parallel_for(
      "quadriga::graph::assign_parts"_label, range(exec, rows), KOKKOS_LAMBDA(Index i) {
        Index const vertex = first + i;
        if (modulo) {
          part(i) = ids(i) % parts;
        } else {
          bool const in_large_part = vertex < large_parts * (small_size + 1);
          part(i) = in_large_part ? vertex / (small_size + 1) : (vertex - large_parts) / small_size;
        }
        Kokkos::atomic_add(&tallies(i * copies / rows * parts + part(i)), Counter{1});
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
  return result;
}

bool verify_partition(Context const& context, Graph const& graph, PartitionOptions const& options,
                      PartitionResult const& result) {
  Exec const& exec = context.exec();
  Partition const runs = Partition::even(graph.ids.count(), static_cast<int>(options.parts));
  auto const part_of = [&](Index vertex, Index id) {
    return options.method == PartitionMethod::modulo ? id % options.parts : runs.owner(vertex);
  };
  auto const part = to_host(exec, result.part);
  auto const ids = to_host(exec, own_ids(context, graph));
  auto const offsets = to_host(exec, graph.out.offsets);
  auto const targets = to_host(exec, graph.out.neighbors);
  auto const target_ids = to_host(exec, graph.ids.ids_at(context, graph.out.neighbors));

  bool parts_agree = true;
  std::vector<Index> sizes(options.parts);
  Index cut = 0;
  for (Index row = 0; row < graph.out.rows(); ++row) {
    Index const vertex = graph.out.first + row, own = part_of(vertex, ids[row]);
    parts_agree = parts_agree && part[row] == own;
    ++sizes[own];
    for (Index arc = offsets[row]; arc < offsets[row + 1]; ++arc) {
      if ((graph.directed || vertex < targets[arc]) && part_of(targets[arc], target_ids[arc]) != own) ++cut;
    }
  }
  context.comm().all_reduce(std::span<Index>(sizes), Reduce::sum);
  cut = context.comm().all_reduce(cut, Reduce::sum);
  return context.comm().all(parts_agree && sizes == result.sizes && cut == result.edge_cut);
}

}  // namespace quadriga::graph
