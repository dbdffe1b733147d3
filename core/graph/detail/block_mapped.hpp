// Block-mapped load balancing (Osama, Porumbescu and Owens, PPoPP 2023): a block takes a tile of the frontier, and its
// threads share the tile's arcs evenly. Blocks stride over the tiles, so a grid of any size covers the frontier.
#pragma once

#include "quadriga/core/graph/detail/queue.hpp"

namespace quadriga::graph::detail {

inline constexpr int max_team_size = 1024;
inline constexpr int arcs_per_thread = 4;  ///< In one round of a team. Their loads are in flight together.

/// Claims on the vertices of other ranks.
struct Outbox {
  Vector<Index> targets, messages;

  KOKKOS_FUNCTION void put(Index slot, Vertex target, Index message) const {
    if (slot >= length(targets)) return;
    targets(slot) = target;
    messages(slot) = message;
  }
};

/// One advance on one rank.
struct Step {
  Queue from, to;
  Outbox outbox;
  Index vertices = 0, pieces = 0;  ///< In `from`.
};

/// The form for a GPU: a block is a team of any size up to max_team_size.
template <class Visitor>
struct TeamBlocks {
  /// A tile's count of pieces sits above its count of arcs in one word, so that one atomic addition gives a piece its
  /// slot and its place among the arcs.
  static constexpr int arc_bits = 21;
  static constexpr unsigned arc_mask = (1U << arc_bits) - 1;
  static_assert(max_team_size * piece_length <= arc_mask && max_team_size < 1 << (32 - arc_bits));
  using Policy = Teams<Kokkos::LaunchBounds<max_team_size, 1>>;

  struct Tally {
    Index slot;  ///< In the next frontier, of the round's first find.
    unsigned tile;
    int found, found_arcs;
  };

  /// Arc k of the tile, from starts[p] on, is arc bases[p] + k of the rank and leaves sources[p].
  struct Shared {
    Tally* tally;
    Index* bases;
    int* starts;
    Vertex* sources;
    Vertex* found;
  };

  Step step;
  Visitor visitor;

  static constexpr int scratch_bytes(int threads) {
    return static_cast<int>(sizeof(Tally) + threads * (sizeof(Index) + (2 + arcs_per_thread) * sizeof(int)));
  }

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    if (team.league_rank() >= step.pieces) return;
    int const threads = team.team_size();
    Shared shared{};
    shared.tally = static_cast<Tally*>(team.team_shmem().get_shmem(scratch_bytes(threads)));
    shared.bases = reinterpret_cast<Index*>(shared.tally + 1);
    shared.starts = reinterpret_cast<int*>(shared.bases + threads);
    shared.sources = shared.starts + threads;
    shared.found = shared.sources + threads;

    // Neighbours in the queue have like degrees, so a tile takes pieces that are far apart.
    Index const tiles = round_up(ceil_div(step.pieces, threads), team.league_size());
    for (Index tile = team.league_rank(); tile < tiles; tile += team.league_size()) {
      team.team_barrier();
      if (team.team_rank() == 0) *shared.tally = {};
      team.team_barrier();
      if (Index const piece = tile + team.team_rank() * tiles; piece < step.pieces) load(shared, piece);
      team.team_barrier();
      auto const pieces = static_cast<int>(shared.tally->tile >> arc_bits);
      auto const arcs = static_cast<int>(shared.tally->tile & arc_mask);
      for (int first = 0; first < arcs; first += threads * arcs_per_thread) {
        visit(shared, first + team.team_rank(), threads, pieces, arcs);
        flush(shared, team);
      }
    }
  }

  KOKKOS_FUNCTION void load(Shared const& shared, Index piece) const {
    ArcRun const run = step.from.piece(piece, step.vertices);
    if (run.count == 0) return;
    unsigned const before = Kokkos::atomic_fetch_add(&shared.tally->tile, (1U << arc_bits) + run.count);
    unsigned const slot = before >> arc_bits;
    auto const start = static_cast<int>(before & arc_mask);
    shared.bases[slot] = run.first - start;
    shared.starts[slot] = start;
    shared.sources[slot] = run.source;
  }

