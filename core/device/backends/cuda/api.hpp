// CUDA's spelling of what the files in native/ use.
#pragma once

#include <cooperative_groups.h>

#include <cstdint>

#include "quadriga/core/runtime/kernel.hpp"

#define QUADRIGA_GPU(name) cuda##name
#define QUADRIGA_GRID_CONSTANT __grid_constant__

#ifdef __CUDA_ARCH__
#define QUADRIGA_ON_DEVICE(...) __VA_ARGS__
#else
#define QUADRIGA_ON_DEVICE(...)
#endif

namespace quadriga::device::api {

inline constexpr char const* name = "CUDA";
inline constexpr int warp_size = 32;

inline cudaStream_t stream_of(Exec const& exec) { return exec.cuda_stream(); }
inline cudaDeviceProp const& properties_of(Exec const& exec) { return exec.cuda_device_prop(); }

/// Kokkos 3.4 makes every kernel, a library's too, give up its L1 cache for shared memory.
inline cudaError_t keep_caches() { return cudaDeviceSetCacheConfig(cudaFuncCachePreferNone); }

__device__ inline void sync_warp() { __syncwarp(); }
__device__ inline std::uint32_t ballot(bool condition) { return __ballot_sync(~0U, condition); }

template <class T>
__device__ T shuffle(T value, int lane) {
  return __shfl_sync(~0U, value, lane);
}

template <class T>
__device__ T shuffle_xor(T value, int mask) {
  return __shfl_xor_sync(~0U, value, mask);
}

/// Ampere and later have this as one instruction, whose result the compiler knows to be the same in all lanes.
#if __CUDA_ARCH__ >= 800
#define QUADRIGA_WARP_MIN(value) __reduce_min_sync(~0U, value)
#endif

template <class T>
__device__ T load_once(T const* place) {
  return __ldcs(place);
}

template <class T>
__device__ T load_fresh(T const* place) {
  return __ldcg(place);
}

/// The threads of a warp that come here together make one addition.
__device__ inline unsigned long long fetch_increment(unsigned long long* counter) {
  auto const group = cooperative_groups::coalesced_threads();
  unsigned long long const first = group.thread_rank() == 0 ? atomicAdd(counter, group.size()) : 0;
  return group.shfl(first, 0) + group.thread_rank();
}

}  // namespace quadriga::device::api
