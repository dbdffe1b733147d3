#include "quadriga/core/graph/algorithms/oriented.hpp"

#include "quadriga/core/comm/exchange.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/scan.hpp"
#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::graph::detail {
namespace {

struct Ascent {
  Adjacency local;
  Vector<std::int32_t> degrees;

  /// Whether `arc` is in the row, and leads to a higher degree, or to a later vertex of the same.
  [[nodiscard]] KOKKOS_FUNCTION bool rises(Index row, Index arc) const {
    if (arc >= local.offsets(row + 1)) return false;
    Index const from = local.first + row, to = local.neighbors(arc);
    return (Index{degrees(to)} << 32 | to) > (Index{degrees(from)} << 32 | from);
  }
};

Vector<Index> count_links(Exec const& exec, Ascent const& ascent) {
  auto offsets = allocate<Index>("quadriga::graph::link_offsets"_label, length(ascent.local.offsets));
  device::for_rows(
      exec, "quadriga::graph::count_links"_label, ascent.local.offsets,
      QUADRIGA_LAMBDA(Index row, device::Warp const& warp) {
        int count = 0;
        for (Index arc = ascent.local.offsets(row); arc < ascent.local.offsets(row + 1); arc += warp.width()) {
          count += ascent.rises(row, arc + warp.lane()) ? 1 : 0;
        }
        count = warp.sum(count);
        if (warp.leads()) offsets(row) = count;
      });
  device::exclusive_scan(exec, offsets);
  return offsets;
}

void write_links(Exec const& exec, Ascent const& ascent, Places const& places, std::uint8_t const* mutual,
                 Vector<Index> const& offsets, Vector<Link> const& links) {
  device::for_rows(
      exec, "quadriga::graph::write_links"_label, ascent.local.offsets,
      QUADRIGA_LAMBDA(Index row, device::Warp const& warp) {
        Index next = offsets(row);
        for (Index first = ascent.local.offsets(row); next < offsets(row + 1); first += warp.width()) {
          Index const arc = first + warp.lane();
          bool const rises = ascent.rises(row, arc);
          device::LaneMask const rising = warp.ballot(rises);
          if (rises) {
            links(next + device::popcount(rising & warp.lanes_before())) =
                static_cast<Link>(places.vertex(ascent.local.neighbors(arc))) << 1 |
                (mutual != nullptr ? mutual[arc] : 0);
          }
          next += device::popcount(rising);
        }
      });
  exec.fence();
}

}  // namespace

Oriented::Oriented(Context const& context, Graph const& graph, bool count_arcs)
    : Oriented(context, undirected(context, graph), count_arcs) {}

Oriented::Oriented(Context const& context, Undirected const& simple, bool count_arcs)
    : context_(&context),
      ghosts_(context, simple.graph.vertices, simple.graph.out),
      vertices_(simple.graph.vertices),
      exchange_(context) {
  Exec const& exec = context.exec();
  Ascent const ascent{ghosts_.local(), ghosts_.degrees(simple.graph.out)};
  offsets_ = count_links(exec, ascent);
  Index const count = read_element(exec, offsets_, ascent.local.rows());
  link_shares_ = context.comm().partition(count);
  Index most_rows = 0, most_links = 0;
  for (int rank = 0; rank < context.ranks(); ++rank) {
    if (rank == context.rank()) continue;
    most_rows = std::max(most_rows, vertices_.count(rank));
    most_links = std::max(most_links, link_shares_.count(rank));
  }
  require_memory(context,
                 {.device = static_cast<double>(4 * (count + most_links) + 8 * most_rows + 16 * ghosts_.size())},
                 "counting triangles");
  links_ = allocate<Link>("quadriga::graph::links"_label, count);
  visiting_links_ = allocate<Link>("quadriga::graph::visiting_links"_label, most_links);
  visiting_offsets_ = allocate<Index>("quadriga::graph::visiting_offsets"_label, most_rows + 1);
  bool const twice = count_arcs && length(simple.mutual) > 0;
  write_links(exec, ascent, ghosts_.places(), twice ? simple.mutual.data() : nullptr, offsets_, links_);
}

LinkRows Oriented::own() const {
  return {vertices_.first(context_->rank()), length(offsets_) - 1, offsets_.data(), links_.data()};
}

void Oriented::for_each_share(std::function<void(LinkRows const&)> const& use) {
  use(own());
  int const ranks = context_->ranks(), rank = context_->rank();
  for (int step = 1; step < ranks; ++step) {
    int const from = (rank + step) % ranks, to = (rank + ranks - step) % ranks;
    exchange_.all_to_all(offsets_, only_for(to, ranks, length(offsets_)), visiting_offsets_,
                         only_for(from, ranks, vertices_.count(from) + 1));
    exchange_.all_to_all(links_, only_for(to, ranks, length(links_)), visiting_links_,
                         only_for(from, ranks, link_shares_.count(from)));
    use({vertices_.first(from), vertices_.count(from), visiting_offsets_.data(), visiting_links_.data()});
  }
}

}  // namespace quadriga::graph::detail
