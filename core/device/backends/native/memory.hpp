// Atomics, loads and team reductions on CUDA and HIP.
#pragma once

#include "quadriga/core/device/backends/native/api.hpp"

namespace quadriga::device::backend {

using Word64 = unsigned long long;

#define QUADRIGA_ATOMIC(name, instruction)                                    \
  template <class Word>                                                       \
  KOKKOS_INLINE_FUNCTION Word name([[maybe_unused]] Word* place, Word word) { \
    QUADRIGA_ON_DEVICE(word = instruction(place, word));                      \
    return word;                                                              \
  }
QUADRIGA_ATOMIC(fetch_add, atomicAdd)
QUADRIGA_ATOMIC(fetch_min, atomicMin)
QUADRIGA_ATOMIC(fetch_max, atomicMax)
QUADRIGA_ATOMIC(fetch_or, atomicOr)
QUADRIGA_ATOMIC(exchange, atomicExch)
#undef QUADRIGA_ATOMIC

template <class Word>
KOKKOS_INLINE_FUNCTION Word compare_exchange([[maybe_unused]] Word* place, [[maybe_unused]] Word expected, Word word) {
  QUADRIGA_ON_DEVICE(word = atomicCAS(place, expected, word));
  return word;
}

KOKKOS_INLINE_FUNCTION Word64 fetch_increment([[maybe_unused]] Word64* counter) {
  Word64 before = 0;
  QUADRIGA_ON_DEVICE(before = api::fetch_increment(counter));
  return before;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_once([[maybe_unused]] T const* place) {
  T value{};
  if constexpr (std::is_arithmetic_v<T>) {
    QUADRIGA_ON_DEVICE(value = api::load_once(place));
  } else {
    using Pair [[maybe_unused]] = std::conditional_t<sizeof(T) == 8, float2, double2>;
    QUADRIGA_ON_DEVICE(Pair const pair = api::load_once(reinterpret_cast<Pair const*>(place));
                       value = T(pair.x, pair.y));
  }
  return value;
}

template <class T>
KOKKOS_INLINE_FUNCTION T load_fresh([[maybe_unused]] T const* place) {
  T value{};
  QUADRIGA_ON_DEVICE(value = api::load_fresh(place));
  return value;
}

/// Kokkos's own takes several times as long. Its teams lie along y.
template <class Reducer, class T>
__device__ __forceinline__ T reduce_by_shuffles(T value) {
  constexpr int group = 32;
  Reducer const reducer(value);
  for (int distance = group / 2; distance > 0; distance /= 2) {
    T const other = api::shuffle_xor(value, distance);
    reducer.join(value, other);
  }
  if (blockDim.y > group) {
    __shared__ T of_groups[1024 / group];
    if (threadIdx.y % group == 0) of_groups[threadIdx.y / group] = value;
    __syncthreads();
    value = of_groups[0];
    for (unsigned i = 1; i < blockDim.y / group; ++i) {
      T const other = of_groups[i];
      reducer.join(value, other);
    }
  }
  __syncthreads();
  return value;
}

template <class Reducer, class T>
KOKKOS_FORCEINLINE_FUNCTION T team_reduce(Team const& /*team*/, T value) {
  QUADRIGA_ON_DEVICE(value = reduce_by_shuffles<Reducer>(value));
  return value;
}

}  // namespace quadriga::device::backend