  KOKKOS_FUNCTION void visit(Shared const& shared, int first, int stride, int pieces, int arcs) const {
    int slots[arcs_per_thread];
    Vertex targets[arcs_per_thread];
    bool wanted[arcs_per_thread];
    // Threads past the end read the last arc again, which keeps branches out from between the loads.
    for (int i = 0; i < arcs_per_thread; ++i) slots[i] = 0;
    for (int left = pieces; left > 1; left -= left / 2) {
      for (int i = 0; i < arcs_per_thread; ++i) {
        if (shared.starts[slots[i] + left / 2] <= first + i * stride) slots[i] += left / 2;
      }
    }
    for (int i = 0; i < arcs_per_thread; ++i) {
      targets[i] = step.from.out.neighbors(shared.bases[slots[i]] + lesser(first + i * stride, arcs - 1));
    }
    for (int i = 0; i < arcs_per_thread; ++i) wanted[i] = visitor.wants(targets[i]);
    for (int i = 0; i < arcs_per_thread; ++i) {
      if (!wanted[i] || first + i * stride >= arcs) continue;
      Index const message = visitor.message(shared.sources[slots[i]], shared.bases[slots[i]] + first + i * stride);
      if (!visitor.claim(targets[i], message)) continue;
      if (step.to.out.owns(targets[i])) {
        shared.found[Kokkos::atomic_fetch_add(&shared.tally->found, 1)] = targets[i];
      } else {
        step.outbox.put(reserve(step.to.counts(0).messages, 1), targets[i], message);
      }
    }
  }

  /// Adds a round's finds to the next frontier with one reservation.
  KOKKOS_FUNCTION void flush(Shared const& shared, Team const& team) const {
    Tally& tally = *shared.tally;
    bool const leader = team.team_rank() == 0;
    team.team_barrier();
    int const found = tally.found;
    if (leader && found > 0) tally.slot = reserve(step.to.counts(0).vertices, found);
    team.team_barrier();
    if (found == 0) return;
    int arcs = 0;
    for (int i = team.team_rank(); i < found; i += team.team_size())
      arcs += step.to.put(tally.slot + i, shared.found[i]);
    if (arcs > 0) Kokkos::atomic_add(&tally.found_arcs, arcs);
    if (leader) tally.found = 0;
    team.team_barrier();
    if (!leader) return;
    reserve(step.to.counts(0).arcs, tally.found_arcs);
    tally.found_arcs = 0;
  }
};

/// The form for a CPU: one thread does a block's work, and a tile is `tile_size` neighbouring pieces.
template <class Visitor>
struct SerialBlocks {
  static constexpr int batch = 256;

  /// Finds wait here, so that threads seldom meet at the counters.
  struct Finds {
    int own = 0, foreign = 0;
    Vertex vertices[batch], targets[batch];
    Index messages[batch];
  };

  Step step;
  Visitor visitor;
  Index blocks, tile_size;

  KOKKOS_FUNCTION void operator()(Index block) const {
    Finds finds;
    for (Index tile = block * tile_size; tile < step.pieces; tile += blocks * tile_size) {
      for (Index piece = tile; piece < lesser(tile + tile_size, step.pieces); ++piece) {
        visit(step.from.piece(piece, step.vertices), finds);
      }
    }
    flush(finds);
  }

  KOKKOS_FUNCTION void visit(ArcRun const& run, Finds& finds) const {
    Vertex const* const targets = step.from.out.neighbors.data();
    for (Index arc = run.first; arc < run.first + run.count; ++arc) {
      Vertex const target = targets[arc];
      if (!visitor.wants(target)) continue;
      Index const message = visitor.message(run.source, arc);
      if (!visitor.claim(target, message)) continue;
      if (step.to.out.owns(target)) {
        finds.vertices[finds.own++] = target;
      } else {
        finds.targets[finds.foreign] = target;
        finds.messages[finds.foreign++] = message;
      }
      if (finds.own == batch || finds.foreign == batch) flush(finds);
    }
  }

  KOKKOS_FUNCTION void flush(Finds& finds) const {
    step.to.add(finds.vertices, finds.own);
    if (finds.foreign > 0) {
      Index const slot = reserve(step.to.counts(0).messages, finds.foreign);
      for (int i = 0; i < finds.foreign; ++i) step.outbox.put(slot + i, finds.targets[i], finds.messages[i]);
    }
    finds.own = finds.foreign = 0;
  }
};

/// Repeats the claims that other ranks made on this rank's vertices.
template <class Visitor>
struct ReceivedClaims {
  static constexpr int batch = runs_on_host ? 256 : 4;

  Queue to;
  Outbox received;
  Visitor visitor;

  KOKKOS_FUNCTION void operator()(Index part) const {
    Vertex found[batch];
    int count = 0;
    for (Index i = part * batch; i < lesser((part + 1) * batch, length(received.targets)); ++i) {
      auto const target = static_cast<Vertex>(received.targets(i));
      if (visitor.wants(target) && visitor.claim(target, received.messages(i))) found[count++] = target;
    }
    to.add(found, count);
  }
};

}  // namespace quadriga::graph::detail
