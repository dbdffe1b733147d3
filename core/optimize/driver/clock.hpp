#pragma once

#include <chrono>

namespace quadriga::optimize::detail {

/// Seconds since some moment, on this rank.
inline double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace quadriga::optimize::detail
