#include "quadriga/core/device/scan.hpp"

#include <algorithm>
#include <cub/device/device_scan.cuh>
#include <cuda/std/functional>

#include "quadriga/core/device/backends/native/api.hpp"

namespace quadriga::device {

template <class T>
void exclusive_scan(Exec const& exec, Vector<T> const& elements, Workspace& workspace) {
  constexpr Index piece = Index{1} << 30;  // In early CUDA 12, CUB counts in `int`.
  Region const region("quadriga::device::scan"_label);
  T before = 0;
  for (Index first = 0; first < length(elements); first += piece) {
    Index const end = std::min(first + piece, length(elements));
    bool const goes_on = end < length(elements);
    T const last = goes_on ? read_element(exec, elements, end - 1) : 0;
    T* const data = elements.data() + first;
    std::size_t bytes = 0;
    auto const scan = [&](void* storage) {
      api::check(cub::DeviceScan::ExclusiveScan(storage, bytes, data, data, cuda::std::plus<T>(), before,
                                                static_cast<int>(end - first), exec.cuda_stream()),
                 "cub::DeviceScan::ExclusiveScan");
    };
    scan(nullptr);  // Only sets `bytes`.
    scan(workspace.take<char>(static_cast<Index>(bytes)));
    if (goes_on) before = read_element(exec, elements, end - 1) + last;
  }
}

template void exclusive_scan(Exec const&, Vector<std::int32_t> const&, Workspace&);
template void exclusive_scan(Exec const&, Vector<std::int64_t> const&, Workspace&);

}  // namespace quadriga::device
