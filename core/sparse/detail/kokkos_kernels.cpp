// Kokkos Kernels runs on the default instance of the execution space, and so each call stands between two fences.
#include "quadriga/core/sparse/detail/kokkos_kernels.hpp"

#include <KokkosSparse_spgemm.hpp>
// The former defines what the latter uses.
#include <KokkosGraph_MIS2.hpp>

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

void sort_rows(Exec const& exec, LocalRows<double> const& rows, Index width) {
  exec.fence();
  if (length(rows.values) > 0) sort_crs_matrix(to_crs(rows, width));
  Kokkos::fence();
}

}  // namespace detail

Vector<std::int32_t> distant_vertices(Exec const& exec, Vector<Index> const& offsets,
                                      Vector<std::int32_t> const& neighbours) {
  exec.fence();
  Vector<std::int32_t> vertices = graph_d2_mis<Device>(offsets, neighbours);
  Kokkos::fence();
  return vertices;
}

}  // namespace quadriga::sparse
