// Edges point from lower degree to higher, so a triangle is found once, from its lowest corner u (Schank and Wagner,
// 2005). A block puts the row of u in a hash table in shared memory, and its warps look up the rows of u's neighbours
// (Pandey and others, TRUST, TPDS 2021). The third corner's count is kept in the table, and written once for each row.
#include "quadriga/core/graph/algorithms/triangles.hpp"

#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/graph/algorithms/oriented.hpp"

namespace quadriga::graph {
namespace detail {
namespace {

struct LinkTable {
  static constexpr int most_bits = 12, most_links = 1 << (most_bits - 2);
  static constexpr Link empty = ~0U;

  Link links[1 << most_bits];
  std::uint32_t counts[1 << most_bits];
};

/// Finds the triangles whose lowest corner is in `own` and whose middle corner is in `visiting`.
struct CountCorners {
  static constexpr int batch = runs_on_host ? 1 : 4;

  LinkRows own, visiting;
  Places places;
  device::Counter* counts;

  KOKKOS_FUNCTION void operator()(device::Block const& block, LinkTable& table) const {
    for (Index row = block.index; row < own.rows; row += block.count) {
      Index const first = own.offsets[row], end = own.offsets[row + 1];
      if (end - first < 2) continue;
      IndexRange const middles = visiting.reached_from(own, row);
      for (Index part = first; part < end && middles.first < middles.end; part += LinkTable::most_links) {
        count_part(block, table, row, {part, lesser(part + LinkTable::most_links, end)}, middles);
      }
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION static std::uint32_t home(Link link, int bits) {
    return (link | 1) * 0x9e3779b1U >> (32 - bits);
  }

  KOKKOS_FUNCTION void credit(Vertex vertex, device::Counter count) const {
    if (count != 0) device::atomic_add(&counts[places.place(vertex)], count);
  }

  KOKKOS_FUNCTION void count_part(device::Block const& block, LinkTable& table, Index row, IndexRange const& thirds,
                                  IndexRange const& middles) const {
    int bits = 4;
    while (bits < LinkTable::most_bits && 1 << bits < (runs_on_host ? 8 : 16) * (thirds.end - thirds.first)) ++bits;
    std::uint32_t const size = 1U << bits;
    for (std::uint32_t slot = block.thread; slot < size; slot += block.threads) {
      table.links[slot] = LinkTable::empty;
      table.counts[slot] = 0;
    }
    block.sync();
    for (Index i = thirds.first + block.thread; i < thirds.end; i += block.threads) {
      std::uint32_t slot = home(own.links[i], bits);
      while (device::block_compare_exchange(&table.links[slot], Link{LinkTable::empty}, own.links[i]) !=
             LinkTable::empty) {
        slot = (slot + 1) & (size - 1);
      }
    }
    block.sync();

    device::Warp const warp(block);
    device::Counter at_lowest = 0;
    for (Index i = middles.first + block.thread / device::warp_size; i < middles.end;
         i += block.threads / device::warp_size) {
      std::uint32_t const at_middle = warp.sum(look_up(warp, table, bits, own.links[i], at_lowest));
      if (warp.leads()) credit(end_of(own.links[i]), at_middle);
    }
    at_lowest = warp.sum(at_lowest);
    if (warp.leads()) credit(static_cast<Vertex>(own.first + row), at_lowest);
    block.sync();
    // Each thread reads the slots that it will clear, so no barrier follows.
    for (std::uint32_t slot = block.thread; slot < size; slot += block.threads) {
      credit(end_of(table.links[slot]), table.counts[slot]);
    }
  }

  /// A corner counts the arcs of the side opposite it. Returns this lane's count for the middle corner.
  KOKKOS_FUNCTION std::uint32_t look_up(device::Warp const& warp, LinkTable& table, int bits, Link middle,
                                        device::Counter& at_lowest) const {
    Index const first = visiting.offsets[end_of(middle) - visiting.first];
    auto const size = static_cast<int>(visiting.offsets[end_of(middle) - visiting.first + 1] - first);
    Link const* const links = visiting.links + first;
    std::uint32_t at_middle = 0, at_first = 0;
    for (int done = warp.lane(); done < size; done += batch * device::warp_size) {
      Link thirds[batch];
      for (int i = 0; i < batch; ++i)
        thirds[i] = done + i * device::warp_size < size ? links[done + i * device::warp_size] : LinkTable::empty;
      for (Link const third : thirds) {
        if (batch > 1 && third == LinkTable::empty) break;
        std::uint32_t slot = home(third, bits);
        Link found = table.links[slot];
        while (found != LinkTable::empty && (found ^ third) > 1)
          found = table.links[slot = (slot + 1) & ((1U << bits) - 1)];
        if (found == LinkTable::empty) continue;
        at_first += times_of(third);
        at_middle += times_of(found);
        device::block_add(&table.counts[slot], times_of(middle));
      }
    }
    at_lowest += at_first;
    return at_middle;
  }
};

}  // namespace

/// Counts, at each vertex, the edges or arcs among its neighbours.
class Corners {
 public:
  Corners(Context const& context, Graph const& graph, bool count_arcs)
      : context_(&context),
        oriented_(context, graph, count_arcs),
        counts_(allocate<Index>("quadriga::graph::corner_counts"_label, oriented_.ghosts().size())) {}

