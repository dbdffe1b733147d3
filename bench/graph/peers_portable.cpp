#include <algorithm>

#include "bench/graph/peers.hpp"
#include "quadriga/core/runtime/stopwatch.hpp"

namespace quadriga::bench {

std::string peer_name() { return "one plain thread"; }

double peer_csr_to_coo(Context const& context, Vector<std::int32_t> const& offsets, Vector<std::int32_t> const& rows) {
  auto const starts = to_host(context.exec(), offsets);
  std::vector<std::int32_t> expanded(rows.size());
  double const seconds = median_seconds(context, 11, [&] {
    for (std::int32_t row = 0; row + 1 < std::ssize(starts); ++row) {
      std::fill(expanded.begin() + starts[row], expanded.begin() + starts[row + 1], row);
    }
  });
  copy(context.exec(), rows, expanded);
  context.exec().fence();
  return seconds;
}

PeerSearch peer_search(Context const& context, graph::Graph const& graph) {
  return [exec = context.exec(), offsets = to_host(context.exec(), graph.out.offsets),
          targets = to_host(context.exec(), graph.out.neighbors)](graph::Vertex source,
                                                                  Vector<std::int32_t> const& result) {
    std::vector<std::int32_t> depth(result.size(), -1);
    std::vector<graph::Vertex> queue{source};
    depth[source] = 0;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      graph::Vertex const vertex = queue[next];
      for (Index arc = offsets[vertex]; arc < offsets[vertex + 1]; ++arc) {
        if (depth[targets[arc]] >= 0) continue;
        depth[targets[arc]] = depth[vertex] + 1;
        queue.push_back(targets[arc]);
      }
    }
    copy(exec, result, depth);
    exec.fence();
  };
}

}  // namespace quadriga::bench
