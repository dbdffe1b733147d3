// Distances are right if no arc shortens one, and if the arcs that match them exactly lead from the source to every
// finite one. That search is what refuses a cycle of length 0 whose distances are too small.
#include "quadriga/core/graph/algorithms/sssp.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/graph/advance.hpp"
#include "quadriga/core/graph/storage/local_graph.hpp"

namespace quadriga::graph {
namespace {

/// Follows the arcs that lie on shortest paths. A distance travels as the bits of its double.
struct FollowTight {
  Adjacency out;
  double const *distances, *weights;
  std::uint32_t* seen;

  [[nodiscard]] KOKKOS_FUNCTION double through(Index row, Index arc) const {
    return distances[row] + (weights != nullptr ? weights[arc] : 1);
  }
  [[nodiscard]] KOKKOS_FUNCTION Index message(Vertex source, Index arc) const {
    return std::bit_cast<Index>(through(source - out.first, arc));
  }
  [[nodiscard]] KOKKOS_FUNCTION bool wants(Vertex target, Index distance) const {
    return !out.owns(target) || std::bit_cast<double>(distance) == distances[target - out.first];
  }
  [[nodiscard]] KOKKOS_FUNCTION bool claim(Vertex target, Index /*distance*/) const {
    return !out.owns(target) || device::set_bit(seen, target - out.first);
  }
};

}  // namespace

bool verify_sssp(Context const& context, Graph const& graph, Vertex source, SsspResult const& result) {
  Exec const& exec = context.exec();
  Communicator const& comm = context.comm();
  Index const source_row = Index{source} - graph.out.first;
  auto const seen = device::tabulate<std::uint32_t>(
      exec, "quadriga::graph::seen"_label, ceil_div(graph.out.rows(), 32),
      KOKKOS_LAMBDA(Index word) { return detail::own_bits(word, source_row, 1); });
  FollowTight const tight{graph.out, result.distance.data(), graph.weights ? graph.weights->data() : nullptr,
                          seen.data()};

  detail::LocalGraph ghosts(context, graph.vertices, graph.out);
  auto const distance = ghosts.spread(result.distance);
  Adjacency const local = ghosts.local();
  Index const faults = device::sum_over(
      exec, "quadriga::graph::count_shortcuts"_label, local.rows(), KOKKOS_LAMBDA(Index row) {
        double const own = tight.distances[row];
        Index count = (row == source_row ? own == 0 : own >= 0) ? 0 : 1;
        for (Index arc = local.offsets(row); arc < local.offsets(row + 1); ++arc) {
          if (tight.through(row, arc) < distance(local.neighbors(arc))) ++count;
        }
        return count;
      });
  if (comm.any(faults != 0)) return false;

  Advance advance(context, graph);
  Frontier frontier(context, graph), spare(context, graph);
  Index reached = 0;
  for (frontier.assign(source); frontier.size() > 0;) {
    for (Level const& level : advance.repeat(frontier, spare, tight)) reached += level.frontier;
  }

  Index finite = 0;
  double farthest = 0;
  for (double const own : to_host(exec, result.distance)) {
    if (std::isinf(own)) continue;
    ++finite;
    farthest = std::max(farthest, own);
  }
  finite = comm.all_reduce(finite, Reduce::sum);
  farthest = comm.all_reduce(farthest, Reduce::max);
  return reached == finite && reached == result.reached && farthest == result.max_distance;
}

}  // namespace quadriga::graph
