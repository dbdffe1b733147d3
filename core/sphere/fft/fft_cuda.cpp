// FFTs by cuFFT, on the context's stream. Work areas are views, so that they count towards a run's memory.
#include <cufft.h>

#include <string>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/core/runtime/vector.hpp"
#include "quadriga/core/sphere/fft/fft.hpp"

namespace quadriga::sphere::detail {
namespace {

void check(cufftResult status, char const* call) {
  if (status != CUFFT_SUCCESS) throw SystemError(std::string(call) + " failed with status " + std::to_string(status));
}

cufftDoubleComplex* as_cufft(Complex* values) { return reinterpret_cast<cufftDoubleComplex*>(values); }

class Plan {
 public:
  Plan(Exec const& exec, FftShape shape, cufftType type) : Plan() {
    long long length = shape.length;
    std::size_t work_bytes = 0;
    check(cufftSetAutoAllocation(handle_, 0), "cufftSetAutoAllocation");
    check(cufftMakePlanMany64(handle_, 1, &length, nullptr, 1, 0, nullptr, 1, 0, type, shape.count, &work_bytes),
          "cufftMakePlanMany64");
    check(cufftSetStream(handle_, exec.cuda_stream()), "cufftSetStream");
    if (work_bytes == 0) return;
    work_ = allocate<char>("quadriga::sphere::fft_work", static_cast<Index>(work_bytes));
    check(cufftSetWorkArea(handle_, work_.data()), "cufftSetWorkArea");
  }
  Plan(Plan const&) = delete;
  Plan& operator=(Plan const&) = delete;
  ~Plan() { cufftDestroy(handle_); }

  [[nodiscard]] cufftHandle get() const { return handle_; }

 private:
  Plan() { check(cufftCreate(&handle_), "cufftCreate"); }

  cufftHandle handle_ = 0;
  Vector<char> work_;
};

class CufftComplex final : public ComplexFft {
 public:
  CufftComplex(Exec const& exec, FftShape shape) : plan_(exec, shape, CUFFT_Z2Z) {}

  void forward(Complex* from, Complex* to) override { run(from, to, CUFFT_FORWARD); }
  void backward(Complex* from, Complex* to) override { run(from, to, CUFFT_INVERSE); }

 private:
  void run(Complex* from, Complex* to, int direction) const {
    Region const region("quadriga::sphere::fft"_label);
    check(cufftExecZ2Z(plan_.get(), as_cufft(from), as_cufft(to), direction), "cufftExecZ2Z");
  }

  Plan plan_;
};

class CufftReal final : public RealFft {
 public:
  CufftReal(Exec const& exec, FftShape shape) : forward_(exec, shape, CUFFT_D2Z), backward_(exec, shape, CUFFT_Z2D) {}

  void forward(double const* values, Complex* spectra) override {
    Region const region("quadriga::sphere::fft"_label);
    // cuFFT's signature has no const, but out of place this direction leaves its input alone.
    check(cufftExecD2Z(forward_.get(), const_cast<double*>(values), as_cufft(spectra)), "cufftExecD2Z");
  }

  void backward(Complex* spectra, double* values) override {
    Region const region("quadriga::sphere::fft"_label);
    check(cufftExecZ2D(backward_.get(), as_cufft(spectra), values), "cufftExecZ2D");
  }

 private:
  Plan forward_, backward_;
};

}  // namespace

FftLibrary native_fft() { return library_of<CufftComplex, CufftReal>(); }

}  // namespace quadriga::sphere::detail
