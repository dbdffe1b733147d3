#pragma once

#include "quadriga/core/runtime/index.hpp"

namespace quadriga::device {

inline constexpr int default_threads = 256, max_threads = 1024;

/// Of a launch. A block has whole warps, so `threads` is rounded up. On a CPU it is one thread.
struct Shape {
  Index blocks = 1;
  int threads = default_threads;
  bool resident = false;  ///< All blocks run at once, so that they can wait for each other. See can_sync_grid.
};

}  // namespace quadriga::device
