// A team kernel of Kokkos 3.4 gives up the first cache for shared memory. This one needs the cache, to hold x and the
// loads that are in flight, and takes half the time with it.
#include <bit>

#include "quadriga/core/runtime/detail/check_cuda.hpp"
#include "quadriga/core/sparse/detail/run_product.hpp"

namespace quadriga::sparse::detail {
namespace {

constexpr int run_threads = 256;

template <class T>
__global__ void __launch_bounds__(run_threads) multiply_runs_kernel(RunProduct<T> const product, int lane_bits) {
  Index const i = (Index{blockIdx.x} * run_threads + threadIdx.x) >> lane_bits;
  int const lane = int(threadIdx.x) & (product.lanes - 1);
  Run const own = i < product.count ? product.run(i) : Run{0, 0, 0};
  Wide<T> sum = product.part(own, lane);
  for (int distance = product.lanes / 2; distance > 0; distance /= 2) {
    if constexpr (is_complex<T>) {
      sum += Wide<T>(__shfl_xor_sync(~0U, sum.real(), distance), __shfl_xor_sync(~0U, sum.imag(), distance));
    } else {
      sum += __shfl_xor_sync(~0U, sum, distance);
    }
  }
  if (lane == 0 && i < product.count) product.store(own, sum);
}

}  // namespace

template <Scalar T>
void multiply_shared_runs(Exec const& exec, RunProduct<T> const& product) {
  Region const region("quadriga::sparse::multiply_long_rows"_label);
  auto const blocks = unsigned(ceil_div(product.count * product.lanes, run_threads));
  multiply_runs_kernel<<<blocks, run_threads, 0, exec.cuda_stream()>>>(product,
                                                                       std::countr_zero(unsigned(product.lanes)));
  quadriga::detail::check_cuda(cudaGetLastError(), "multiply_runs_kernel");
}

#define QUADRIGA_INSTANTIATE(T) template void multiply_shared_runs(Exec const&, RunProduct<T> const&);
QUADRIGA_EACH_SCALAR(QUADRIGA_INSTANTIATE)
#undef QUADRIGA_INSTANTIATE

}  // namespace quadriga::sparse::detail
