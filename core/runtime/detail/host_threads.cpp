#include "quadriga/core/runtime/host_threads.hpp"

#include "quadriga/core/runtime/kernel.hpp"

namespace quadriga {

using Host = Kokkos::DefaultHostExecutionSpace;

int host_threads() { return Host().concurrency(); }

void on_host_threads(int count, std::function<void(int)> const& task) {
  Kokkos::parallel_for("quadriga::runtime::host_task"_label,
                       Kokkos::RangePolicy<Host, Kokkos::IndexType<int>>(0, count), [&](int i) { task(i); });
  Host().fence();
}

}  // namespace quadriga
