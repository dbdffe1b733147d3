#include "quadriga/core/graph/algorithms/components.hpp"

#include <algorithm>

#include "quadriga/core/comm/exchange.hpp"
#include "quadriga/core/graph/algorithms/bfs.hpp"
#include "quadriga/core/graph/verify/arc_sums.hpp"

namespace quadriga::graph {

bool verify_components(Context const& context, Graph const& graph, ComponentsResult const& result) {
  Exec const& exec = context.exec();
  Communicator const& comm = context.comm();
  auto const labels = to_host(exec, result.component);
  std::vector<Vertex> roots;
  bool in_order = true;
  for (Index row = 0; row < std::ssize(labels); ++row) {
    in_order = in_order && labels[row] >= 0 && labels[row] <= graph.out.first + row;
    if (labels[row] == graph.out.first + row) roots.push_back(labels[row]);
  }
  if (!comm.all(in_order)) return false;

  Router router(context);
  Index const leaving = detail::sum_over_arcs(
      context, "quadriga::graph::count_leaving_arcs"_label, graph,
      to_device(exec, "quadriga::graph::checked_labels"_label, std::vector<Index>(labels.begin(), labels.end())),
      router, KOKKOS_LAMBDA(Index, Index from, Index to) { return from != to ? 1 : 0; });
  Index const reached = Bfs(context, undirected(context, graph).graph, {}, Direction::push)
                            .run(to_device(exec, "quadriga::graph::checked_roots"_label, roots))
                            .reached;

  std::vector<Index> sizes(labels.size() + 1);
  for (Vertex const label : send_to_owners(context, graph.vertices, labels, std::identity())) {
    ++sizes[label - graph.out.first];
  }
  Index const count = comm.all_reduce<Index>(std::ssize(roots), Reduce::sum);
  Index const largest = comm.all_reduce(*std::max_element(sizes.begin(), sizes.end()), Reduce::max);
  return leaving == 0 && reached == graph.ids.count() && count == result.count && largest == result.largest;
}

}  // namespace quadriga::graph
