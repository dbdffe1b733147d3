// The kernel of an advance. It has all three ways of balancing, and can run many steps of a traversal in one launch:
// each step reads the tally that the step before it filled, so no step needs the host.
#pragma once

#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/hints.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/graph/traversal/launch.hpp"
#include "quadriga/core/graph/traversal/queue.hpp"

namespace quadriga::graph::detail {

inline constexpr int arcs_per_thread = 4;  ///< In one round. Their loads are in flight together.

template <class V>
concept ClaimsOnce = V::claims_once;

template <class V>
concept ShortMessages = V::short_messages;

template <class V>
concept WeighsMessages = requires(V const visitor, Vertex target, Index message) {
  visitor.wants(target, message);
};

template <class V>
concept CountsSteps = requires(V const visitor) {
  visitor.later(1);
};

/// A claim on the vertex of another rank.
struct Claim {
  Index target, message;
};

/// What the kernel and the host must decide alike.
struct StepRules {
  bool fixed = false;
  Balance balance = Balance::thread;  ///< If fixed.
  Index wide = 0;                     ///< A frontier of this size has a vertex for every thread.
  Index most_work = 0, most_arcs = 0, rows = 0;

  [[nodiscard]] KOKKOS_FUNCTION Balance choose(Counts const& work) const {
    if (fixed) return balance;
    if (work.longest <= 8 && work.size >= wide) return Balance::thread;
    return work.longest <= 64 ? Balance::block : Balance::merge_path;
  }

  /// Whether a frontier is small enough for the next step to follow unasked.
  [[nodiscard]] KOKKOS_FUNCTION bool goes_on(Counts const& work) const {
    return work.size > 0 && work.size <= rows && work.size + work.arcs <= most_work && work.arcs <= most_arcs;
  }
};

/// One launch on one rank.
struct PushJob {
  Queue to;  ///< Of step 0. Step s fills the tally s places further on, and the two sets of slots take turns.
  Slots from;
  Counts counts;  ///< Of `from`.
  Vertex const* neighbors;
  Claim* outbox;
  std::uint32_t* stamps;  ///< The last step at which each own vertex was claimed.
  std::uint32_t first_stamp;
  int first_step, end_step;
  Index tile_limit;
  StepRules rules;
};

/// The frontier's arc a, from starts[i] on, is arc bases[i] + a of the rank, and leaves sources[i].
struct Tile {
  static constexpr int capacity = 256;

  Index starts[capacity], bases[capacity];
  Vertex sources[capacity];
};

/// One thread's part in one step.
template <class V>
class PushStep {
 public:
  KOKKOS_FUNCTION PushStep(device::Block const& block, PushJob const& job, V const& visitor, int step,
                           Counts const& work, Finds<Vertex>& found, Finds<Claim>& claims)
      : block_(block),
        warp_(block),
        job_(job),
        visitor_(at_step(visitor, step)),
        from_(step % 2 == 0 ? job.from : job.to.slots),
        to_(job.to),
        work_(work),
        stamp_(job.first_stamp + step),
        found_(found),
        claims_(claims) {
    if (step % 2 == 1) to_.slots = job.from;
    to_.tally += step;
  }

  KOKKOS_FUNCTION void run(Tile& tile) {
    Balance const balance = job_.rules.choose(work_);
    bool const merging = balance == Balance::merge_path;
    Index const total = merging ? work_.size + work_.arcs : work_.size, even = ceil_div(total, block_.count);
    Index const each = merging ? even : lesser(even, job_.tile_limit);
    for (Index first = block_.index * each; first < total; first += block_.count * each) {
      IndexRange vertices{first, lesser(first + each, total)}, arcs{0, work_.arcs};
      if (merging) {
        Place const start = find(vertices.first), stop = find(vertices.end);
        vertices = {start.slot, stop.slot + 1};
        arcs = {start.arc, stop.arc};
      }
      if constexpr (device::serial_blocks) {
        visit_in_turn(vertices, arcs);
      } else if (balance == Balance::thread) {
        visit_by_thread(vertices);
      } else {
        visit_by_block(vertices, arcs, tile);
      }
    }
    flush();
  }

