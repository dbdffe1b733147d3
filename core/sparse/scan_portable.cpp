#include "quadriga/core/sparse/scan.hpp"

namespace quadriga::sparse {

template <class T>
void exclusive_scan(Exec const& exec, Vector<T> const& items, Workspace& /*workspace*/) {
  using Sum = std::make_unsigned_t<T>;  // The last item may hold anything, so adding it may wrap.
  Kokkos::parallel_scan(
      "quadriga::sparse::exclusive_scan"_label, range(exec, length(items)),
      KOKKOS_LAMBDA(Index i, Sum & sum, bool final) {
        auto const item = static_cast<Sum>(items(i));
        if (final) items(i) = static_cast<T>(sum);
        sum += item;
      });
}

template void exclusive_scan(Exec const&, Vector<std::int32_t> const&, Workspace&);
template void exclusive_scan(Exec const&, Vector<std::int64_t> const&, Workspace&);

}  // namespace quadriga::sparse
