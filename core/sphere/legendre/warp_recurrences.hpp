// What the Legendre sums on warps share.
#pragma once

#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/hints.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/sphere/legendre/legendre.hpp"

namespace quadriga::sphere::detail::warps {

using device::Warp;
using device::warp_size;

/// A lane's recurrences, on pairs that are a warp's width apart. Each is zero until its start.
template <int Pairs>
struct Recurrences {
  KOKKOS_FORCEINLINE_FUNCTION Recurrences(Warp const& lanes, RecurrenceTables const& tables, int warp_first, bool polar)
      : warp(lanes), first(warp_first + lanes.lane()), end(tables.pairs) {
    QUADRIGA_UNROLL
    for (int r = 0; r < Pairs; ++r) argument[r] = tables.pair[pair(r)].argument(polar);
  }

  /// Past the end this repeats the last pair, so that a lane's loads need no branch and are all in flight at once.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int pair(int r) const { return lesser(first + r * warp_size, end - 1); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool exists(int r) const { return first + r * warp_size < end; }

  /// Starts those that start at step k. Returns the next step at which any of the warp's does, or else the end.
  KOKKOS_FORCEINLINE_FUNCTION int admit(OrderTables const& order, int k) {
    int next = order.steps, start[Pairs];
    QUADRIGA_UNROLL
    for (int r = 0; r < Pairs; ++r) start[r] = order.start(pair(r));
    QUADRIGA_UNROLL
    for (int r = 0; r < Pairs; ++r) {
      if (start[r] == k) {
        // Adding waits for the load here. Else each chunk would wait for it, and for all loads that run ahead.
        State const stored = order.state[pair(r)];
        state[r] = {state[r].previous + stored.previous, state[r].current + stored.current};
      }
      if (start[r] > k) next = lesser(next, start[r]);
    }
    return warp.min(next);
  }

  KOKKOS_FORCEINLINE_FUNCTION void advance(int r, Step const& step) {
    state[r] = {state[r].current, (step.a * argument[r] + step.b) * state[r].current + state[r].previous};
  }

  Warp warp;
  int first, end;
  double argument[Pairs];
  State state[Pairs]{};
};

/// What a synthesis needs of one step. A lane loads it a stage ahead.
template <int Fields>
struct LoadedStep {
  Step step;
  Fold fold;
  StepTerms terms[Fields];
};

/// A chunk has four sums for each step: the real and imaginary parts of the even and the odd one.
inline constexpr int chunk_sums = 4 * chunk_steps;

/// Lane 4 s + c has part c of the sum of step s in a chunk, and adds it to the terms. Further lanes repeat those.
/// Many warps add to one term, so the last bits of a result vary between runs.
struct Unfolding {
  KOKKOS_FORCEINLINE_FUNCTION Unfolding(Warp const& warp, OrderTables const& order, int chunk) {
    Fold const& fold = order.fold[chunk + warp.lane() % chunk_sums / 4];
    bool const odd = (warp.lane() & 2) != 0;
    own = *(odd ? &fold.odd : &fold.even);
    next = odd ? 0 : fold.next;
  }

  /// In the first lanes, `carried` is what the chunk before adds to this one's first term.
  KOKKOS_FORCEINLINE_FUNCTION void add(Warp const& warp, OrderTables const& order, int chunk, double sum,
                                       Complex* terms, double& carried) const {
    int const lane = warp.lane();
    double const from_before = warp.shuffle((lane + chunk_sums - 4) % chunk_sums, sum * next);
    if (lane < chunk_sums && 2 * chunk + lane / 2 < order.terms) {
      device::atomic_add(reinterpret_cast<double*>(terms) + (4 * chunk + lane),
                         sum * own + (lane < 4 ? carried : from_before));
    }
    carried = from_before;
  }

  double own, next;
};

/// Deals a launch's blocks to rows, which are slots or groups of them, and columns. Blocks start in order, so the long
/// recurrences, of low orders near the equator, come first.
struct BlockGrid {
  unsigned columns;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int row(device::Block const& block) const {
    return static_cast<int>(static_cast<unsigned>(block.index) / columns);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int column(device::Block const& block) const {
    return static_cast<int>(static_cast<unsigned>(block.index) % columns);
  }
};

}  // namespace quadriga::sphere::detail::warps
