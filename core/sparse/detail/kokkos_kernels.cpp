// Kokkos Kernels runs on the default instance of the execution space, and so each call stands between two fences.
#include "quadriga/core/sparse/detail/kokkos_kernels.hpp"

#include <KokkosSparse_spgemm.hpp>
// The former defines what the latter uses.
#include <KokkosGraph_MIS2.hpp>

#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/sparse/algebra.hpp"

namespace quadriga::sparse {
namespace {

#if KOKKOS_VERSION >= 40000
using KokkosGraph::graph_d2_mis;
using KokkosSparse::sort_crs_matrix;
#else
using KokkosGraph::Experimental::graph_d2_mis;
using KokkosKernels::Impl::sort_crs_matrix;
#endif

using Device = Kokkos::Device<Exec, Memory>;
using Crs = KokkosSparse::CrsMatrix<double, std::int32_t, Device, void, std::size_t>;

Crs to_crs(LocalRows<double> const& rows, Index width) {
  static_assert(sizeof(Index) == sizeof(std::size_t));
  Crs::row_map_type const offsets(reinterpret_cast<std::size_t const*>(rows.offsets.data()), rows.offsets.size());
  return {"quadriga::sparse::factor",
          int(length(offsets) - 1),
          int(width),
          rows.values.size(),
          rows.values,
          offsets,
          rows.columns};
}

}  // namespace

namespace detail {

LocalRows<double> local_spgemm(Exec const& exec, LocalRows<double> const& a, LocalRows<double> const& b, Index width) {
  auto const offsets = zeros<Index>(exec, "quadriga::sparse::offsets"_label, length(a.offsets));
  exec.fence();
  if (length(a.values) == 0 || length(b.values) == 0) return {offsets, {}, {}};
  Crs const left = to_crs(a, length(b.offsets) - 1), right = to_crs(b, width);
  Crs result;
  KokkosKernels::Experimental::KokkosKernelsHandle<std::size_t, std::int32_t, double, Exec, Memory, Memory> handle;
  handle.create_spgemm_handle(KokkosSparse::SPGEMM_KK);
  KokkosSparse::spgemm_symbolic(handle, left, false, right, false, result);
  if (result.nnz() == 0) return {offsets, {}, {}};
  KokkosSparse::spgemm_numeric(handle, left, false, right, false, result);
#if KOKKOS_VERSION < 40000  // From then on, spgemm_numeric() makes this call itself.
  sort_crs_matrix(result);
#endif
  Kokkos::fence();
  copy_bytes(exec, offsets.data(), result.graph.row_map.data(), length(offsets) * Index{sizeof(Index)});
  exec.fence();
  return {offsets, result.graph.entries, result.values};
}

// On a CPU the library takes a copy of what it sorts, so it gets a part at a time.
template <Scalar T>
void sort_rows(Exec const& exec, Rows<T> const& rows) {
  constexpr Index parts = runs_on_host ? 16 : 1;
  Vector<Index> const all_offsets = rows.offsets;
  for (Index part = 0, height = length(all_offsets) - 1; part < parts; ++part) {
    Index const first_row = even_split(height, parts, part), end_row = even_split(height, parts, part + 1);
    Index const first = read_element(exec, all_offsets, first_row);
    auto const offsets = device::tabulate<Index>(
        exec, "quadriga::sparse::offsets"_label, end_row - first_row + 1,
        KOKKOS_LAMBDA(Index row) { return all_offsets(first_row + row) - first; });
    Index const count = read_element(exec, offsets, end_row - first_row);
    if (count == 0) continue;
    sort_crs_matrix<Exec>(offsets, slice(rows.indices, first, count), slice(rows.values, first, count));
    Kokkos::fence();
  }
}

template void sort_rows(Exec const&, Rows<double> const&);
template void sort_rows(Exec const&, Rows<ComplexDouble> const&);

}  // namespace detail

Vector<std::int32_t> distant_vertices(Exec const& exec, Vector<Index> const& offsets,
                                      Vector<std::int32_t> const& neighbours) {
  exec.fence();
  Vector<std::int32_t> vertices = graph_d2_mis<Device>(offsets, neighbours);
  Kokkos::fence();
  return vertices;
}

}  // namespace quadriga::sparse
