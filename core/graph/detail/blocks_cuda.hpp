// The parts of blocks.hpp for CUDA: warps, and cooperative launches, which Kokkos does not offer.
#pragma once

#include <cooperative_groups.h>

#include <string>

#include "quadriga/core/graph/detail/kernels.hpp"
#include "quadriga/core/graph/detail/shape.hpp"
#include "quadriga/core/runtime/detail/check_cuda.hpp"

// Kokkos compiles a kernel's functions for the host too, where they never run.
#ifdef __CUDA_ARCH__
#define QUADRIGA_ON_DEVICE(...) __VA_ARGS__
#else
#define QUADRIGA_ON_DEVICE(...)
#endif

namespace quadriga::graph::detail {

inline constexpr int lane_count = 32;

KOKKOS_INLINE_FUNCTION std::uint32_t vote(std::uint32_t lanes, [[maybe_unused]] bool condition) {
  QUADRIGA_ON_DEVICE(lanes &= __ballot_sync(lanes, condition));
  return lanes;
}

KOKKOS_INLINE_FUNCTION std::uint32_t swap_word([[maybe_unused]] std::uint32_t lanes, std::uint32_t word,
                                               [[maybe_unused]] int lane) {
  QUADRIGA_ON_DEVICE(word = __shfl_sync(lanes, word, lane));
  return word;
}

/// The threads of a warp that come here together make one addition.
KOKKOS_INLINE_FUNCTION Index take_slot([[maybe_unused]] Counter* counter) {
  Counter slot = 0;
  QUADRIGA_ON_DEVICE({
    auto const group = cooperative_groups::coalesced_threads();
    if (group.thread_rank() == 0) slot = atomicAdd(counter, group.size());
    slot = group.shfl(slot, 0) + group.thread_rank();
  })
  return static_cast<Index>(slot);
}

template <class T>
KOKKOS_INLINE_FUNCTION T load_fresh([[maybe_unused]] T const* place) {
  T value{};
  QUADRIGA_ON_DEVICE(value = __ldcg(place));
  return value;
}

struct Block {
  Index index, count;
  int thread, threads;

  KOKKOS_FUNCTION void sync() const { QUADRIGA_ON_DEVICE(__syncthreads()); }
  KOKKOS_FUNCTION void sync_grid() const { QUADRIGA_ON_DEVICE(cooperative_groups::this_grid().sync()); }
};

/// One for each multiprocessor, which any block that can be launched at all fits.
inline Index resident_blocks(Exec const& exec) { return exec.cuda_device_prop().multiProcessorCount; }

template <class Shared, int MaxThreads, class Kernel>
__global__ void __launch_bounds__(MaxThreads) run_blocks(__grid_constant__ Kernel const kernel) {
  __shared__ Shared shared;
  kernel(Block{blockIdx.x, gridDim.x, static_cast<int>(threadIdx.x), static_cast<int>(blockDim.x)}, shared);
}

template <class Kernel>
__global__ void __launch_bounds__(default_threads) run_elements(__grid_constant__ Kernel const kernel, Index count) {
  if (Index const i = Index{blockIdx.x} * default_threads + threadIdx.x; i < count) kernel(i);
}

/// Tells a Kokkos tool of the launch, as Kokkos would.
inline void launch_named(Exec const& exec, std::string const& label, Shape const& shape, void const* function,
                         void** arguments) {
  bool const watched = Kokkos::Profiling::profileLibraryLoaded();
  std::uint64_t id = 0;
  if (watched) Kokkos::Profiling::beginParallelFor(label, 0, &id);
  dim3 const grid(static_cast<unsigned>(shape.blocks)), block(shape.threads);
  cudaStream_t const stream = exec.cuda_stream();
  quadriga::detail::check_cuda(shape.resident ? cudaLaunchCooperativeKernel(function, grid, block, arguments, 0, stream)
                                              : cudaLaunchKernel(function, grid, block, arguments, 0, stream),
                               label.c_str());
  if (watched) Kokkos::Profiling::endParallelFor(id);
}

template <class Shared, int MaxThreads = default_threads, class Kernel>
void launch_blocks(Exec const& exec, std::string const& label, Shape const& shape, Kernel const& kernel) {
  void* arguments[] = {const_cast<Kernel*>(&kernel)};
  launch_named(exec, label, shape, reinterpret_cast<void const*>(run_blocks<Shared, MaxThreads, Kernel>), arguments);
}

template <class Kernel>
void for_each(Exec const& exec, std::string const& label, Index count, Kernel const& kernel) {
  if (count == 0) return;
  void* arguments[] = {const_cast<Kernel*>(&kernel), &count};
  launch_named(exec, label, {ceil_div(count, default_threads)}, reinterpret_cast<void const*>(run_elements<Kernel>),
               arguments);
}

}  // namespace quadriga::graph::detail

#undef QUADRIGA_ON_DEVICE
