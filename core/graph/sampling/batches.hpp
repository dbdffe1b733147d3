#pragma once

#include <optional>
#include <vector>

#include "quadriga/core/graph/storage/graph.hpp"

namespace quadriga::graph {

struct BatchOptions {
  std::optional<Index> size;  ///< Unset: one batch of all seeds.
  bool shuffle = false;
  std::uint64_t seed = 0;
};

/// The seeds of an epoch. There is always a batch, though it may be empty.
struct Batches {
  Vector<Vertex> seeds;        ///< The ones that this rank owns, by batch, and ascending in each.
  std::vector<Index> offsets;  ///< Of the batches in `seeds`.
  Index total = 0;             ///< Seeds on all ranks.

  [[nodiscard]] Index count() const { return std::ssize(offsets) - 1; }
  [[nodiscard]] Vector<Vertex> own(Index batch) const {
    return slice(seeds, offsets[batch], offsets[batch + 1] - offsets[batch]);
  }
};

/// Cuts seeds into batches, in the order in which they are listed or in a random one, the same on any number of ranks.
/// `listed` is this rank's part of a list of vertices, in which a repeat counts once. Unset, it is every vertex.
/// Collective.
[[nodiscard]] Batches make_batches(Context const& context, Graph const& graph,
                                   std::optional<Vector<Index>> const& listed, BatchOptions const& options = {});

}  // namespace quadriga::graph
