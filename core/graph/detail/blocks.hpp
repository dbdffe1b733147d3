// Launches of blocks of threads. Graph kernels are written once against this, and a back end supplies:
//
//   lane_count         How many neighbouring threads can vote and swap values: a warp on CUDA, and elsewhere 1.
//   Block              What a thread knows of its launch, with sync() for its block and sync_grid() for all blocks.
//   launch_blocks      Runs kernel(block, shared) in each thread. A Shared struct is the block's own, and is not set.
//   resident_blocks    The most blocks of a launch that calls sync_grid().
//   for_each           Runs kernel(i) for each i in [0, count).
//   vote, swap_word    What Lanes is made of.
//   take_slot          Adds one to a counter that many threads use, and returns what it was.
//   load_fresh         A load of what other blocks are changing, which passes by any cache of this one.
#pragma once

#ifdef QUADRIGA_GRAPH_CUDA_BLOCKS
#include "quadriga/core/graph/detail/blocks_cuda.hpp"
#else
#include "quadriga/core/graph/detail/blocks_portable.hpp"
#endif

#include <algorithm>

namespace quadriga::graph::detail {

/// For a kernel whose threads share nothing.
struct Unshared {};

/// The elements [first, end).
struct IndexRange {
  Index first, end;
};

/// This block's run of `count` elements. Its threads take block.threads of them at a time.
KOKKOS_INLINE_FUNCTION IndexRange share_of(Block const& block, Index count) {
  Index const each = round_up(ceil_div(count, block.count), block.threads);
  return {lesser(each * block.index, count), lesser(each * (block.index + 1), count)};
}

/// Several blocks for each that can run at once, so that they even out.
inline Index most_blocks(Exec const& exec, Index threads = default_threads) {
  return runs_on_host ? 32 * Index{exec.concurrency()} : 4 * ceil_div(exec.concurrency(), threads);
}

/// A shape for `count` light elements.
inline Shape shape_for(Exec const& exec, Index count) {
  return {std::clamp<Index>(ceil_div(count, runs_on_host ? 2048 : default_threads), 1, most_blocks(exec))};
}

/// Atomic among the threads of one block, which on a CPU is one thread. They return what was there.
template <class T>
KOKKOS_INLINE_FUNCTION T block_add(T* place, T value) {
  if (!runs_on_host) return Kokkos::atomic_fetch_add(place, value);
  return (*place += value) - value;
}

template <class T>
KOKKOS_INLINE_FUNCTION T block_replace(T* place, T expected, T value) {
  if (!runs_on_host) return Kokkos::atomic_compare_exchange(place, expected, value);
  T const found = *place;
  if (found == expected) *place = value;
  return found;
}

}  // namespace quadriga::graph::detail
