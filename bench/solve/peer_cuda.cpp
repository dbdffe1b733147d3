// cuSPARSE gets 32-bit indices and its preprocessing, and the faster of its two CSR algorithms counts.
#include <cusparse.h>

#include <memory>

#include "bench/solve/peer.hpp"
#include "quadriga/core/runtime/stopwatch.hpp"

namespace quadriga::bench {
namespace {

void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw SystemError(std::string("cuSPARSE: ") + cusparseGetErrorString(status));
}

std::shared_ptr<cusparseDnVecDescr> describe(Vector<double> const& vector) {
  cusparseDnVecDescr_t description = nullptr;
  check(cusparseCreateDnVec(&description, length(vector), vector.data(), CUDA_R_64F));
  return {description, cusparseDestroyDnVec};
}

}  // namespace

char const* product_peer_name() { return "cuSPARSE"; }

double peer_product(Context const& context, sparse::Rows<double> const& a, Vector<double> const& x,
                    Vector<double> const& y) {
  auto const offsets = converted<std::int32_t>(context.exec(), a.offsets);
  auto const columns = converted<std::int32_t>(context.exec(), a.indices);
  cusparseHandle_t handle = nullptr;
  check(cusparseCreate(&handle));
  std::shared_ptr<cusparseContext> const owned(handle, cusparseDestroy);
  check(cusparseSetStream(handle, context.exec().cuda_stream()));
  auto const in = describe(x), out = describe(y);
  double const one = 1, none = 0;
  double best = HUGE_VAL;
  for (cusparseSpMVAlg_t const algorithm : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2}) {
    cusparseSpMatDescr_t matrix = nullptr;
    check(cusparseCreateCsr(&matrix, length(y), length(x), length(columns), offsets.data(), columns.data(),
                            a.values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                            CUDA_R_64F));
    std::shared_ptr<cusparseSpMatDescr> const kept(matrix, cusparseDestroySpMat);
    auto const call = [&](auto const function, auto const last) {
      check(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, in.get(), &none, out.get(), CUDA_R_64F,
                     algorithm, last));
    };
    std::size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes);
    auto const buffer = allocate<char>("quadriga::bench::buffer"_label, Index(bytes));
    call(cusparseSpMV_preprocess, buffer.data());
    auto const run = [&] {
      for (int i = 0; i < products_timed; ++i) call(cusparseSpMV, buffer.data());
    };
    best = std::min(best, median_seconds(context, 5, run) / products_timed);
  }
  return best;
}

}  // namespace quadriga::bench
