// Layer-neighbour sampling for graph neural networks: LABOR-0 (Balin and Catalyurek, NeurIPS 2023).
//
// Each source vertex t draws one uniform number r, which all seeds share. The arc t -> s is kept if r < k / d, where k
// is the fanout and d the in-degree of s. So a seed keeps k arcs on average, and seeds tend to keep the same sources.
#pragma once

#include <memory>
#include <vector>

#include "quadriga/core/graph/batches.hpp"
#include "quadriga/core/runtime/progress.hpp"

namespace quadriga::graph {

struct SampleOptions {
  std::vector<Index> fanouts{10, 10};  ///< Each at least 1. Layer 0 ends at the seeds, and layer l + 1 at l's sources.
  bool layer_dependency = false;       ///< A vertex draws one number for all layers of a batch.
  std::uint64_t seed = 0;
};

/// One layer, summed over batches and ranks.
struct LayerSize {
  Index sources = 0;  ///< Distinct within a batch.
  Index arcs = 0;
  Index scanned = 0;  ///< The in-arcs of its seeds.
};

/// The kept arcs that end at this rank's vertices: by batch, layer, target and source.
/// Taken rank after rank, a layer's arcs are the same on every back end and number of ranks.
struct Sample {
  Vector<Vertex> sources, targets;
  Vector<Index> arc_ids;
  std::vector<Index> offsets;  ///< Layer l of batch b starts at offsets[b * layers.size() + l].
  std::vector<LayerSize> layers;
};

/// It keeps its memory from one run to the next. The graph and its in-arcs must outlive it. All is collective.
class LaborSampler {
 public:
  LaborSampler(Context const& context, Graph const& graph, InArcs const& in, SampleOptions const& options);
  LaborSampler(LaborSampler&&) noexcept;
  ~LaborSampler();

  /// The result is valid until the next run. Progress is in batches.
  Sample const& run(Batches const& batches, Progress const& progress = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Whether plain loops on the host keep the same arcs, and each arc id names its arc in the graph. Collective.
[[nodiscard]] bool verify_sample(Context const& context, Graph const& graph, InArcs const& in, Batches const& batches,
                                 SampleOptions const& options, Sample const& sample);

}  // namespace quadriga::graph
