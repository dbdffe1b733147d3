#pragma once

#include "quadriga/core/graph/advance.hpp"

namespace example {

using namespace quadriga;
using namespace quadriga::graph;

/// Adds `change` to the count at the target of each arc. A target whose count reaches 0 joins the next frontier.
struct CountArcs {
  Adjacency out;
  Vector<int> counts;
  int change;

  [[nodiscard]] KOKKOS_FUNCTION static Index message(Vertex /*source*/, Index /*arc*/) { return 0; }
  [[nodiscard]] KOKKOS_FUNCTION static bool wants(Vertex /*target*/) { return true; }
  [[nodiscard]] KOKKOS_FUNCTION bool claim(Vertex target, Index /*message*/) const {
    if (!out.owns(target)) return true;  // Its owner will decide.
    return device::atomic_add(&counts(target - out.first), change) + change == 0;
  }
};

/// The layers of a dependency graph: each vertex is one layer below the last of those that point at it.
/// A vertex on a cycle, or behind one, gets -1.
inline Vector<int> dependency_layers(Context const& context, Graph const& graph) {
  Vertex const first = graph.out.first;
  auto const waiting = zeros<int>(context.exec(), "example::waiting", graph.out.rows());
  auto layers = allocate<int>("example::layers", graph.out.rows());
  fill(context.exec(), layers, -1);

  Advance advance(context, graph);
  Frontier candidates(context, graph), ready(context, graph);
  candidates.assign_all();
  advance(candidates, ready, CountArcs{graph.out, waiting, 1});
  for (int layer = 0; candidates.size() > 0; ++layer) {
    filter(
        candidates, ready, KOKKOS_LAMBDA(Vertex vertex) {
          if (waiting(vertex - first) == 0) layers(vertex - first) = layer;
          return waiting(vertex - first) == 0;
        });
    advance(ready, candidates, CountArcs{graph.out, waiting, -1});
  }
  return layers;
}

}  // namespace example
