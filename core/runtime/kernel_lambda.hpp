#pragma once

#include "quadriga/core/runtime/kokkos_compat.hpp"

/// Opens a lambda that only kernels call, for launches that must not allocate. nvcc keeps the host's side of a
/// KOKKOS_LAMBDA on the heap, and allocates again for each copy that a launch makes. A reduction or scan inspects its
/// functor on the host, so there this lambda has to sit inside a named functor.
#ifdef __NVCC__
#define QUADRIGA_LAMBDA [=] __device__
#else
#define QUADRIGA_LAMBDA KOKKOS_LAMBDA
#endif
