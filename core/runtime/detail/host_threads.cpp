#include "quadriga/core/runtime/host_threads.hpp"

#include <algorithm>

#include "quadriga/core/runtime/kernel.hpp"
#include "quadriga/core/runtime/partition.hpp"

namespace quadriga {

using Host = Kokkos::DefaultHostExecutionSpace;

// A deck is read before Kokkos starts, on one thread.
int host_threads() { return Kokkos::is_initialized() ? Host().concurrency() : 1; }

void on_host_threads(int count, std::function<void(int)> const& task) {
  if (!Kokkos::is_initialized()) {
    for (int i = 0; i < count; ++i) task(i);
    return;
  }
  Kokkos::parallel_for("quadriga::runtime::host_task"_label,
                       Kokkos::RangePolicy<Host, Kokkos::IndexType<int>>(0, count), [&](int i) { task(i); });
  Host().fence();
}

void on_host_ranges(Index count, std::function<void(IndexRange)> const& task) {
  auto const threads = static_cast<int>(std::clamp<Index>(count / 4096, 1, host_threads()));
  if (threads == 1) return task({0, count});
  on_host_threads(threads, [&](int i) { task({even_split(count, threads, i), even_split(count, threads, i + 1)}); });
}

}  // namespace quadriga
