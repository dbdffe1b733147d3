#pragma once

#include <cstdint>
#include <vector>

#include "quadriga/core/runtime/index.hpp"

namespace quadriga::graph::detail {

/// An undirected graph on the host, as CSR.
struct WholeGraph {
  std::vector<Index> offsets;
  std::vector<std::int32_t> neighbors;
  std::vector<std::uint8_t> mutual;  ///< Cutting such an edge cuts two arcs. May be empty.
};

/// Throws InputError if this build of METIS cannot index so many arcs.
void require_metis_size(Index arcs);

/// The part of each vertex. Each part's size is within a quarter of the mean, or else within one vertex of it.
[[nodiscard]] std::vector<Index> metis_parts(WholeGraph const& graph, Index parts, std::uint64_t seed);

}  // namespace quadriga::graph::detail
