#pragma once

#include "quadriga/core/runtime/index.hpp"

namespace quadriga::graph::detail {

inline constexpr int default_threads = 256, max_threads = 1024;

/// Of a launch. On a CPU a block is one thread, whatever `threads` says.
struct Shape {
  Index blocks = 1;
  int threads = default_threads;
  bool resident = false;  ///< All blocks run at once, so that they can wait for each other.
};

}  // namespace quadriga::graph::detail
