// The parts of blocks.hpp in plain Kokkos. A block is a team, or on a CPU one thread.
#pragma once

#include <string>

#include "quadriga/core/graph/detail/kernels.hpp"
#include "quadriga/core/graph/detail/shape.hpp"

namespace quadriga::graph::detail {

inline constexpr int lane_count = 1;

KOKKOS_INLINE_FUNCTION std::uint32_t vote(std::uint32_t /*lanes*/, bool condition) { return condition ? 1 : 0; }
KOKKOS_INLINE_FUNCTION std::uint32_t swap_word(std::uint32_t /*lanes*/, std::uint32_t word, int /*lane*/) {
  return word;
}

KOKKOS_INLINE_FUNCTION Index take_slot(Counter* counter) {
  return static_cast<Index>(Kokkos::atomic_fetch_add(counter, Counter{1}));
}

template <class T>
KOKKOS_INLINE_FUNCTION T load_fresh(T const* place) {
  return *static_cast<T const volatile*>(place);
}

struct Block {
  Index index, count;
  int thread, threads;
  Team const* team;

  KOKKOS_FUNCTION void sync() const {
    if (!runs_on_host) team->team_barrier();
  }

  /// A resident launch is one block.
  KOKKOS_FUNCTION void sync_grid() const {
    if (!runs_on_host) Kokkos::memory_fence();
    sync();
  }
};

inline Index resident_blocks(Exec const& /*exec*/) { return 1; }

template <class Shared, class Kernel>
struct SerialBlock {
  Kernel kernel;
  Index count;

  KOKKOS_FUNCTION void operator()(Index index) const {
    Shared shared;
    Kernel const own = kernel;  // A local copy cannot alias what the kernel writes.
    own(Block{index, count, 0, 1, nullptr}, shared);
  }
};

template <class Shared, class Kernel>
struct TeamBlock {
  Kernel kernel;

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    kernel(Block{team.league_rank(), team.league_size(), team.team_rank(), team.team_size(), &team},
           *static_cast<Shared*>(team.team_shmem().get_shmem(sizeof(Shared))));
  }
};

template <class Shared, int MaxThreads = default_threads, class Kernel>
void launch_blocks(Exec const& exec, std::string const& label, Shape const& shape, Kernel const& kernel) {
  if constexpr (runs_on_host) {
    SerialBlock<Shared, Kernel> const block{kernel, shape.blocks};
    using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>, Kokkos::Schedule<Kokkos::Dynamic>>;
    if (shape.blocks == 1) {  // Waking the other threads would take longer.
      block(0);
    } else {
      Kokkos::parallel_for(label, Policy(exec, 0, shape.blocks).set_chunk_size(1), block);
    }
  } else {
    auto policy = teams<Kokkos::LaunchBounds<MaxThreads, 1>>(exec, shape.blocks, shape.threads);
    policy.set_scratch_size(0, Kokkos::PerTeam(sizeof(Shared) + 8));
    Kokkos::parallel_for(label, policy, TeamBlock<Shared, Kernel>{kernel});
  }
}

template <class Kernel>
void for_each(Exec const& exec, std::string const& label, Index count, Kernel const& kernel) {
  Kokkos::parallel_for(label, range(exec, count), kernel);
}

}  // namespace quadriga::graph::detail
