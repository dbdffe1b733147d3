// cuSPARSE has no search of its own, so the peer's is the textbook one: a sparse product for each level.
#include <cusparse.h>

#include <memory>

#include "bench/graph/peers.hpp"
#include "quadriga/core/runtime/stopwatch.hpp"

namespace quadriga::bench {
namespace {

void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw SystemError(std::string("cuSPARSE: ") + cusparseGetErrorString(status));
}

std::shared_ptr<cusparseContext> make_handle(Exec const& exec) {
  cusparseHandle_t handle = nullptr;
  check(cusparseCreate(&handle));
  std::shared_ptr<cusparseContext> owned(handle, cusparseDestroy);
  check(cusparseSetStream(handle, exec.cuda_stream()));
  return owned;
}

std::shared_ptr<cusparseDnVecDescr> describe(Vector<float> const& vector) {
  cusparseDnVecDescr_t description = nullptr;
  check(cusparseCreateDnVec(&description, length(vector), vector.data(), CUDA_R_32F));
  return {description, cusparseDestroyDnVec};
}

/// Makes the unreached vertices that were `hit` the new frontier, and returns how many there are.
Index next_level(Exec const& exec, Vector<float> const& hit, Vector<float> const& frontier,
                 Vector<std::int32_t> const& depth, int level, graph::Vertex source) {
  Index found = 0;
  Kokkos::parallel_reduce(
      "quadriga::bench::next_level"_label, range(exec, length(depth)),
      KOKKOS_LAMBDA(Index i, Index & sum) {
        bool const is_new = level == 0 ? i == source : depth(i) < 0 && hit(i) > 0;
        if (is_new || level == 0) depth(i) = is_new ? level : -1;
        frontier(i) = is_new ? 1 : 0;
        sum += is_new ? 1 : 0;
      },
      found);
  return found;
}

}  // namespace

std::string peer_name() { return "cuSPARSE"; }

double peer_csr_to_coo(Context const& context, Vector<std::int32_t> const& offsets, Vector<std::int32_t> const& rows) {
  auto const handle = make_handle(context.exec());
  return median_seconds(context, 11, [&] {
    check(cusparseXcsr2coo(handle.get(), offsets.data(), static_cast<int>(length(rows)),
                           static_cast<int>(length(offsets) - 1), rows.data(), CUSPARSE_INDEX_BASE_ZERO));
  });
}

PeerSearch peer_search(Context const& context, graph::Graph const& graph) {
  Index const vertices = graph.out.rows(), arcs = graph.out.arcs();
  if (arcs > graph::max_vertices) return {};
  Exec const exec = context.exec();
  auto const wide = to_host(exec, graph.out.offsets);
  auto const offsets = to_device(exec, "quadriga::bench::offsets", std::vector<std::int32_t>(wide.begin(), wide.end()));
  auto const ones = allocate<float>("quadriga::bench::ones", arcs);
  fill(exec, ones, 1);
  auto const frontier = zeros<float>(exec, "quadriga::bench::frontier", vertices);
  auto const hit = zeros<float>(exec, "quadriga::bench::hit", vertices);
  cusparseSpMatDescr_t description = nullptr;
  check(cusparseCreateCsr(&description, vertices, vertices, arcs, offsets.data(), graph.out.neighbors.data(),
                          ones.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
  std::shared_ptr<cusparseSpMatDescr> const matrix(description, cusparseDestroySpMat);
  auto const handle = make_handle(exec);
  auto const x = describe(frontier), y = describe(hit);
  float const one = 1, none = 0;
  std::size_t bytes = 0;
  check(cusparseSpMV_bufferSize(handle.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix.get(), x.get(), &none,
                                y.get(), CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
  auto const buffer = allocate<char>("quadriga::bench::buffer", static_cast<Index>(bytes));
  return [=, kept = std::pair(offsets, ones)](graph::Vertex source, Vector<std::int32_t> const& depth) {
    for (int level = 0; next_level(exec, hit, frontier, depth, level, source) > 0; ++level) {
      check(cusparseSpMV(handle.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix.get(), x.get(), &none, y.get(),
                         CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, buffer.data()));
    }
  };
}

}  // namespace quadriga::bench
