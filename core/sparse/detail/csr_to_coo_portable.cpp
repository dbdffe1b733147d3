// Each thread finds where its stretch of the merge path starts, and walks it.
#include "quadriga/core/sparse/convert.hpp"
#include "quadriga/core/sparse/detail/merge_path.hpp"

namespace quadriga::sparse {

template <class Offset, class Row>
void csr_to_coo(Exec const& exec, Vector<Offset> const& offsets, Vector<Row> const& rows, Index first_row,
                Workspace& /*workspace*/) {
  if (length(rows) == 0) return;
  constexpr Index stretch = runs_on_host ? 16384 : 32;
  Index const row_count = length(offsets) - 1, steps = row_count + length(rows);
  Kokkos::parallel_for(
      "quadriga::sparse::expand_rows"_label, range(exec, ceil_div(steps, stretch)), KOKKOS_LAMBDA(Index part) {
        Index const first = part * stretch, last = first + stretch < steps ? first + stretch : steps;
        Index row = detail::rows_ended(offsets.data(), row_count, first);
        Index const end = last - detail::rows_ended(offsets.data(), row_count, last);
        Row* const out = rows.data();
        for (Index entry = first - row; entry < end; ++row) {
          Index const stop = offsets(row + 1) < end ? offsets(row + 1) : end;
          auto const value = static_cast<Row>(first_row + row);
          for (; entry < stop; ++entry) out[entry] = value;
        }
      });
}

template void csr_to_coo(Exec const&, Vector<std::int32_t> const&, Vector<std::int32_t> const&, Index, Workspace&);
template void csr_to_coo(Exec const&, Vector<std::int64_t> const&, Vector<std::int32_t> const&, Index, Workspace&);
template void csr_to_coo(Exec const&, Vector<std::int64_t> const&, Vector<std::int64_t> const&, Index, Workspace&);

}  // namespace quadriga::sparse
