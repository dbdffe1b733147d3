#include "quadriga/core/graph/algorithms/metis.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <string>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/core/sparse/metis.hpp"

namespace quadriga::graph::detail {
namespace {

/// METIS can leave parts far too large or empty, as on a star. This moves the most loosely bound vertices to the
/// smallest part: first out of parts that are too large, and then until none is too small.
void even_out(WholeGraph const& graph, Index parts, std::vector<Index>& part) {
  Index const vertices = std::ssize(part);
  Index const least = std::min(vertices / parts, ceil_div(3 * vertices, 4 * parts));
  Index const most = std::max(ceil_div(vertices, parts), 5 * vertices / (4 * parts));
  std::vector<Index> sizes(parts);
  for (Index const own : part) ++sizes[own];
  if (std::ranges::min(sizes) >= least && std::ranges::max(sizes) <= most) return;

  std::vector<Index> bonds(vertices), order(vertices);
  for (Index vertex = 0; vertex < vertices; ++vertex) {
    for (Index arc = graph.offsets[vertex]; arc < graph.offsets[vertex + 1]; ++arc) {
      if (part[graph.neighbors[arc]] == part[vertex]) ++bonds[vertex];
    }
  }
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index vertex) { return bonds[vertex]; });
  std::set<std::pair<Index, Index>> by_size;
  for (Index own = 0; own < parts; ++own) by_size.emplace(sizes[own], own);
  auto const resize = [&](Index own, Index change) {
    by_size.erase({sizes[own], own});
    by_size.emplace(sizes[own] += change, own);
  };
  for (Index const limit : {most, least}) {
    for (Index const vertex : order) {
      auto const [size, smallest] = *by_size.begin();
      if (size >= limit || sizes[part[vertex]] <= limit) continue;
      resize(part[vertex], -1);
      resize(part[vertex] = smallest, 1);
    }
  }
}

}  // namespace

void require_metis_size(Index arcs) {
  // The weights of the arcs, which are up to 2, are added up in the same type.
  if (Index const most = sparse::metis_limit() / 2; arcs > most) {
    throw InputError("this build of METIS takes " + std::to_string(most / 2) + " edges, and the graph has " +
                     std::to_string(arcs / 2) + "; use another method");
  }
}

std::vector<Index> metis_parts(WholeGraph const& graph, Index parts, std::uint64_t seed) {
  std::vector<Index> part(graph.offsets.size() - 1);
  if (parts == 1 || parts >= std::ssize(part) || graph.neighbors.empty()) {  // There is nothing for METIS to choose.
    for (Index vertex = 0; vertex < std::ssize(part); ++vertex) part[vertex] = vertex % parts;
    return part;
  }
  std::vector<std::int32_t> weights(graph.mutual.begin(), graph.mutual.end());
  for (std::int32_t& weight : weights) ++weight;
  part = sparse::metis_parts({graph.offsets, graph.neighbors, weights}, parts, {seed});
  even_out(graph, parts, part);
  return part;
}

}  // namespace quadriga::graph::detail
