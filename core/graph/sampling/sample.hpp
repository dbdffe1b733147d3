// Sampling for graph neural networks: LABOR (Balin and Catalyurek, NeurIPS 2023), and plain neighbour sampling.
//
// In LABOR each source vertex t draws one uniform number r, which all seeds share. The arc t -> s is kept if r is below
// its probability, which in LABOR-0 is k / d, where k is the fanout and d the in-degree of s. So a seed keeps k arcs on
// average, and seeds tend to keep the same sources. Iterations of importance sampling move the probabilities towards
// shared sources, and leave the variance at each seed as it was.
#pragma once

#include <memory>
#include <vector>

#include "quadriga/core/graph/sampling/batches.hpp"
#include "quadriga/core/runtime/run_control.hpp"

namespace quadriga::graph {

enum class SampleMethod {
  labor,
  neighbor,  ///< Each seed keeps min(k, d) of its in-arcs, drawn one by one in proportion to their weights.
};

/// As a number of importance iterations: until one spares less than 1e-4 of the expected sources. That is LABOR-*.
inline constexpr Index until_converged = -1;

struct SampleOptions {
  std::vector<Index> fanouts{10, 10};  ///< Each at least 1. Layer 0 ends at the seeds, and layer l + 1 at l's sources.
  bool layer_dependency = false;       ///< A vertex draws one number for all layers of a batch.
  std::uint64_t seed = 0;
  SampleMethod method = SampleMethod::labor;
  Index importance = 0;   ///< Iterations, for LABOR only.
  bool weighted = false;  ///< Use the graph's weights, if it has any. An arc of weight 0 counts as absent.
};

/// One layer, summed over batches and ranks.
struct LayerSize {
  Index sources = 0;  ///< Distinct within a batch.
  Index arcs = 0;
  Index scanned = 0;  ///< The in-arcs of its seeds.
};

/// The kept arcs that end at this rank's vertices: by batch, layer, target and source.
/// Taken rank after rank, a layer's arcs are the same on every back end and number of ranks. With weights or
/// importance, that holds unless a draw falls within rounding of its probability.
struct Sample {
  Vector<Vertex> sources, targets;
  Vector<Index> arc_ids;
  std::vector<Index> offsets;  ///< Layer l of batch b starts at offsets[b * layers.size() + l].
  std::vector<LayerSize> layers;
  /// Each arc's weight over its probability, scaled to mean 1 over its target's kept arcs. Unset where all are 1.
  std::optional<Vector<double>> weights = {};

  [[nodiscard]] Index batches() const { return layers.empty() ? 0 : (std::ssize(offsets) - 1) / std::ssize(layers); }
};

/// It keeps its memory from one run to the next. The graph and its in-arcs must outlive it. All is collective.
class Sampler {
 public:
  /// Throws InputError for a bad option or a negative weight.
  Sampler(Context const& context, Graph const& graph, InArcs const& in, SampleOptions const& options);
  Sampler(Sampler&&) noexcept;
  ~Sampler();

  /// The result is valid until the next run. Progress is in batches. After a pause it has only the first of them.
  Sample const& run(Batches const& batches, RunControl const& control = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

struct Epoch {
  Batches batches;
  Sample sample;
};

/// Cuts the seeds into batches as make_batches() does, and samples them all. Collective.
[[nodiscard]] Epoch sample_epoch(Context const& context, Graph const& graph, SampleOptions const& options = {},
                                 BatchOptions const& batching = {}, std::optional<Vector<Index>> const& seeds = {},
                                 RunControl const& control = {});

/// Whether plain loops on the host keep the same arcs with the same weights,
/// and each arc id names its arc in the graph. Collective.
[[nodiscard]] bool verify_sample(Context const& context, Graph const& graph, InArcs const& in, Batches const& batches,
                                 SampleOptions const& options, Sample const& sample);

}  // namespace quadriga::graph
