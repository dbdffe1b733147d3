// The distances of one interior row's entries from the diagonal show a grid's strides. A wrong guess does no harm,
// since the caller measures what the boxes would save.
#include <algorithm>
#include <array>
#include <cstdlib>

#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/sparse/detail/row_graph.hpp"

namespace quadriga::sparse::detail {
namespace {

/// From the slowest axis to the fastest, which has all unknowns of a point too.
using Extents = std::array<Index, 3>;

/// The distances in this rank's longest row, unless that is too long for a stencil.
std::vector<Index> stencil_of(RowGraph const& graph, Vector<Index> const& columns) {
  constexpr Index longest_stencil = 1024;
  Exec const& exec = graph.context().exec();
  Links const links = graph.links();
  Index const best = device::max_over(
      exec, "quadriga::sparse::find_stencil"_label, links.rows, KOKKOS_LAMBDA(Index row) {
        Index const entries = links.offsets[row + 1] - links.offsets[row];
        return entries > longest_stencil ? 0 : entries << 32 | row;
      });
  if (best < Index{1} << 32) return {};
  Index const row = best & 0xffffffff;
  std::vector<Index> distances = to_host(exec, slice(columns, read_element(exec, graph.offsets(), row), best >> 32));
  for (Index& distance : distances) distance -= links.first + row;
  return distances;
}

/// The outermost entries on each side form a cluster about one stride away. Removes those, and returns that or 0.
Index take_stride(std::vector<Index>& distances) {
  if (distances.empty() || distances.front() >= 0 || distances.back() <= 0) return 0;
  auto const inner_first = std::ranges::lower_bound(distances, distances.front() / 2);
  auto const inner_end = std::ranges::upper_bound(distances, distances.back() / 2);
  Index const stride = (*inner_end + distances.back() - distances.front() - *(inner_first - 1)) / 4;
  distances = {inner_first, inner_end};
  return stride;
}

/// Zeros where the distances show no grid of `size` unknowns.
Extents extents_of(std::vector<Index> distances, Index size) {
  constexpr Index shortest_line = 8;  // Less is taken for the unknowns of one point.
  Index const slow = take_stride(distances), fast = take_stride(distances);
  if (slow < shortest_line || size % slow != 0) return {};
  if (fast < shortest_line || slow % fast != 0) return {1, size / slow, slow};
  return {size / slow, slow / fast, fast};
}

/// The boxes along each axis for which an inner box has the least surface.
Extents boxes_for(Extents const& extents, Index ranks) {
  Extents best{};
  double least = HUGE_VAL;
  for (Index slow = ranks; slow > 0; --slow) {
    for (Index middle = ranks / slow; middle > 0 && ranks % slow == 0; --middle) {
      if (ranks / slow % middle != 0) continue;
      Extents const boxes{slow, middle, ranks / slow / middle};
      double surface = 0;
      for (int axis = 0; axis < 3; ++axis) {
        surface += double(std::min<Index>(boxes[axis] - 1, 2) * boxes[axis]) / double(extents[axis]);
      }
      if (surface >= least) continue;
      least = surface;
      best = boxes;
    }
  }
  return best;
}

}  // namespace

std::optional<Parts> split_into_boxes(RowGraph const& graph, Vector<Index> const& columns) {
  Context const& context = graph.context();
  std::vector<Extents> seen = context.comm().all_gather(extents_of(stencil_of(graph, columns), graph.shares().total()));
  std::ranges::sort(seen);
  Extents const extents = seen[seen.size() / 2];  // A rank at the grid's edge may have seen less than the stencil.
  if (extents[0] == 0) return std::nullopt;
  Extents const boxes = boxes_for(extents, context.ranks());
  Index const first = graph.links().first, planes = extents[0], lines = extents[1], points = extents[2];
  Index const slabs = boxes[0], beams = boxes[1], blocks = boxes[2];
  Parts const parts = graph.at_places<std::int32_t>();
  device::for_each(
      context.exec(), "quadriga::sparse::find_boxes"_label, graph.rows(), QUADRIGA_LAMBDA(Index row) {
        Index const point = (first + row) % points, line = (first + row) / points % lines;
        Index const plane = (first + row) / points / lines;
        parts(row) =
            std::int32_t((plane * slabs / planes * beams + line * beams / lines) * blocks + point * blocks / points);
      });
  return parts;
}

}  // namespace quadriga::sparse::detail
