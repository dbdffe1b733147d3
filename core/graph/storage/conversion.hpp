#pragma once

#include "quadriga/core/device/workspace.hpp"
#include "quadriga/core/graph/storage/graph.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/sparse/convert.hpp"

namespace quadriga::graph {

enum class Layout { coo, csr };

/// Turns this rank's arcs from one layout into the other. Both share the graph's neighbours as their columns.
/// Row is std::int32_t or Index. The graph must outlive it.
template <class Row>
class Conversion {
 public:
  /// Puts the arcs in the layout that is not `to`. Collective.
  Conversion(Context const& context, Graph const& graph, Layout to) : context_(&context), out_(&graph.out), to_(to) {
    require_memory(context, {.device = static_cast<double>(out_->arcs() * sizeof(Row) + out_->rows() * sizeof(Index))},
                   "the conversion");
    rows_ = allocate<Row>("quadriga::graph::rows"_label, out_->arcs());
    if (to == Layout::coo) {
      offsets_ = out_->offsets;
    } else {
      offsets_ = allocate<Index>("quadriga::graph::offsets"_label, out_->rows() + 1);
      sparse::csr_to_coo(context.exec(), out_->offsets, rows_, out_->first, workspace_);
    }
  }

  /// Asynchronous.
  void run() {
    if (to_ == Layout::coo) {
      sparse::csr_to_coo(context_->exec(), offsets_, rows_, out_->first, workspace_);
    } else {
      sparse::coo_to_csr(context_->exec(), rows_, offsets_, out_->first, workspace_);
    }
  }

  [[nodiscard]] Layout layout() const { return to_; }

  /// The source of each arc, and the offsets from 0 of this rank's rows.
  [[nodiscard]] Vector<Row> const& rows() const { return rows_; }
  [[nodiscard]] Vector<Index> const& offsets() const { return offsets_; }

  /// Whether a plain loop on the host finds that both layouts hold this rank's arcs.
  [[nodiscard]] bool verify() const {
    auto const offsets = to_host(context_->exec(), offsets_);
    if (offsets != to_host(context_->exec(), out_->offsets)) return false;
    auto const rows = to_host(context_->exec(), rows_);
    for (Index row = 0; row < out_->rows(); ++row) {
      for (Index arc = offsets[row]; arc < offsets[row + 1]; ++arc) {
        if (rows[arc] != out_->first + row) return false;
      }
    }
    return true;
  }

 private:
  Context const* context_;
  Adjacency const* out_;
  Layout to_;
  Vector<Row> rows_;
  Vector<Index> offsets_;
  device::Workspace workspace_;
};

}  // namespace quadriga::graph