  /// Makes again the claims that other ranks made on this rank's vertices.
  KOKKOS_FUNCTION void receive(Claim const* received, Index count) {
    IndexRange const own = device::block_range(block_, count);
    for (Index first = own.first; first < own.end; first += block_.threads) {
      if (first + block_.thread < own.end) {
        Claim const claim = received[first + block_.thread];
        auto const target = static_cast<Vertex>(claim.target);
        if (wants(target, claim.message)) make(target, claim.message);
      }
      flush_if_full();
    }
    flush();
  }

 private:
  struct Place {
    Index slot, arc;
  };

  KOKKOS_FUNCTION static V at_step(V const& visitor, [[maybe_unused]] int step) {
    if constexpr (CountsSteps<V>) {
      return visitor.later(step);
    } else {
      return visitor;
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION Index first_arc(Vertex vertex) const { return to_.offsets[vertex - to_.first]; }
  [[nodiscard]] KOKKOS_FUNCTION Index start(Index slot) const {
    return slot < work_.size ? from_.starts[slot] : work_.arcs;
  }

  /// Where the merge path is after `steps` steps. It takes one for a vertex and then one for each of its arcs.
  /// Each lane probes one place, so a warp of 32 cuts the range into 33 at a time.
  [[nodiscard]] KOKKOS_FUNCTION Place find(Index steps) const {
    Index low = 0, high = lesser(work_.size, steps + 1);
    while (high - low > 1) {
      Index const stride = ceil_div(high - low, warp_.width() + 1);
      Index const probe = low + (warp_.lane() + 1) * stride;
      low += stride * device::popcount(warp_.ballot(probe < high && from_.starts[probe] + probe <= steps));
      high = lesser(high, low + stride);
    }
    return {low, greater(from_.starts[low], steps - low - 1)};
  }

  KOKKOS_FUNCTION void visit_in_turn(IndexRange const& vertices, IndexRange const& arcs) {
    Vertex const* const neighbors = job_.neighbors;
    for (Index slot = vertices.first; slot < vertices.end; ++slot) {
      Vertex const source = from_.vertices[slot];
      Index const base = first_arc(source) - start(slot), end = base + lesser(start(slot + 1), arcs.end);
      for (Index arc = base + greater(start(slot), arcs.first); arc < end; ++arc) {
        Vertex const target = neighbors[arc];
        if (!wants(target, WeighsMessages<V> ? visitor_.message(source, arc) : 0)) continue;
        make(target, visitor_.message(source, arc));
        flush_if_full();
      }
    }
  }

  /// There are no more vertices than threads.
  KOKKOS_FUNCTION void visit_by_thread(IndexRange const& vertices) {
    Index const slot = vertices.first + block_.thread;
    bool const present = slot < vertices.end;
    Vertex const source = present ? from_.vertices[slot] : 0;
    Index const end = present ? first_arc(source + 1) : 0;
    for (Index arc = present ? first_arc(source) : 0; warp_.any(arc < end); arc += arcs_per_thread) {
      Vertex sources[arcs_per_thread];
      Index arcs[arcs_per_thread];
      for (int i = 0; i < arcs_per_thread; ++i) {
        sources[i] = source;
        arcs[i] = lesser(arc + i, end - 1);
      }
      if (arc < end) visit(sources, arcs, 1, end - arc);
      flush_if_full();
    }
  }

  KOKKOS_FUNCTION void visit_by_block(IndexRange const& vertices, IndexRange const& arcs, Tile& tile) {
    for (Index first = vertices.first; first < vertices.end; first += Tile::capacity) {
      auto const count = static_cast<int>(lesser<Index>(Tile::capacity, vertices.end - first));
      Index const stop = lesser(arcs.end, start(first + count));
      block_.sync();
      for (int i = block_.thread; i < count; i += block_.threads) {
        Vertex const source = from_.vertices[first + i];
        Index const before = from_.starts[first + i];
        tile.starts[i] = before;
        tile.sources[i] = source;
        tile.bases[i] = first_arc(source) - before;
      }
      block_.sync();
      for (Index done = greater(arcs.first, tile.starts[0]); done < stop; done += block_.threads * arcs_per_thread) {
        if (done + block_.thread < stop) visit_tile(tile, count, done + block_.thread, stop);
        flush_if_full();
      }
    }
  }

  KOKKOS_FUNCTION void visit_tile(Tile const& tile, int count, Index first, Index stop) {
    int places[arcs_per_thread] = {};
    Vertex sources[arcs_per_thread];
    Index arcs[arcs_per_thread];
    for (int i = 0; i < arcs_per_thread; ++i) arcs[i] = lesser(first + i * block_.threads, stop - 1);
    for (int left = count; left > 1; left -= left / 2) {
      for (int i = 0; i < arcs_per_thread; ++i) {
        if (tile.starts[places[i] + left / 2] <= arcs[i]) places[i] += left / 2;
      }
    }
    for (int i = 0; i < arcs_per_thread; ++i) {
      sources[i] = tile.sources[places[i]];
      arcs[i] += tile.bases[places[i]];
    }
    visit(sources, arcs, block_.threads, stop - first);
  }

  /// Visits arc i if i * stride < left. The others repeat a real arc, which keeps branches out from between the loads.
  KOKKOS_FUNCTION void visit(Vertex const* sources, Index const* arcs, int stride, Index left) {
    Vertex targets[arcs_per_thread];
    Index messages[arcs_per_thread];
    bool wanted[arcs_per_thread];
    for (int i = 0; i < arcs_per_thread; ++i) targets[i] = device::read_once(job_.neighbors[arcs[i]]);
    for (int i = 0; i < arcs_per_thread; ++i)
      messages[i] = WeighsMessages<V> ? visitor_.message(sources[i], arcs[i]) : 0;
    for (int i = 0; i < arcs_per_thread; ++i) wanted[i] = wants(targets[i], messages[i]);
    for (int i = 0; i < arcs_per_thread; ++i) {
      if (!wanted[i] || i * stride >= left) continue;
      make(targets[i], WeighsMessages<V> ? messages[i] : visitor_.message(sources[i], arcs[i]));
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION bool wants(Vertex target, [[maybe_unused]] Index message) const {
    if constexpr (WeighsMessages<V>) {
      return visitor_.wants(target, message);
    } else {
      return visitor_.wants(target);
    }
  }

  KOKKOS_FUNCTION void make(Vertex target, Index message) {
    if (!visitor_.claim(target, message)) return;
    if (target < to_.first || target - to_.first >= to_.rows) {
      claims_.add({target, message});
    } else if (ClaimsOnce<V> || device::atomic_exchange(&job_.stamps[target - to_.first], stamp_) != stamp_) {
      found_.add(target);
    }
  }

  KOKKOS_FUNCTION void flush_if_full() {
    if (warp_.any(found_.lacks_room(arcs_per_thread) || claims_.lacks_room(arcs_per_thread))) flush();
  }

  KOKKOS_FUNCTION void flush() {
    to_.add(warp_, found_);
    append(warp_, claims_, job_.outbox, &to_.tally->messages);
  }

  device::Block const& block_;
  device::Warp warp_;
  PushJob const& job_;
  V visitor_;
  Slots from_;
  Queue to_;
  Counts work_;
  std::uint32_t stamp_;
  Finds<Vertex>& found_;
  Finds<Claim>& claims_;
};

template <class V>
struct Push {
  PushJob job;
  V visitor;

  KOKKOS_FUNCTION void operator()(device::Block const& block, Tile& tile) const {
    Finds<Vertex> found;
    Finds<Claim> claims;
    for (int step = job.first_step; step < job.end_step; ++step) {
      if (step > job.first_step) block.sync_grid();
      Counts const work = step == 0 ? job.counts : job.to.tally[step - 1].counts(job.to.arc_bits);
      if (step > 0 && !job.rules.goes_on(work)) return;
      PushStep<V>(block, job, visitor, step, work, found, claims).run(tile);
    }
  }
};

template <class V>
struct Receive {
  PushJob job;
  V visitor;
  Claim const* received;
  Index count;

  KOKKOS_FUNCTION void operator()(device::Block const& block, device::Unshared& /*shared*/) const {
    Finds<Vertex> found;
    Finds<Claim> claims;
    PushStep<V>(block, job, visitor, 0, job.counts, found, claims).receive(received, count);
  }
};

}  // namespace quadriga::graph::detail
