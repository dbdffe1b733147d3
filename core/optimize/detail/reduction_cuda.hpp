// A step of a relaxation is a chain of small reductions, and Kokkos's own take several times as long as these.
#pragma once

#include "quadriga/core/runtime/kernel.hpp"

namespace quadriga::optimize::detail {

/// As in reduction_portable.hpp, for teams of whole warps. Each join commutes, so all lanes get the same bits.
template <template <class, class> class Reducer, class T>
KOKKOS_FORCEINLINE_FUNCTION T over_team(Team const& /*team*/, T value) {
#ifdef __CUDA_ARCH__
  Reducer<T, Kokkos::HostSpace> const reducer(value);
  for (int distance = 16; distance > 0; distance /= 2) {
    T const other = __shfl_xor_sync(~0U, value, distance);
    reducer.join(value, other);
  }
  if (blockDim.y > 32) {
    __shared__ T of_warps[32];
    if (threadIdx.y % 32 == 0) of_warps[threadIdx.y / 32] = value;
    __syncthreads();
    value = of_warps[0];
    for (unsigned warp = 1; warp < blockDim.y / 32; ++warp) {
      T const other = of_warps[warp];
      reducer.join(value, other);
    }
  }
  __syncthreads();
#endif
  return value;
}

}  // namespace quadriga::optimize::detail
