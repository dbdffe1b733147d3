#include "quadriga/core/runtime/detail/check_cuda.hpp"
#include "quadriga/core/runtime/detail/device.hpp"
#include "quadriga/core/runtime/vector.hpp"

namespace quadriga::detail {
namespace {

class CudaStream : public Stream {
 public:
  // Kokkos copies some of its own state on the default stream when a kernel first launches, which may be while this
  // stream is being recorded. That is an error unless the two are independent.
  CudaStream() { check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "cudaStreamCreateWithFlags"); }
  CudaStream(CudaStream const&) = delete;
  CudaStream& operator=(CudaStream const&) = delete;
  ~CudaStream() override { cudaStreamDestroy(stream_); }

  [[nodiscard]] Exec exec() const override {
    Exec instance(stream_);
    // Kokkos 3.4 makes every kernel, a library's too, give up its L1 cache for shared memory.
    check_cuda(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone), "cudaDeviceSetCacheConfig");
    return instance;
  }

 private:
  cudaStream_t stream_ = nullptr;
};

class CudaGraph : public Recording {
 public:
  CudaGraph(cudaStream_t stream, std::function<void()> const& launches) : stream_(stream) {
    cudaGraph_t graph = nullptr;
    check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "cudaStreamBeginCapture");
    try {
      launches();
    } catch (...) {
      if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) cudaGraphDestroy(graph);
      throw;
    }
    check_cuda(cudaStreamEndCapture(stream, &graph), "cudaStreamEndCapture");
    std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)> const owner(graph, cudaGraphDestroy);
    check_cuda(cudaGraphInstantiateWithFlags(&graph_, graph, 0), "cudaGraphInstantiateWithFlags");
  }
  CudaGraph(CudaGraph const&) = delete;
  CudaGraph& operator=(CudaGraph const&) = delete;
  ~CudaGraph() override { cudaGraphExecDestroy(graph_); }

  void launch() const override { check_cuda(cudaGraphLaunch(graph_, stream_), "cudaGraphLaunch"); }

 private:
  cudaStream_t stream_;
  cudaGraphExec_t graph_ = nullptr;
};

}  // namespace

std::optional<int> count_devices() {
  int count = 0;
  if (cudaError_t const status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    throw SystemError(std::string("this is the CUDA build, and it finds no GPU: ") + cudaGetErrorString(status));
  }
  return count;
}

std::string device_name() { return Exec().cuda_device_prop().name; }

Index device_identity() {
  cudaDeviceProp const& device = Exec().cuda_device_prop();
  return Index{device.pciDomainID} << 32 | device.pciBusID << 16 | device.pciDeviceID;
}

std::optional<double> free_device_bytes() {
  std::size_t free = 0, total = 0;
  check_cuda(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  return static_cast<double>(free);
}

void copy_bytes(Exec const& exec, void* to, void const* from, Index bytes) {
  if (bytes > 0) check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, exec.cuda_stream()), "cudaMemcpyAsync");
}

void zero_bytes(Exec const& exec, void* to, Index bytes) {
  if (bytes > 0) check_cuda(cudaMemsetAsync(to, 0, bytes, exec.cuda_stream()), "cudaMemsetAsync");
}

std::unique_ptr<Stream> make_stream() { return std::make_unique<CudaStream>(); }

std::unique_ptr<Recording> record(Exec const& exec, std::function<void()> const& launches) {
  return std::make_unique<CudaGraph>(exec.cuda_stream(), launches);
}

}  // namespace quadriga::detail
