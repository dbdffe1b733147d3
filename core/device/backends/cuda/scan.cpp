#include "quadriga/core/device/scan.hpp"

#include <cub/device/device_scan.cuh>

#include "quadriga/core/device/backends/native/api.hpp"

namespace quadriga::device {

template <class T>
void exclusive_scan(Exec const& exec, Vector<T> const& elements, Workspace& workspace) {
  if (length(elements) == 0) return;
  Region const region("quadriga::device::scan"_label);
  std::size_t bytes = 0;
  auto const scan = [&](void* storage) {
    api::check(cub::DeviceScan::ExclusiveSum(storage, bytes, elements.data(), elements.data(), length(elements),
                                             exec.cuda_stream()),
               "cub::DeviceScan::ExclusiveSum");
  };
  scan(nullptr);  // Only sets `bytes`.
  scan(workspace.take<char>(static_cast<Index>(bytes)));
}

template void exclusive_scan(Exec const&, Vector<std::int32_t> const&, Workspace&);
template void exclusive_scan(Exec const&, Vector<std::int64_t> const&, Workspace&);

}  // namespace quadriga::device
