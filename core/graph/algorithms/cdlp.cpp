// Label propagation (Raghavan, Albert and Kumara, 2007). A thread compares the labels of a short row pair by pair, and
// a block counts those of a longer one in a hash table, which is in shared memory if it fits.
#include "quadriga/core/graph/algorithms/cdlp.hpp"

#include <algorithm>

#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/scan.hpp"
#include "quadriga/core/graph/storage/local_graph.hpp"
#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::graph {
namespace {

constexpr Index longest_short_row = 16;

struct LabelCount {
  Vertex label;
  std::uint32_t count;
};

struct LabelTable {
  static constexpr Index capacity = 4096;

  LabelCount slots[capacity];
  device::Counter best;
};

KOKKOS_INLINE_FUNCTION Index table_size(Index degree) {
  Index size = 32;
  while (size < 2 * degree) size *= 2;
  return size;
}

/// One iteration.
struct Ballots {
  Adjacency local;
  std::uint8_t const* mutual;
  Vertex const* labels;
  Vertex* next;

  [[nodiscard]] KOKKOS_FUNCTION std::uint32_t votes(Index arc) const { return mutual != nullptr ? 1 + mutual[arc] : 1; }

  /// The largest is the commonest label, and the least of those.
  [[nodiscard]] KOKKOS_FUNCTION static device::Counter standing(Vertex label, std::uint32_t count) {
    return device::Counter{count} << 32 | (max_vertices - label);
  }
  KOKKOS_FUNCTION void elect(Index row, device::Counter best) const {
    next[local.first + row] = static_cast<Vertex>(max_vertices - (best & max_vertices));
  }
};

void vote_in_short_rows(Exec const& exec, Ballots const& ballots) {
  device::for_each(
      exec, "quadriga::graph::vote_in_short_rows"_label, ballots.local.rows(), QUADRIGA_LAMBDA(Index row) {
        Index const first = ballots.local.offsets(row), degree = ballots.local.offsets(row + 1) - first;
        if (degree > longest_short_row) return;
        Vertex labels[longest_short_row];
        for (int i = 0; i < degree; ++i) labels[i] = ballots.labels[ballots.local.neighbors(first + i)];
        device::Counter best = Ballots::standing(ballots.labels[ballots.local.first + row], 0);
        for (int i = 0; i < degree; ++i) {
          std::uint32_t count = 0;
          for (int j = i; j < degree; ++j) count += labels[j] == labels[i] ? ballots.votes(first + j) : 0;
          best = greater(best, Ballots::standing(labels[i], count));
        }
        ballots.elect(row, best);
      });
}

/// `spill` has the tables that are too large for shared memory, at `spill_offsets`.
void vote_in_long_rows(Exec const& exec, Ballots const& ballots, Vector<Vertex> const& rows,
                       Vector<Index> const& spill_offsets, LabelCount* spill) {
  device::Shape const shape{
      std::clamp<Index>(length(rows) / (runs_on_host ? 64 : 1), 1, 16 * device::most_blocks(exec))};
  device::launch_blocks<LabelTable>(
      exec, "quadriga::graph::vote_in_long_rows"_label, shape,
      QUADRIGA_LAMBDA(device::Block const& block, LabelTable& table) {
        for (Index which = block.index; which < length(rows); which += block.count) {
          Index const row = rows(which), first = ballots.local.offsets(row), end = ballots.local.offsets(row + 1);
          Index const size = table_size(end - first);
          LabelCount* const slots = size <= LabelTable::capacity ? table.slots : spill + spill_offsets(which);
          for (Index slot = block.thread; slot < size; slot += block.threads) slots[slot] = {-1, 0};
          if (block.thread == 0) table.best = 0;
          block.sync();
          device::Counter best = 0;
          for (Index arc = first + block.thread; arc < end; arc += block.threads) {
            Vertex const label = ballots.labels[ballots.local.neighbors(arc)];
            Index slot = static_cast<Index>(device::Counter{label * 0x9e3779b1U} * size >> 32);
            for (;; slot = (slot + 1) & (size - 1)) {
              Vertex const found = device::block_compare_exchange(&slots[slot].label, -1, label);
              if (found == -1 || found == label) break;
            }
            std::uint32_t const votes = ballots.votes(arc);
            best = greater(best, Ballots::standing(label, device::block_add(&slots[slot].count, votes) + votes));
          }
          device::Warp const warp(block);
          best = warp.max(best);
          if (warp.leads() && best != 0) device::atomic_max(&table.best, best);
          block.sync();
          if (block.thread == 0) ballots.elect(row, table.best);
        }
      });
}

Vector<Vertex> list_long_rows(Exec const& exec, Vector<Index> const& offsets) {
  Index const count = length(offsets) - 1;
  auto const places = device::offsets_of(
      exec, "quadriga::graph::mark_long_rows"_label, count,
      KOKKOS_LAMBDA(Index row) { return offsets(row + 1) - offsets(row) > longest_short_row; });
  auto rows = allocate<Vertex>("quadriga::graph::long_rows"_label, read_element(exec, places, count));
  device::for_each(
      exec, "quadriga::graph::list_long_rows"_label, count, QUADRIGA_LAMBDA(Index row) {
        if (places(row + 1) != places(row)) rows(places(row)) = static_cast<Vertex>(row);
      });
  exec.fence();
  return rows;
}

Vector<Index> place_spills(Exec const& exec, Vector<Index> const& offsets, Vector<Vertex> const& rows) {
  return device::offsets_of(
      exec, "quadriga::graph::spill_offsets"_label, length(rows), KOKKOS_LAMBDA(Index i) {
        Index const size = table_size(offsets(rows(i) + 1) - offsets(rows(i)));
        return size > LabelTable::capacity ? size : 0;
      });
}

void start_labels(Exec const& exec, detail::Places const& places, Vector<Vertex> const& labels) {
  device::for_each(
      exec, "quadriga::graph::start_labels"_label, length(labels),
      QUADRIGA_LAMBDA(Index i) { labels(i) = places.vertex(static_cast<Vertex>(i)); });
}

}  // namespace

