// Every difference between Kokkos 3.4 and current Kokkos that the project meets.
#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <string_view>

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

/// The argument of Kokkos::initialize that sets the number of host threads.
inline constexpr std::string_view kokkos_threads_flag =
    KOKKOS_VERSION >= 30700 ? "--kokkos-num-threads" : "--kokkos-threads";

}  // namespace quadriga