  Vector<Index> run() {
    Region const region("quadriga::graph::triangles"_label);
    Exec const& exec = context_->exec();
    LinkRows const own = oriented_.own();
    device::Shape const shape{std::clamp<Index>(own.rows / (runs_on_host ? 64 : 1), 1, 16 * device::most_blocks(exec))};
    zero(exec, counts_);
    oriented_.for_each_share([&](LinkRows const& visiting) {
      device::launch_blocks<LinkTable>(
          exec, "quadriga::graph::count_corners"_label, shape,
          CountCorners{own, visiting, oriented_.ghosts().places(), reinterpret_cast<device::Counter*>(counts_.data())});
    });
    oriented_.ghosts().collect<Reduce::sum>(counts_);
    return oriented_.ghosts().own(counts_);
  }

  /// With directions ignored.
  [[nodiscard]] Vector<Index> const& offsets() { return oriented_.ghosts().local().offsets; }

 private:
  Context const* context_;
  Oriented oriented_;
  Vector<Index> counts_;
};

}  // namespace detail

Triangles::Triangles(Context const& context, Graph const& graph)
    : context_(&context), corners_(std::make_unique<detail::Corners>(context, graph, false)) {}
Triangles::Triangles(Triangles&&) noexcept = default;
Triangles::~Triangles() = default;

TrianglesResult const& Triangles::run() {
  auto const counts = corners_->run();
  Index const corners = device::sum_over(
      context_->exec(), "quadriga::graph::sum_corners"_label, length(counts),
      KOKKOS_LAMBDA(Index i) { return counts(i); });
  return result_ = {counts, context_->comm().all_reduce(corners, Reduce::sum) / 3};
}

Clustering::Clustering(Context const& context, Graph const& graph)
    : context_(&context),
      directed_(graph.directed),
      corners_(std::make_unique<detail::Corners>(context, graph, true)),
      result_(allocate<double>("quadriga::graph::lcc"_label, graph.out.rows())) {}
Clustering::Clustering(Clustering&&) noexcept = default;
Clustering::~Clustering() = default;

Vector<double> const& Clustering::run() {
  auto const counts = corners_->run(), offsets = corners_->offsets();
  auto const result = result_;
  Index const arcs_in_each = directed_ ? 1 : 2;
  device::for_each(
      context_->exec(), "quadriga::graph::divide_corners"_label, length(result), QUADRIGA_LAMBDA(Index row) {
        Index const degree = offsets(row + 1) - offsets(row);
        result(row) =
            degree < 2 ? 0
                       : static_cast<double>(arcs_in_each * counts(row)) / static_cast<double>(degree * (degree - 1));
      });
  return result_;
}

}  // namespace quadriga::graph
