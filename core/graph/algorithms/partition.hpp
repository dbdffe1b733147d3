#pragma once

#include <memory>
#include <vector>

#include "quadriga/core/graph/storage/graph.hpp"

namespace quadriga::graph {

enum class PartitionMethod {
  modulo,  ///< A vertex's part is its id modulo the number of parts.
  range,   ///< Runs of ascending ids whose sizes differ by at most one, the larger ones first.
  metis,   ///< Few cut edges, and sizes within a quarter of the mean. METIS works on the whole graph, on rank 0.
};

inline constexpr Index max_parts = Index{1} << 24;

struct PartitionOptions {
  Index parts = 2;  ///< From 1 to max_parts. There may be more parts than vertices.
  PartitionMethod method = PartitionMethod::modulo;
  std::uint64_t seed = 0;  ///< For METIS.
};

struct PartitionResult {
  Vector<Index> part;        ///< Of this rank's vertices.
  std::vector<Index> sizes;  ///< Of every part, over all ranks.
  Index edge_cut = 0;        ///< Edges between parts. An undirected one counts once.
  double balance = 1;        ///< The largest size over the mean.
};

/// Assigns vertices to parts and measures the result. The graph must outlive it. All is collective.
class Partitioner {
 public:
  Partitioner(Context const& context, Graph const& graph, PartitionOptions const& options);
  Partitioner(Partitioner&&) noexcept;
  ~Partitioner();

  /// The result is valid until the next run.
  PartitionResult const& run();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Whether plain loops on the host find the same parts, sizes and cut.
/// Of METIS's parts, only the balance is checked. Collective.
[[nodiscard]] bool verify_partition(Context const& context, Graph const& graph, PartitionOptions const& options,
                                    PartitionResult const& result);

}  // namespace quadriga::graph
