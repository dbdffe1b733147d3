// Includes the back end of this build. Each supplies, in the namespace quadriga::device::backend:
//
//   warp_size, LaneMask    The threads that can vote and exchange values, and an integer with a bit for each.
//   Block                  What a thread knows of its launch: barriers, and a warp's ballot and shuffles of one word.
//   launch, for_each       Launches of blocks, and of independent threads.
//   can_sync_grid          Whether the blocks of a launch of at most multiprocessors() can wait for each other.
//   fetch_add and others   Atomics on float, double, the 32-bit integers and Word64.
//   load_once, load_fresh  Loads with a hint to the caches.
//   team_reduce            A reduction over a Kokkos team.
//
// The tests define QUADRIGA_EMULATED_WARP or QUADRIGA_PLAIN_KOKKOS to compile kernels on another back end as well.
#pragma once

#include "quadriga/config.hpp"

#if defined(QUADRIGA_EMULATED_WARP)
#include "quadriga/core/device/backends/emulated/blocks.hpp"
#include "quadriga/core/device/backends/portable/memory.hpp"
#elif defined(QUADRIGA_NATIVE_KERNELS) && !defined(QUADRIGA_PLAIN_KOKKOS)
#include "quadriga/core/device/backends/native/blocks.hpp"
#include "quadriga/core/device/backends/native/memory.hpp"
#else
#include "quadriga/core/device/backends/portable/blocks.hpp"
#include "quadriga/core/device/backends/portable/memory.hpp"
#endif
