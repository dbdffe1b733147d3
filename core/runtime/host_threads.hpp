// The host's threads, for code that holds no kernels and so does not include Kokkos.
#pragma once

#include <functional>

#include "quadriga/core/runtime/index.hpp"

namespace quadriga {

[[nodiscard]] int host_threads();

/// Calls `task(i)` for each i in [0, count), from the host's threads, and waits for all. `task` must not throw.
void on_host_threads(int count, std::function<void(int)> const& task);

/// The same for equal ranges of `count` light elements, with no more threads than they keep busy.
void on_host_ranges(Index count, std::function<void(IndexRange)> const& task);

}  // namespace quadriga
