#include "quadriga/core/sparse/detail/row_graph.hpp"

#include "quadriga/core/sparse/detail/numbering.hpp"

namespace quadriga::sparse::detail {
namespace {

Vector<std::int32_t> places_of_columns(Exec const& exec, Vector<Index> const& columns, Numbering const& numbering) {
  return device::tabulate<std::int32_t>(
      exec, "quadriga::sparse::link_places"_label, length(columns), KOKKOS_LAMBDA(Index k) {
        if (numbering.owns(columns(k))) return columns(k) - numbering.first;
        return numbering.end - numbering.first + device::lower_bound(numbering.foreign, columns(k));
      });
}

Vector<Index> vertex_sizes(Exec const& exec, Rows<double> const& matrix, Index first) {
  Vector<Index> const offsets = matrix.offsets, columns = matrix.indices;
  Vector<double> const values = matrix.values;
  return device::tabulate<Index>(
      exec, "quadriga::sparse::vertex_sizes"_label, length(offsets) - 1, KOKKOS_LAMBDA(Index row) {
        if (length(values) == 0) return offsets(row + 1) - offsets(row) + 1;
        return static_cast<Index>(values(device::binary_search(columns, offsets(row), offsets(row + 1), first + row)));
      });
}

}  // namespace

RowGraph::RowGraph(Context const& context, Rows<double> const& matrix)
    : context_(&context),
      shares_(matrix.shares),
      offsets_(matrix.offsets),
      sizes_(vertex_sizes(context.exec(), matrix, shares_.first(context.rank()))),
      weights_(matrix.values) {
  Numbering const numbering = number_columns(context, matrix.indices, shares_);
  places_ = places_of_columns(context.exec(), matrix.indices, numbering);
  halo_.emplace(context, shares_, numbering.foreign);
}

}  // namespace quadriga::sparse::detail
