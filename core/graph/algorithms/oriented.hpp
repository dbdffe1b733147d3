#pragma once

#include <functional>

#include "quadriga/core/device/search.hpp"
#include "quadriga/core/graph/storage/local_graph.hpp"

namespace quadriga::graph::detail {

/// The far end of an edge, above one bit that says whether the edge counts twice.
using Link = std::uint32_t;

KOKKOS_INLINE_FUNCTION Vertex end_of(Link link) { return static_cast<Vertex>(link >> 1); }
KOKKOS_INLINE_FUNCTION std::uint32_t times_of(Link link) { return 1 + (link & 1); }

/// One rank's edges, each at its end of lower degree, so that no row is longer than the root of twice the edges.
/// A row's links ascend.
struct LinkRows {
  Index first, rows;
  Index const* offsets;
  Link const* links;

  /// The part of a row of `other` that ends at the vertices of these rows.
  [[nodiscard]] KOKKOS_FUNCTION IndexRange reached_from(LinkRows const& other, Index row) const {
    IndexRange const all{other.offsets[row], other.offsets[row + 1]};
    auto const first_from = [&](Index vertex) {
      if (all.first == all.end || end_of(other.links[all.first]) >= vertex) return all.first;
      if (end_of(other.links[all.end - 1]) < vertex) return all.end;
      return all.first +
             device::last_at_most(other.links + all.first, all.end - all.first, static_cast<Link>(2 * vertex - 1)) + 1;
    };
    return {first_from(first), first_from(first + rows)};
  }
};

/// A graph's edges in that form. All is collective.
class Oriented {
 public:
  /// With `count_arcs`, an edge that stands for two arcs of a directed graph counts twice.
  Oriented(Context const& context, Graph const& graph, bool count_arcs);

  [[nodiscard]] LinkRows own() const;
  [[nodiscard]] LocalGraph& ghosts() { return ghosts_; }

  /// Calls `use` on each rank's rows in turn. Only one other rank's are here at a time.
  void for_each_share(std::function<void(LinkRows const&)> const& use);

 private:
  Oriented(Context const& context, Undirected const& simple, bool count_arcs);

  Context const* context_;
  LocalGraph ghosts_;
  Partition vertices_, link_shares_;
  Vector<Index> offsets_, visiting_offsets_;
  Vector<Link> links_, visiting_links_;
  Exchange exchange_;
};

}  // namespace quadriga::graph::detail
