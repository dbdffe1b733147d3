// Every difference between the versions of Kokkos, and between the compilers of its kernels, that the project meets.
#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

/// The first is set under a compiler for GPUs, and the second while that makes the device's code.
#if defined(__NVCC__) || defined(__CUDA__) || defined(__HIP__)
#define QUADRIGA_GPU_COMPILER
#endif
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define QUADRIGA_GPU_PASS
#endif

/// Opens a lambda that only kernels call, for launches that must not allocate. nvcc keeps the host's side of a
/// KOKKOS_LAMBDA on the heap, and allocates again for each copy that a launch makes. A reduction or scan inspects its
/// functor on the host, so there this lambda has to sit inside a named functor.
#ifdef __NVCC__
#define QUADRIGA_LAMBDA [=] __device__
#else
#define QUADRIGA_LAMBDA KOKKOS_LAMBDA
#endif

namespace quadriga {

/// Mathematical functions for kernels: math::sqrt, math::cos and so on.
#if KOKKOS_VERSION >= 30700
namespace math = Kokkos;
#else
namespace math = Kokkos::Experimental;
#endif

/// Host memory that the device copies to and from at full speed, and that kernels may write.
#if KOKKOS_VERSION >= 40000
using PinnedMemory = Kokkos::SharedHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_CUDA)
using PinnedMemory = Kokkos::CudaHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_HIP)
using PinnedMemory = Kokkos::Experimental::HIPHostPinnedSpace;
#else
using PinnedMemory = Kokkos::HostSpace;
#endif

/// The 64-bit type for which Kokkos's atomics are one instruction.
#if defined(KOKKOS_ENABLE_CUDA) && (KOKKOS_VERSION >= 40000 || defined(KOKKOS_ENABLE_IMPL_DESUL_ATOMICS))
using KokkosAtomicWord64 = std::uint64_t;
#else
using KokkosAtomicWord64 = unsigned long long;
#endif

/// The wavefront of the GPU that Kokkos was built for.
#if defined(KOKKOS_ENABLE_HIP) && KOKKOS_VERSION >= 40000
inline constexpr int hip_wavefront_size = Kokkos::Impl::HIPTraits::WarpSize;
#elif defined(KOKKOS_ENABLE_HIP)
inline constexpr int hip_wavefront_size = Kokkos::Experimental::Impl::HIPTraits::WarpSize;
#endif

/// The GPUs that this process sees, if Kokkos can tell before it starts.
inline std::optional<int> kokkos_device_count() {
#if KOKKOS_VERSION >= 40300
  if (int const count = Kokkos::num_devices(); count > 0) return count;
#endif
  return std::nullopt;
}

/// Kokkos 4.2 to 4.4 allocate from a stream's pool by default, and a GPU-aware MPI may be unable to send from that.
#if defined(KOKKOS_ENABLE_IMPL_CUDA_MALLOC_ASYNC) || defined(KOKKOS_ENABLE_IMPL_HIP_MALLOC_ASYNC)
inline constexpr bool views_are_pooled = true;
#else
inline constexpr bool views_are_pooled = false;
#endif

/// The argument of Kokkos::initialize that sets the number of host threads.
inline constexpr std::string_view kokkos_threads_flag =
    KOKKOS_VERSION >= 30700 ? "--kokkos-num-threads" : "--kokkos-threads";

}  // namespace quadriga
