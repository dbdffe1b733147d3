// CUDA and HIP differ in little but their names, and so share the files of this folder.
// Kokkos compiles a kernel's functions for the host too, where they never run: QUADRIGA_ON_DEVICE hides code from that.
#pragma once

#include <string>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/core/runtime/kernel.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "quadriga/core/device/backends/cuda/api.hpp"
#else
#include "quadriga/core/device/backends/hip/api.hpp"
#endif

namespace quadriga::device::api {

inline void check(QUADRIGA_GPU(Error_t) status, char const* what) {
  if (status == QUADRIGA_GPU(Success)) return;
  throw SystemError(std::string(what) + " failed: " + QUADRIGA_GPU(GetErrorString)(status));
}

}  // namespace quadriga::device::api

/// Calls the runtime's function of that name, and throws if it fails.
#define QUADRIGA_GPU_CALL(name, ...) ::quadriga::device::api::check(QUADRIGA_GPU(name)(__VA_ARGS__), #name)
