#pragma once

#include "quadriga/core/device/workspace.hpp"

namespace quadriga::device {

/// Replaces each element by the sum of those before it. T is std::int32_t or std::int64_t. Asynchronous.
/// To get the total too, give it one more element than there are counts: that element's own value is never used.
template <class T>
void exclusive_scan(Exec const& exec, Vector<T> const& elements, Workspace& workspace);

/// The same with a workspace of its own. Waits for the device.
template <class T>
void exclusive_scan(Exec const& exec, Vector<T> const& elements) {
  Workspace workspace;
  exclusive_scan(exec, elements, workspace);
  exec.fence();
}

/// The offsets of `rows` rows, of which row i has count(i) elements. Waits for the device.
template <class Count>
Vector<Index> offsets_of(Exec const& exec, std::string const& label, Index rows, Count const& count) {
  auto offsets = allocate<Index>(label, rows + 1);
  Kokkos::parallel_for(
      label, range(exec, rows + 1), QUADRIGA_LAMBDA(Index i) { offsets(i) = i < rows ? Index(count(i)) : 0; });
  exclusive_scan(exec, offsets);
  return offsets;
}

/// Where each run of equal elements starts, and last the length of `sorted`. Waits for the device.
[[nodiscard]] Vector<Index> run_starts(Exec const& exec, ConstVector<Index> const& sorted);

}  // namespace quadriga::device
