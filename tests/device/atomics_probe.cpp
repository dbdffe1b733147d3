// Every atomic that should be one instruction, on every type that kernels give it. tools/check-atomics reads its PTX.
#include "quadriga/core/device/atomic.hpp"

namespace quadriga::device {

template <class T>
__global__ void every_atomic(T* places, T value) {
  T seen = atomic_add(places, value);
  if constexpr (std::is_integral_v<T>) {
    seen += atomic_min(places + 1, value) + atomic_max(places + 2, value);
    seen += atomic_or(places + 3, value) + atomic_exchange(places + 4, value);
  }
  if constexpr (std::is_same_v<T, Counter>) seen += atomic_increment(places + 5);
  places[6] = seen;
}

template __global__ void every_atomic(std::int32_t*, std::int32_t);
template __global__ void every_atomic(std::uint32_t*, std::uint32_t);
template __global__ void every_atomic(Index*, Index);
template __global__ void every_atomic(Counter*, Counter);
template __global__ void every_atomic(float*, float);
template __global__ void every_atomic(double*, double);

}  // namespace quadriga::device
