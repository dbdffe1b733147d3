#pragma once

#include <optional>

#include "quadriga/core/graph/storage/local_graph.hpp"

namespace quadriga::graph::detail {

/// Sums a value over each vertex's in-arcs, again and again: an SpMV with the transposed graph. It keeps this rank's
/// vertices in an order of its own, by falling degree: the values that are read most then share cache lines, and
/// neighbouring rows are about as long.
class Gather {
 public:
  /// Collective.
  Gather(Context const& context, Graph const& graph, bool weighted);

  /// Where each of this rank's vertices is in the order. Those without in-arcs come last.
  [[nodiscard]] Vector<Vertex> const& positions() const { return positions_; }

  /// The values to be summed, in that order.
  [[nodiscard]] Vector<double> values() const { return ghosts_->own(values_); }

  /// Sums over pieces of rows.
  struct Sums {
    Index const* first_piece;
    double const* pieces;

    KOKKOS_FUNCTION double operator()(Index position) const {
      double sum = 0;
      for (Index piece = first_piece[position]; piece < first_piece[position + 1]; ++piece) sum += pieces[piece];
      return sum;
    }
  };

  /// Reads 4 bytes for each arc, or 12 with weights, and a value. The order of the additions is fixed. Collective.
  Sums run();

 private:
  Context const* context_;
  std::optional<LocalGraph> ghosts_;
  Vector<Vertex> positions_;
  Vector<Index> first_piece_, piece_offsets_;
  Vector<double> weights_, values_, sums_;
};

}  // namespace quadriga::graph::detail