class LabelPropagation::State {
 public:
  State(Context const& context, Undirected const& simple)
      : context_(&context),
        ghosts_(context, simple.graph.vertices, simple.graph.out),
        mutual_(simple.mutual),
        long_rows_(list_long_rows(context.exec(), simple.graph.out.offsets)),
        spill_offsets_(place_spills(context.exec(), simple.graph.out.offsets, long_rows_)) {
    Index const spilled = read_element(context.exec(), spill_offsets_, length(long_rows_));
    require_memory(context, {.device = 8 * static_cast<double>(spilled + ghosts_.size())}, "counting the labels");
    spill_ = allocate<LabelCount>("quadriga::graph::label_tables"_label, spilled);
    labels_ = allocate<Vertex>("quadriga::graph::labels"_label, ghosts_.size());
    next_ = allocate<Vertex>("quadriga::graph::labels"_label, ghosts_.size());
  }

  Vector<Vertex> run(Index iterations, Progress const& progress) {
    Exec const& exec = context_->exec();
    start_labels(exec, ghosts_.places(), labels_);
    for (Index done = 0; done < iterations; ++done) {
      if (done > 0) ghosts_.update(labels_);
      Ballots const ballots{ghosts_.local(), length(mutual_) > 0 ? mutual_.data() : nullptr, labels_.data(),
                            next_.data()};
      vote_in_long_rows(exec, ballots, long_rows_, spill_offsets_, spill_.data());
      vote_in_short_rows(exec, ballots);
      std::swap(labels_, next_);
      if (progress) progress(done + 1, iterations);
    }
    return ghosts_.own(labels_);
  }

 private:
  Context const* context_;
  detail::LocalGraph ghosts_;
  Vector<std::uint8_t> mutual_;
  Vector<Vertex> long_rows_, labels_, next_;
  Vector<Index> spill_offsets_;
  Vector<LabelCount> spill_;
};

LabelPropagation::LabelPropagation(Context const& context, Graph const& graph)
    : state_(std::make_unique<State>(context, undirected(context, graph))) {}
LabelPropagation::LabelPropagation(LabelPropagation&&) noexcept = default;
LabelPropagation::~LabelPropagation() = default;

Vector<Vertex> LabelPropagation::run(Index iterations, Progress const& progress) {
  Region const region("quadriga::graph::cdlp"_label);
  return state_->run(iterations, progress);
}

}  // namespace quadriga::graph
