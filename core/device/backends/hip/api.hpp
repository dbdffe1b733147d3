// HIP's spelling of what the files in native/ use.
#pragma once

#include <hip/hip_cooperative_groups.h>
#include <hip/hip_runtime.h>

#include <cstdint>

#include "quadriga/core/runtime/kernel.hpp"

#define QUADRIGA_GPU(name) hip##name
#define QUADRIGA_GRID_CONSTANT

#ifdef __HIP_DEVICE_COMPILE__
#define QUADRIGA_ON_DEVICE(...) __VA_ARGS__
#else
#define QUADRIGA_ON_DEVICE(...)
#endif

namespace quadriga::device::api {

inline constexpr char const* name = "HIP";
inline constexpr int warp_size = hip_wavefront_size;

inline hipStream_t stream_of(Exec const& exec) { return exec.hip_stream(); }
inline hipDeviceProp_t const& properties_of(Exec const& /*exec*/) { return Exec::hip_device_prop(); }
inline hipError_t keep_caches() { return hipSuccess; }

/// A wavefront runs in step, so only the order of its loads and stores has to be kept.
__device__ inline void sync_warp() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

__device__ inline std::uint64_t ballot(bool condition) { return __ballot(condition); }

template <class T>
__device__ T shuffle(T value, int lane) {
  return __shfl(value, lane);
}

template <class T>
__device__ T shuffle_xor(T value, int mask) {
  return __shfl_xor(value, mask);
}

template <class T>
__device__ T load_once(T const* place) {
  if constexpr (std::is_arithmetic_v<T>) {
    return __builtin_nontemporal_load(place);
  } else {
    return *place;
  }
}

template <class T>
__device__ T load_fresh(T const* place) {
  return __atomic_load_n(place, __ATOMIC_RELAXED);
}

__device__ inline unsigned long long fetch_increment(unsigned long long* counter) { return atomicAdd(counter, 1ULL); }

}  // namespace quadriga::device::api
