// SpMV in CSR form. Where the rows are uneven they are grouped by length, and the longest are cut up, so that no
// thread has much to do.
#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/device/scan.hpp"
#include "quadriga/core/device/sort.hpp"
#include "quadriga/core/sparse/detail/block.hpp"

namespace quadriga::sparse::detail {
namespace {

constexpr Index longest_whole_row = 1024;

/// One lane for a row of up to 8 entries, and otherwise enough that each has up to 4.
int lanes_for(Index entries) {
  int lanes = 1;
  while (entries > 8 && lanes < device::warp_size && entries > 4 * Index{lanes}) lanes *= 2;
  return lanes;
}

/// The segments of `offsets` that have from `least` to `most` elements.
Vector<Segment> select_segments(Exec const& exec, Vector<Index> const& offsets, Index least, Index most) {
  Index const rows = length(offsets) - 1;
  Vector<Index> const before = device::offsets_of(
      exec, "quadriga::sparse::segments_before"_label, rows, KOKKOS_LAMBDA(Index row) {
        Index const count = offsets(row + 1) - offsets(row);
        return count >= least && count <= most ? 1 : 0;
      });
  auto segments = allocate<Segment>("quadriga::sparse::segments"_label, read_element(exec, before, rows));
  Kokkos::parallel_for(
      "quadriga::sparse::select_segments"_label, range(exec, rows), QUADRIGA_LAMBDA(Index row) {
        if (before(row + 1) == before(row)) return;
        segments(before(row)) = {offsets(row), std::int32_t(offsets(row + 1) - offsets(row)), std::int32_t(row)};
      });
  exec.fence();
  return segments;
}

void cut_long_rows(Exec const& exec, Index longest, ByRows& layout) {
  Vector<Index> const offsets = layout.offsets;
  Index const rows = length(offsets) - 1, piece = std::max(longest_whole_row, ceil_div(longest, longest_whole_row));
  Vector<Index> const before = device::offsets_of(
      exec, "quadriga::sparse::pieces_before"_label, rows, KOKKOS_LAMBDA(Index row) {
        Index const count = offsets(row + 1) - offsets(row);
        return count > longest_whole_row ? ceil_div(count, piece) : 0;
      });
  auto const pieces = allocate<Segment>("quadriga::sparse::row_pieces"_label, read_element(exec, before, rows));
  Kokkos::parallel_for(
      "quadriga::sparse::cut_rows"_label, range(exec, rows), QUADRIGA_LAMBDA(Index row) {
        for (Index k = before(row), first = offsets(row); k < before(row + 1); ++k, first += piece) {
          pieces(k) = {first, std::int32_t(lesser(piece, offsets(row + 1) - first)), std::int32_t(k)};
        }
      });
  layout.pieces = {lanes_for(piece), pieces};
  layout.joins = select_segments(exec, before, 1, longest);
}

/// If columns with 8 times the mean number of entries have half of all, renumbers `columns` and returns the old
/// numbers.
Vector<std::int32_t> put_busy_columns_first(Exec const& exec, Vector<std::int32_t> const& columns, Index width) {
  Index const entries = length(columns), busy = 8 * ceil_div(entries, width);
  auto const uses = zeros<std::int32_t>(exec, "quadriga::sparse::column_uses"_label, width);
  Kokkos::parallel_for(
      "quadriga::sparse::count_uses"_label, range(exec, entries),
      QUADRIGA_LAMBDA(Index k) { device::atomic_add(&uses(columns(k)), 1); });
  Index const in_busy = device::sum_over(
      exec, "quadriga::sparse::count_busy"_label, width,
      KOKKOS_LAMBDA(Index j) { return uses(j) >= busy ? uses(j) : 0; });
  if (2 * in_busy <= entries) return {};

  auto keys = device::tabulate<Index>(
      exec, "quadriga::sparse::column_keys"_label, width,
      KOKKOS_LAMBDA(Index j) { return j << 5 | (31 - device::bits_for(uses(j))); });
  device::sort_keys(exec, keys, 5);
  Index const used = device::sum_over(
      exec, "quadriga::sparse::count_used"_label, width, KOKKOS_LAMBDA(Index j) { return uses(j) > 0 ? 1 : 0; });
  auto gathered = allocate<std::int32_t>("quadriga::sparse::gathered_columns"_label, used);
  Vector<std::int32_t> const& numbers = uses;
  Kokkos::parallel_for(
      "quadriga::sparse::order_columns"_label, range(exec, used), QUADRIGA_LAMBDA(Index i) {
        gathered(i) = std::int32_t(keys(i) >> 5);
        numbers(gathered(i)) = std::int32_t(i);
      });
  Kokkos::parallel_for(
      "quadriga::sparse::renumber_columns"_label, range(exec, entries),
      QUADRIGA_LAMBDA(Index k) { columns(k) = numbers(columns(k)); });
  exec.fence();
  return gathered;
}

}  // namespace

ByRows deal_rows(Exec const& exec, Vector<Index> const& offsets, Vector<std::int32_t> const& columns, Index width,
                 bool skip_empty) {
  ByRows layout{.offsets = offsets, .columns = columns, .groups = {}, .pieces = {}, .joins = {}, .gathered = {}};
  Index const rows = length(offsets) - 1;
  if (rows == 0) return layout;
  Index const mean = ceil_div(length(columns), rows);
  Index const longest = device::max_over(
      exec, "quadriga::sparse::longest_row"_label, rows,
      KOKKOS_LAMBDA(Index row) { return offsets(row + 1) - offsets(row); });
  if (!skip_empty && longest <= std::clamp<Index>(4 * mean, 32, longest_whole_row)) {
    layout.lanes = lanes_for(mean);
    return layout;
  }
  Index least = skip_empty ? 1 : 0;
  for (Index const most : {Index{8}, Index{64}, longest_whole_row}) {
    if (least <= longest) layout.groups.push_back({lanes_for(most), select_segments(exec, offsets, least, most)});
    least = most + 1;
  }
  if (longest <= longest_whole_row) return layout;
  cut_long_rows(exec, longest, layout);
  layout.gathered = put_busy_columns_first(exec, columns, width);
  return layout;
}

template <Scalar T>
void spmv_by_rows(Exec const& exec, Block<T> const& block, ConstVector<T> const& x, Vector<T> const& y) {
  ByRows const& layout = block.by_rows;
  Vector<std::int32_t> const gathered = layout.gathered;
  T* const partial_sums = block.workspace.data();
  T* const gathered_x = partial_sums + length(layout.pieces.segments);
  if (length(gathered) > 0) {
    Kokkos::parallel_for(
        "quadriga::sparse::gather_x"_label, range(exec, length(gathered)),
        QUADRIGA_LAMBDA(Index i) { gathered_x[i] = x(gathered(i)); });
  }
  auto const multiply = [&](Segment const* segments, Index count, int lanes, T* to, bool adds) {
    spmv<T>(exec, {layout.columns.data(), count, layout.offsets.data(), segments, lanes}, block.values.data(),
            length(gathered) > 0 ? gathered_x : x.data(), to, adds);
  };
  if (layout.lanes > 0) return multiply(nullptr, block.height, layout.lanes, y.data(), block.adds);
  for (SegmentGroup const& group : layout.groups)
    multiply(group.segments.data(), length(group.segments), group.lanes, y.data(), block.adds);
  if (length(layout.joins) == 0) return;

  Vector<Segment> const joins = layout.joins;
  bool const adds = block.adds;
  multiply(layout.pieces.segments.data(), length(layout.pieces.segments), layout.pieces.lanes, partial_sums, false);
  Kokkos::parallel_for(
      "quadriga::sparse::join_pieces"_label, range(exec, length(joins)), QUADRIGA_LAMBDA(Index i) {
        Segment const segment = joins(i);
        Wide<T> sum = adds ? y(segment.target) : T(0);
        for (Index k = segment.first; k < segment.first + segment.count; ++k) sum += Wide<T>(partial_sums[k]);
        y(segment.target) = T(sum);
      });
}

#define QUADRIGA_INSTANTIATE(T) \
  template void spmv_by_rows(Exec const&, Block<T> const&, ConstVector<T> const&, Vector<T> const&);
QUADRIGA_EACH_SCALAR(QUADRIGA_INSTANTIATE)
#undef QUADRIGA_INSTANTIATE

}  // namespace quadriga::sparse::detail
