// Blocks in plain Kokkos. On a CPU a block is one thread. On a GPU it is a team, and a warp is the 32 vector lanes of
// one of the team's members, whatever the width of the hardware's own. That relies on what all of Kokkos's GPU back
// ends do: each lane runs the team's body, and takes the iteration of a ThreadVectorRange that has its number.
#pragma once

#include <cstdint>
#include <string>

#include "quadriga/core/device/backends/shape.hpp"
#include "quadriga/core/runtime/kernel.hpp"

namespace quadriga::device::backend {

inline constexpr int warp_size = runs_on_host ? 1 : 32;
inline constexpr bool can_sync_grid = runs_on_host;  ///< Kokkos does not promise that two teams run at once.
using LaneMask = std::uint32_t;

inline Index multiprocessors(Exec const& exec) { return runs_on_host ? 1 : ceil_div(exec.concurrency(), 2048); }

struct Block {
  Index index, count;
  int thread, threads;
  Team const* team;
  std::uint64_t* words;  ///< In scratch memory: one for each lane of this thread's warp.

  KOKKOS_FUNCTION void sync() const {
    if (!runs_on_host) team->team_barrier();
  }

  KOKKOS_FUNCTION void sync_grid() const {}

  /// The lanes meet at the end of a loop over them.
  KOKKOS_FORCEINLINE_FUNCTION void sync_warp() const {
    if (!runs_on_host) Kokkos::parallel_for(Kokkos::ThreadVectorRange(*team, 0), [](int) {});
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION LaneMask ballot(bool condition) const {
    LaneMask votes = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(*team, int{warp_size}),
        [&](int lane, LaneMask& own) { own |= LaneMask{condition} << lane; }, Kokkos::BOr<LaneMask>(votes));
    return votes;
  }

  template <class Word>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Word shuffle(Word word, int lane) const {
    auto* const slots = reinterpret_cast<Word volatile*>(words);
    slots[thread % warp_size] = word;
    sync_warp();
    word = slots[lane];
    sync_warp();
    return word;
  }

  template <class Word>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Word shuffle_xor(Word word, int mask) const {
    return shuffle(word, thread % warp_size ^ mask);
  }
};

template <class Shared, class Kernel>
struct SerialBlock {
  Kernel kernel;
  Index count;

  KOKKOS_FUNCTION void operator()(Index index) const {
    Shared shared;
    Kernel const own = kernel;  // A local copy cannot alias what the kernel writes.
    own(Block{index, count, 0, 1, nullptr, nullptr}, shared);
  }
};

template <class Shared, class Kernel>
struct TeamBlock {
  static constexpr int alignment = 16, shared_bytes = (sizeof(Shared) + alignment - 1) / alignment * alignment;

  Kernel kernel;

  /// With the words of the warps after the kernel's own memory.
  KOKKOS_FUNCTION static int scratch_bytes(int threads) { return alignment + shared_bytes + 8 * threads; }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    int const first = team.team_rank() * warp_size, threads = team.team_size() * warp_size;
    int lane = 0;
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, int{warp_size}), [&](int own) { lane = own; });
    auto* scratch = static_cast<char*>(team.team_shmem().get_shmem(scratch_bytes(threads)));
    scratch += -reinterpret_cast<std::uintptr_t>(scratch) % alignment;
    kernel(Block{team.league_rank(), team.league_size(), first + (lane & (warp_size - 1)), threads, &team,
                 reinterpret_cast<std::uint64_t*>(scratch + shared_bytes) + first},
           *reinterpret_cast<Shared*>(scratch));
  }
};

template <class Shared, int MaxThreads, int MinBlocks, class Kernel>
void launch(Exec const& exec, std::string const& label, Shape const& shape, Kernel const& kernel) {
  if constexpr (runs_on_host) {
    SerialBlock<Shared, Kernel> const block{kernel, shape.blocks};
    using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>, Kokkos::Schedule<Kokkos::Dynamic>>;
    if (shape.blocks == 1) {  // Waking the other threads would take longer.
      block(0);
    } else {
      Kokkos::parallel_for(label, Policy(exec, 0, shape.blocks).set_chunk_size(1), block);
    }
  } else {
    using Body = TeamBlock<Shared, Kernel>;
    auto const warps = static_cast<int>(ceil_div(shape.threads, warp_size));
    Teams<Kokkos::LaunchBounds<MaxThreads, MinBlocks>> policy(exec, static_cast<int>(shape.blocks), warps, warp_size);
    policy.set_scratch_size(0, Kokkos::PerTeam(Body::scratch_bytes(warps * warp_size)));
    Kokkos::parallel_for(label, policy, Body{kernel});
  }
}

template <class Kernel>
void for_each(Exec const& exec, std::string const& label, Index count, Kernel const& kernel) {
  Kokkos::parallel_for(label, range(exec, count), kernel);
}

}  // namespace quadriga::device::backend
