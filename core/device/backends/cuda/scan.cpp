#include <cub/device/device_scan.cuh>

#include "quadriga/core/runtime/detail/check_cuda.hpp"
#include "quadriga/core/device/scan.hpp"

namespace quadriga::sparse {

template <class T>
void exclusive_scan(Exec const& exec, Vector<T> const& elements, Workspace& workspace) {
  if (length(elements) == 0) return;
  Region const region("quadriga::sparse::scan"_label);
  std::size_t bytes = 0;
  auto const scan = [&](void* storage) {
    quadriga::detail::check_cuda(
        cub::DeviceScan::ExclusiveSum(storage, bytes, elements.data(), elements.data(), length(elements), exec.cuda_stream()),
        "cub::DeviceScan::ExclusiveSum");
  };
  scan(nullptr);  // Only sets `bytes`.
  scan(workspace.take<char>(static_cast<Index>(bytes)));
}

template void exclusive_scan(Exec const&, Vector<std::int32_t> const&, Workspace&);
template void exclusive_scan(Exec const&, Vector<std::int64_t> const&, Workspace&);

}  // namespace quadriga::sparse
