// What the benchmarks compare with: cuSPARSE on CUDA, and plain serial loops elsewhere. One rank only.
#pragma once

#include <functional>
#include <string>

#include "quadriga/core/graph/storage/graph.hpp"

namespace quadriga::bench {

[[nodiscard]] std::string peer_name();

/// Median seconds of the peer's CSR to COO.
double peer_csr_to_coo(Context const& context, Vector<std::int32_t> const& offsets, Vector<std::int32_t> const& rows);

/// Sets the depth of every vertex from a source, or -1.
using PeerSearch = std::function<void(graph::Vertex source, Vector<std::int32_t> const& depth)>;

/// For an undirected graph. Empty if the peer cannot hold it.
[[nodiscard]] PeerSearch peer_search(Context const& context, graph::Graph const& graph);

}  // namespace quadriga::bench
