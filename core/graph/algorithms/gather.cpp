#include "quadriga/core/graph/algorithms/gather.hpp"

#include "quadriga/core/graph/detail/lanes.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/device/scan.hpp"
#include "quadriga/core/device/sort.hpp"

namespace quadriga::graph::detail {
namespace {

constexpr Index piece_length = 256;

/// Rows are sorted by two classes of degree for each power of two, and within a class stay in order, which keeps the
/// locality of a mesh.
Vector<Vertex> order_by_degree(Exec const& exec, Adjacency const& in) {
  auto keys = tabulate<Index>(
      exec, "quadriga::graph::degree_classes"_label, in.rows(), KOKKOS_LAMBDA(Index row) {
        auto const degree = static_cast<double>(in.offsets(row + 1) - in.offsets(row) + 1);
        return row << 32 | (127 - ((same_bits<Index>(degree) - same_bits<Index>(1.0)) >> 51));
      });
  sparse::sort_keys(exec, keys, 7);
  auto positions = allocate<Vertex>("quadriga::graph::row_positions"_label, in.rows());
  for_each(
      exec, "quadriga::graph::place_rows"_label, in.rows(),
      QUADRIGA_LAMBDA(Index i) { positions(keys(i) >> 32) = static_cast<Vertex>(i); });
  exec.fence();
  return positions;
}

Adjacency move_rows(Exec const& exec, Adjacency const& in, Vector<Vertex> const& positions, double const* weights,
                    double* moved_weights) {
  Adjacency moved{in.first, allocate<Index>("quadriga::graph::offsets"_label, in.rows() + 1),
                  allocate<Vertex>("quadriga::graph::ordered_sources"_label, in.arcs())};
  for_each(
      exec, "quadriga::graph::move_degrees"_label, in.rows(),
      QUADRIGA_LAMBDA(Index row) { moved.offsets(positions(row)) = in.offsets(row + 1) - in.offsets(row); });
  sparse::exclusive_scan(exec, moved.offsets);
  for_rows(
      exec, "quadriga::graph::move_rows"_label, in.offsets, QUADRIGA_LAMBDA(Index row, Lanes const& lanes) {
        Index const shift = moved.offsets(positions(row)) - in.offsets(row);
        for (Index arc = in.offsets(row) + lanes.lane(); arc < in.offsets(row + 1); arc += lanes.width()) {
          Vertex const source = in.neighbors(arc);
          moved.neighbors(arc + shift) = in.owns(source) ? in.first + positions(source - in.first) : source;
          if (weights != nullptr) moved_weights[arc + shift] = weights[arc];
        }
      });
  exec.fence();
  return moved;
}

Vector<Index> count_pieces(Exec const& exec, Adjacency const& in) {
  return offsets_of(
      exec, "quadriga::graph::first_pieces"_label, in.rows(),
      KOKKOS_LAMBDA(Index row) { return ceil_div(in.offsets(row + 1) - in.offsets(row), piece_length); });
}

Vector<Index> cut_pieces(Exec const& exec, Adjacency const& in, Vector<Index> const& first_piece) {
  return tabulate<Index>(
      exec, "quadriga::graph::piece_offsets"_label, read_element(exec, first_piece, in.rows()) + 1,
      KOKKOS_LAMBDA(Index piece) {
        Index const row = last_at_most(first_piece.data(), length(first_piece), piece);
        return in.offsets(row) + (piece - first_piece(row)) * piece_length;
      });
}

/// A warp takes a piece for each lane, and gives each piece as many lanes as their mean length keeps busy.
/// On a GPU the second-level cache, which serves 32 bytes for each value, sets the pace.
template <bool Weighted>
struct SumPieces {
  static constexpr int batch = 4;

  Index const* offsets;
  Index count;
  Vertex const* sources;
  double const *weights, *values;
  double* sums;

  KOKKOS_FUNCTION void operator()(Block const& block, Unshared& /*shared*/) const {
    if constexpr (runs_on_host) {
      IndexRange const own = share_of(block, count);
      for (Index piece = own.first; piece < own.end; ++piece) {
        double sum = 0;
        for (Index arc = offsets[piece]; arc < offsets[piece + 1]; ++arc) {
          sum += Weighted ? weights[arc] * values[sources[arc]] : values[sources[arc]];
        }
        sums[piece] = sum;
      }
    } else {
      Lanes const lanes(block);
      add_pieces(lanes, block.index * block.threads + block.thread - lanes.lane());
    }
  }

  KOKKOS_FUNCTION void add_pieces(Lanes const& lanes, Index first) const {
    Index const piece = first + lanes.lane();
    IndexRange const arcs{offsets[lesser(piece, count)], offsets[lesser(piece + 1, count)]};
    Index const total = lanes.from(lane_count - 1, arcs.end) - lanes.from(0, arcs.first);
    int width = 1;
    while (width < lane_count && total >= Index{batch} * lane_count * width) width *= 2;
    Lanes const group = lanes.split(width);
    for (int which = lanes.lane() / width; which < lane_count; which += lane_count / width) {
      double const sum = group.running_sum(add(lanes.from(which, arcs), group));
      if (group.lane() == width - 1 && first + which < count) sums[first + which] = sum;
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION double add(IndexRange const& arcs, Lanes const& group) const {
    Vertex const* const own = sources + arcs.first;
    auto const size = static_cast<int>(arcs.end - arcs.first);
    double sum = 0;
    for (int first = group.lane(); first < size; first += batch * group.width()) {
      Vertex from[batch];
      double terms[batch];
      for (int i = 0; i < batch; ++i) {
        from[i] = first + i * group.width() < size ? read_once(own[first + i * group.width()]) : -1;
      }
      for (int i = 0; i < batch; ++i) terms[i] = from[i] >= 0 ? values[from[i]] : 0;
      for (int i = 0; i < batch; ++i) {
        Index const arc = arcs.first + first + i * group.width();
        sum += Weighted && from[i] >= 0 ? read_once(weights[arc]) * terms[i] : terms[i];
      }
    }
    return sum;
  }
};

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
  Exec const& exec = context_->exec();
  Index const count = length(sums_);
  Shape const shape{std::max<Index>(ceil_div(count, default_threads), 1)};
  auto const launch = [&](auto kernel) {
    kernel = {piece_offsets_.data(), count,          ghosts_->local().neighbors.data(),
              weights_.data(),       values_.data(), sums_.data()};
    launch_blocks<Unshared>(exec, "quadriga::graph::sum_pieces"_label, shape, kernel);
  };
  if (length(weights_) > 0) {
    launch(SumPieces<true>{});
  } else {
    launch(SumPieces<false>{});
  }
  return {first_piece_.data(), sums_.data()};
}

}  // namespace quadriga::graph::detail
