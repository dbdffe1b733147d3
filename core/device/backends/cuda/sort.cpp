#include "quadriga/core/device/sort.hpp"

#include <cub/device/device_radix_sort.cuh>

#include "quadriga/core/device/backends/native/api.hpp"
#include "quadriga/core/device/workspace.hpp"

namespace quadriga::device::detail {

bool radix_sort(Exec const& exec, Buffers<std::uint64_t> keys, Buffers<Payload> values, Index count, int bits,
                Workspace& workspace) {
  Region const region("quadriga::device::sort"_label);
  cub::DoubleBuffer<std::uint64_t> key_pair(keys.elements, keys.spare);
  cub::DoubleBuffer<std::uint64_t> value_pair(reinterpret_cast<std::uint64_t*>(values.elements),
                                              reinterpret_cast<std::uint64_t*>(values.spare));
  std::size_t bytes = 0;
  auto const sort = [&](void* storage) {
    api::check(
        values.elements == nullptr
            ? cub::DeviceRadixSort::SortKeys(storage, bytes, key_pair, count, 0, bits, exec.cuda_stream())
            : cub::DeviceRadixSort::SortPairs(storage, bytes, key_pair, value_pair, count, 0, bits, exec.cuda_stream()),
        "cub::DeviceRadixSort");
  };
  sort(nullptr);  // Only sets `bytes`.
  sort(workspace.take<char>(static_cast<Index>(bytes)));
  exec.fence();
  return key_pair.Current() == keys.spare;
}

}  // namespace quadriga::device::detail
