// A row's length is where its run of entries ends less where it starts, and a scan of the lengths gives the offsets.
// Unlike filling each gap between runs from one thread, this stays parallel when most rows are empty.
#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/scan.hpp"
#include "quadriga/core/sparse/convert.hpp"

namespace quadriga::sparse {

template <class Offset, class Row>
void coo_to_csr(Exec const& exec, Vector<Row> const& rows, Vector<Offset> const& offsets, Index first_row,
                device::Workspace& workspace) {
  Index const count = length(rows);
  zero(exec, offsets);
  Kokkos::parallel_for(
      "quadriga::sparse::measure_rows"_label, range(exec, count), KOKKOS_LAMBDA(Index i) {
        Row const row = rows(i);
        bool const starts = i == 0 || rows(i - 1) != row, ends = i + 1 == count || rows(i + 1) != row;
        if (!starts && !ends) return;
        device::atomic_add(&offsets(row - first_row), static_cast<Offset>((ends ? i + 1 : 0) - (starts ? i : 0)));
      });
  device::exclusive_scan(exec, offsets, workspace);
}

template void coo_to_csr(Exec const&, Vector<std::int32_t> const&, Vector<std::int32_t> const&, Index,
                         device::Workspace&);
template void coo_to_csr(Exec const&, Vector<std::int32_t> const&, Vector<std::int64_t> const&, Index,
                         device::Workspace&);
template void coo_to_csr(Exec const&, Vector<std::int64_t> const&, Vector<std::int64_t> const&, Index,
                         device::Workspace&);

}  // namespace quadriga::sparse
