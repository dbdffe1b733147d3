#pragma once

#include "quadriga/core/device/workspace.hpp"

namespace quadriga::sparse {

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

}  // namespace quadriga::sparse
