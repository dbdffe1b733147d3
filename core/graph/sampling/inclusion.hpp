#pragma once

#include "quadriga/core/comm/router.hpp"
#include "quadriga/core/device/workspace.hpp"
#include "quadriga/core/graph/sampling/sample.hpp"
#include "quadriga/core/graph/sampling/vertex_set.hpp"
#include "quadriga/core/graph/storage/local_graph.hpp"

namespace quadriga::graph::detail {

struct SeedScale {
  double factor;   ///< An arc's probability is this times its importance, or 1 if that is less.
  double largest;  ///< Of the weights of the seed's in-arcs.
};

/// The probabilities of one layer's arcs, for kernels. A seed is known by its place in the layer.
struct ArcChances {
  double const* weights = nullptr;      ///< Null if all are 1.
  SeedScale* scales = nullptr;          ///< Null if all of a seed's arcs have the same probability.
  Vertex const* places = nullptr;       ///< Of each arc's source.
  double const* importances = nullptr;  ///< By place. Null before the first iteration, when an arc's is its weight.

  /// Relative to the seed's largest, and kept from underflow when it is squared.
  [[nodiscard]] KOKKOS_FUNCTION double weight(Index arc, double largest) const {
    if (weights == nullptr) return 1;
    return weights[arc] > 0 ? greater(weights[arc] / largest, 1e-100) : 0;
  }

  [[nodiscard]] KOKKOS_FUNCTION double importance(Index arc, double largest) const {
    if (importances == nullptr) return weight(arc, largest);
    return weights == nullptr || weights[arc] > 0 ? importances[places[arc]] : 0;
  }

  [[nodiscard]] KOKKOS_FUNCTION double probability(Index seed, Index arc) const {
    return lesser(scales[seed].factor * importance(arc, scales[seed].largest), 1.0);
  }

  /// Up to a factor for each seed. Neighbour sampling, which has no scales, draws by weight, so its arcs count alike.
  [[nodiscard]] KOKKOS_FUNCTION double weight_over_probability(Index seed, Index arc) const {
    return scales == nullptr ? 1 : weight(arc, scales[seed].largest) / probability(seed, arc);
  }
};

/// Finds LABOR's probabilities where there are weights or importance iterations. The work of a layer is in proportion
/// to its seeds' arcs, and not to the graph. All is collective.
class InclusionProbabilities {
 public:
  InclusionProbabilities(Context const& context, Graph const& graph, InArcs const& in, SampleOptions const& options);

  /// The result is valid until the next call.
  ArcChances solve(Vector<Vertex> const& seeds, Index fanout);

 private:
  void list_sources(Vector<Vertex> const& seeds);
  double raise_importances(Vector<Vertex> const& seeds, ArcChances const& probabilities);

  Context const* context_;
  Partition owners_;
  Adjacency in_;
  Vector<double> weights_;
  Index iterations_;
  LocalGraph ghosts_;
  VertexSet set_;
  Router router_;
  device::Workspace workspace_;
  Vector<SeedScale> scales_;
  Vector<double> importances_, next_, sent_, received_, answers_;
  Vector<Vertex> named_, owned_, named_store_, owned_store_;  ///< Places of the sources: seen here, and owned here.
  Vector<Index> keys_, asked_, asked_store_;
};

}  // namespace quadriga::graph::detail
