// Blocks on CUDA and HIP. A launch of our own takes half the time of one through Kokkos, keeps the first-level cache,
// and can be cooperative.
#pragma once

#include <string>

#include "quadriga/core/device/backends/native/api.hpp"
#include "quadriga/core/device/backends/shape.hpp"

namespace quadriga::device::backend {

inline constexpr int warp_size = api::warp_size;
inline constexpr bool can_sync_grid = true;
using LaneMask = std::conditional_t<(warp_size > 32), std::uint64_t, std::uint32_t>;

inline Index multiprocessors(Exec const& exec) { return api::properties_of(exec).multiProcessorCount; }

struct Block {
  Index index, count;
  int thread, threads;

  KOKKOS_FUNCTION void sync() const { QUADRIGA_ON_DEVICE(__syncthreads()); }
  KOKKOS_FUNCTION void sync_grid() const { QUADRIGA_ON_DEVICE(cooperative_groups::this_grid().sync()); }
  KOKKOS_FUNCTION void sync_warp() const { QUADRIGA_ON_DEVICE(api::sync_warp()); }

  [[nodiscard]] KOKKOS_FUNCTION LaneMask ballot([[maybe_unused]] bool condition) const {
    LaneMask votes = 0;
    QUADRIGA_ON_DEVICE(votes = static_cast<LaneMask>(api::ballot(condition)));
    return votes;
  }

  template <class Word>
  [[nodiscard]] KOKKOS_FUNCTION Word shuffle(Word word, [[maybe_unused]] int lane) const {
    QUADRIGA_ON_DEVICE(word = api::shuffle(word, lane));
    return word;
  }

  template <class Word>
  [[nodiscard]] KOKKOS_FUNCTION Word shuffle_xor(Word word, [[maybe_unused]] int mask) const {
    QUADRIGA_ON_DEVICE(word = api::shuffle_xor(word, mask));
    return word;
  }
};

template <class Shared, class Kernel>
__device__ __forceinline__ void run_block(Kernel const& kernel) {
  alignas(Shared) __shared__ unsigned char shared[sizeof(Shared)];
  kernel(Block{blockIdx.x, gridDim.x, static_cast<int>(threadIdx.x), static_cast<int>(blockDim.x)},
         *reinterpret_cast<Shared*>(shared));
}

template <class Shared, int MaxThreads, class Kernel>
__global__ void __launch_bounds__(MaxThreads) run_blocks(QUADRIGA_GRID_CONSTANT Kernel const kernel) {
  run_block<Shared>(kernel);
}

template <class Shared, int MaxThreads, int MinBlocks, class Kernel>
__global__ void __launch_bounds__(MaxThreads, MinBlocks)
    run_bounded_blocks(QUADRIGA_GRID_CONSTANT Kernel const kernel) {
  run_block<Shared>(kernel);
}

template <class Kernel>
__global__ void __launch_bounds__(default_threads)
    run_threads(QUADRIGA_GRID_CONSTANT Kernel const kernel, Index count) {
  if (Index const i = Index{blockIdx.x} * default_threads + threadIdx.x; i < count) kernel(i);
}

/// Tells a Kokkos tool of the launch, as Kokkos would.
template <class Function>
void launch_named(Exec const& exec, std::string const& label, Shape const& shape, Function* kernel, void** arguments) {
  bool const watched = Kokkos::Profiling::profileLibraryLoaded();
  std::uint64_t id = 0;
  if (watched) Kokkos::Profiling::beginParallelFor(label, 0, &id);
  dim3 const grid(static_cast<unsigned>(shape.blocks)),
      block(static_cast<unsigned>(round_up(shape.threads, warp_size)));
  auto const* const function = reinterpret_cast<void const*>(kernel);
  auto const stream = api::stream_of(exec);
  api::check(shape.resident ? QUADRIGA_GPU(LaunchCooperativeKernel)(function, grid, block, arguments, 0, stream)
                            : QUADRIGA_GPU(LaunchKernel)(function, grid, block, arguments, 0, stream),
             label.c_str());
  if (watched) Kokkos::Profiling::endParallelFor(id);
}

template <class Shared, int MaxThreads, int MinBlocks, class Kernel>
void launch(Exec const& exec, std::string const& label, Shape const& shape, Kernel const& kernel) {
  void* arguments[] = {const_cast<Kernel*>(&kernel)};
  if constexpr (MinBlocks > 0) {
    launch_named(exec, label, shape, run_bounded_blocks<Shared, MaxThreads, MinBlocks, Kernel>, arguments);
  } else {
    launch_named(exec, label, shape, run_blocks<Shared, MaxThreads, Kernel>, arguments);
  }
}

template <class Kernel>
void for_each(Exec const& exec, std::string const& label, Index count, Kernel const& kernel) {
  void* arguments[] = {const_cast<Kernel*>(&kernel), &count};
  launch_named(exec, label, {ceil_div(count, default_threads)}, run_threads<Kernel>, arguments);
}

}  // namespace quadriga::device::backend
