#include "quadriga/core/graph/algorithms/gather.hpp"

#include <bit>

#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/scan.hpp"
#include "quadriga/core/device/search.hpp"
#include "quadriga/core/device/sort.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/sparse/spmv.hpp"

namespace quadriga::graph::detail {
namespace {

constexpr Index piece_length = 256;

/// Rows are sorted by two classes of degree for each power of two, and within a class stay in order, which keeps the
/// locality of a mesh.
Vector<Vertex> order_by_degree(Exec const& exec, Adjacency const& in) {
  auto keys = device::tabulate<Index>(
      exec, "quadriga::graph::degree_classes"_label, in.rows(), KOKKOS_LAMBDA(Index row) {
        auto const degree = static_cast<double>(in.offsets(row + 1) - in.offsets(row) + 1);
        return row << 32 | (127 - ((std::bit_cast<Index>(degree) - std::bit_cast<Index>(1.0)) >> 51));
      });
  device::sort_keys(exec, keys, 7);
  auto positions = allocate<Vertex>("quadriga::graph::row_positions"_label, in.rows());
  device::for_each(
      exec, "quadriga::graph::place_rows"_label, in.rows(),
      QUADRIGA_LAMBDA(Index i) { positions(keys(i) >> 32) = static_cast<Vertex>(i); });
  exec.fence();
  return positions;
}

Adjacency move_rows(Exec const& exec, Adjacency const& in, Vector<Vertex> const& positions, double const* weights,
                    double* moved_weights) {
  Adjacency moved{in.first, allocate<Index>("quadriga::graph::offsets"_label, in.rows() + 1),
                  allocate<Vertex>("quadriga::graph::ordered_sources"_label, in.arcs())};
  device::for_each(
      exec, "quadriga::graph::move_degrees"_label, in.rows(),
      QUADRIGA_LAMBDA(Index row) { moved.offsets(positions(row)) = in.offsets(row + 1) - in.offsets(row); });
  device::exclusive_scan(exec, moved.offsets);
  device::for_rows(
      exec, "quadriga::graph::move_rows"_label, in.offsets, QUADRIGA_LAMBDA(Index row, device::Warp const& warp) {
        Index const shift = moved.offsets(positions(row)) - in.offsets(row);
        for (Index arc = in.offsets(row) + warp.lane(); arc < in.offsets(row + 1); arc += warp.width()) {
          Vertex const source = in.neighbors(arc);
          moved.neighbors(arc + shift) = in.owns(source) ? in.first + positions(source - in.first) : source;
          if (weights != nullptr) moved_weights[arc + shift] = weights[arc];
        }
      });
  exec.fence();
  return moved;
}

Vector<Index> count_pieces(Exec const& exec, Adjacency const& in) {
  return device::offsets_of(
      exec, "quadriga::graph::first_pieces"_label, in.rows(),
      KOKKOS_LAMBDA(Index row) { return ceil_div(in.offsets(row + 1) - in.offsets(row), piece_length); });
}

Vector<Index> cut_pieces(Exec const& exec, Adjacency const& in, Vector<Index> const& first_piece) {
  return device::tabulate<Index>(
      exec, "quadriga::graph::piece_offsets"_label, read_element(exec, first_piece, in.rows()) + 1,
      KOKKOS_LAMBDA(Index piece) {
        Index const row = device::last_at_most(first_piece.data(), length(first_piece), piece);
        return in.offsets(row) + (piece - first_piece(row)) * piece_length;
      });
}

}  // namespace

Gather::Gather(Context const& context, Graph const& graph, bool weighted) : context_(&context) {
  Exec const& exec = context.exec();
  InArcs in =
      weighted && graph.directed ? in_arcs(context, graph) : InArcs{in_adjacency(context, graph), {}, graph.weights};
  in.ids = {};
  Index const arcs = in.sources.arcs();
  ghosts_.emplace(context, graph.vertices, in.sources);
  require_memory(context, {.device = static_cast<double>((weighted ? 12 : 4) * arcs + 72 * ghosts_->size())},
                 "ordering the in-arcs");
  positions_ = order_by_degree(exec, in.sources);
  weights_ = allocate<double>("quadriga::graph::ordered_weights"_label, weighted ? arcs : 0);
  ghosts_->reorder(
      move_rows(exec, ghosts_->local(), positions_, weighted ? in.weights->data() : nullptr, weights_.data()),
      positions_);
  first_piece_ = count_pieces(exec, ghosts_->local());
  piece_offsets_ = cut_pieces(exec, ghosts_->local(), first_piece_);
  values_ = allocate<double>("quadriga::graph::gathered_values"_label, ghosts_->size());
  sums_ = allocate<double>("quadriga::graph::piece_sums"_label, length(piece_offsets_) - 1);
}

Gather::Sums Gather::run() {
  ghosts_->update(values_);
  sparse::spmv(context_->exec(), {ghosts_->local().neighbors.data(), length(sums_), piece_offsets_.data()},
               length(weights_) > 0 ? weights_.data() : nullptr, values_.data(), sums_.data());
  return {first_piece_.data(), sums_.data()};
}

}  // namespace quadriga::graph::detail
