// Finds the parts, their sizes and the cut again, by plain loops on the host.
#include "quadriga/core/graph/algorithms/partition.hpp"

#include <cmath>

#include "quadriga/core/graph/storage/local_graph.hpp"

namespace quadriga::graph {

bool verify_partition(Context const& context, Graph const& graph, PartitionOptions const& options,
                      PartitionResult const& result) {
  Exec const& exec = context.exec();
  Partition const runs = Partition::even(graph.ids.count(), static_cast<int>(options.parts));
  detail::LocalGraph ghosts(context, graph.vertices, graph.out);
  auto const part = to_host(exec, ghosts.spread(result.part));
  auto const ids = to_host(exec, own_ids(context, graph));
  auto const offsets = to_host(exec, graph.out.offsets);
  auto const targets = to_host(exec, ghosts.local().neighbors);

  bool parts_agree = true;
  std::vector<Index> sizes(options.parts);
  Index cut = 0;
  for (Index row = 0; row < graph.out.rows() && parts_agree; ++row) {
    Index const place = ghosts.local().first + row, own = part[place];
    parts_agree = own >= 0 && own < options.parts &&
                  (options.method != PartitionMethod::modulo || own == ids[row] % options.parts) &&
                  (options.method != PartitionMethod::range || own == runs.owner(graph.out.first + row));
    if (parts_agree) ++sizes[own];
    for (Index arc = offsets[row]; arc < offsets[row + 1]; ++arc) {
      if ((graph.directed || place < targets[arc]) && part[targets[arc]] != own) ++cut;
    }
  }
  context.comm().all_reduce(std::span<Index>(sizes), Reduce::sum);
  cut = context.comm().all_reduce(cut, Reduce::sum);
  double const mean = static_cast<double>(graph.ids.count()) / static_cast<double>(options.parts);
  for (Index const size : sizes) {
    double const off = std::abs(static_cast<double>(size) - mean);
    if (options.method == PartitionMethod::metis && off >= 1 && off > 0.25 * mean * (1 + 1e-12)) parts_agree = false;
  }
  return context.comm().all(parts_agree && sizes == result.sizes && cut == result.edge_cut);
}

}  // namespace quadriga::graph
