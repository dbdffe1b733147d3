// For files named for CUDA only.
#pragma once

#include <cuda_runtime.h>

#include <string>

#include "quadriga/core/runtime/error.hpp"

namespace quadriga::detail {

/// Throws SystemError unless `call` succeeded. After a launch, pass cudaGetLastError().
inline void check_cuda(cudaError_t status, char const* call) {
  if (status != cudaSuccess) throw SystemError(std::string(call) + " failed: " + cudaGetErrorString(status));
}

}  // namespace quadriga::detail
