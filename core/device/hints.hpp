// What a kernel can tell the compiler and the caches. No hint changes a result.
#pragma once

#include "quadriga/core/runtime/scalar.hpp"

/// Stands before a loop in which no iteration writes what another one reads, so that a CPU may run them as a vector.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__NVCC__)
#define QUADRIGA_INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 1")  // Once unrolled, it would stay scalar.
#elif defined(__clang__) && !defined(__CUDA__) && !defined(__HIP__) && defined(_OPENMP)
#define QUADRIGA_INDEPENDENT _Pragma("omp simd")
#else
#define QUADRIGA_INDEPENDENT
#endif

namespace quadriga {

/// Reads an element that will not be read again soon, so that the caches keep those that will.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T read_once(T const& element) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_arithmetic_v<T>) {
    return __ldcs(&element);
  } else {
    auto const pair = __ldcs(reinterpret_cast<std::conditional_t<sizeof(T) == 8, float2, double2> const*>(&element));
    return T(pair.x, pair.y);
  }
#else
  return element;
#endif
}

}  // namespace quadriga
