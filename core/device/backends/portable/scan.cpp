#include "quadriga/core/device/scan.hpp"

namespace quadriga::device {

template <class T>
void exclusive_scan(Exec const& exec, Vector<T> const& elements, Workspace& /*workspace*/) {
  using Sum = std::make_unsigned_t<T>;  // The last element may hold anything, so adding it may wrap.
  Kokkos::parallel_scan(
      "quadriga::device::exclusive_scan"_label, range(exec, length(elements)),
      KOKKOS_LAMBDA(Index i, Sum & sum, bool final) {
        auto const element = static_cast<Sum>(elements(i));
        if (final) elements(i) = static_cast<T>(sum);
        sum += element;
      });
}

template void exclusive_scan(Exec const&, Vector<std::int32_t> const&, Workspace&);
template void exclusive_scan(Exec const&, Vector<std::int64_t> const&, Workspace&);

}  // namespace quadriga::device
