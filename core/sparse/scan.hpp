#pragma once

#include "quadriga/core/sparse/workspace.hpp"

namespace quadriga::sparse {

/// Replaces each item by the sum of those before it. T is std::int32_t or std::int64_t. Asynchronous.
/// To get the total too, give it one more item than there are counts: that item's own value is never used.
template <class T>
void exclusive_scan(Exec const& exec, Vector<T> const& items, Workspace& workspace);

/// The same with a workspace of its own. Waits for the device.
template <class T>
void exclusive_scan(Exec const& exec, Vector<T> const& items) {
  Workspace workspace;
  exclusive_scan(exec, items, workspace);
  exec.fence();
}

}  // namespace quadriga::sparse
