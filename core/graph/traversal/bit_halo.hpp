#pragma once

#include "quadriga/core/graph/storage/local_graph.hpp"

namespace quadriga::graph::detail {

/// Brings a rank one bit for each vertex that its arcs name, and for no other. The bits lie in slots: those of each
/// owner together, from the start of a word. On one rank a vertex's slot is itself, and nothing moves.
class BitHalo {
 public:
  BitHalo() = default;

  /// Collective.
  BitHalo(Context const& context, Partition const& owners, LocalGraph const& graph);

  /// Replaces places of the LocalGraph by slots. Negative ones stay. Asynchronous.
  void to_slots(Exec const& exec, Vector<Vertex> const& places) const;

  /// The vertex in each slot. Null on one rank.
  [[nodiscard]] Vertex const* vertices() const { return vertices_.data(); }

  /// The bits of all slots, from a bitmap over all vertices in which this rank's own are set. Collective.
  [[nodiscard]] std::uint32_t const* gather(Exec const& exec, Exchange& exchange, std::uint32_t const* own_bits) const;

 private:
  Vector<Index> first_places_, first_slots_;  ///< Of each owner.
  Vector<Vertex> vertices_, exports_;         ///< With -1 where a word is padded.
  Schedule schedule_;                         ///< Of words.
  Vector<std::uint32_t> sent_, received_;
};

}  // namespace quadriga::graph::detail
