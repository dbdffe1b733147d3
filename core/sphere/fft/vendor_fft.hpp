// FFTs by cuFFT or hipFFT, which differ only in their prefix. The file that includes this defines the macros for it.
// They run on the context's stream. Work areas are views, so that they count towards a run's memory.
#pragma once

#include <string>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/core/runtime/vector.hpp"
#include "quadriga/core/sphere/fft/fft.hpp"

namespace quadriga::sphere::detail::vendor {

inline void check(QUADRIGA_FFT(Result) status, char const* call) {
  if (status != QUADRIGA_FFT_CONSTANT(SUCCESS))
    throw SystemError(std::string("the FFT's ") + call + " failed with status " + std::to_string(status));
}

inline QUADRIGA_FFT(DoubleComplex) * as_vendors(Complex* values) {
  return reinterpret_cast<QUADRIGA_FFT(DoubleComplex)*>(values);
}

class Plan {
 public:
  Plan(Exec const& exec, FftShape shape, QUADRIGA_FFT(Type) type) : Plan() {
    long long length = shape.length;
    std::size_t work_bytes = 0;
    check(QUADRIGA_FFT(SetAutoAllocation)(handle_, 0), "SetAutoAllocation");
    check(
        QUADRIGA_FFT(MakePlanMany64)(handle_, 1, &length, nullptr, 1, 0, nullptr, 1, 0, type, shape.count, &work_bytes),
        "MakePlanMany64");
    check(QUADRIGA_FFT(SetStream)(handle_, QUADRIGA_FFT_STREAM(exec)), "SetStream");
    if (work_bytes == 0) return;
    work_ = allocate<char>("quadriga::sphere::fft_work", static_cast<Index>(work_bytes));
    check(QUADRIGA_FFT(SetWorkArea)(handle_, work_.data()), "SetWorkArea");
  }
  Plan(Plan const&) = delete;
  Plan& operator=(Plan const&) = delete;
  ~Plan() { QUADRIGA_FFT(Destroy)(handle_); }

  [[nodiscard]] QUADRIGA_FFT(Handle) get() const { return handle_; }

 private:
  Plan() { check(QUADRIGA_FFT(Create)(&handle_), "Create"); }

  QUADRIGA_FFT(Handle) handle_{};
  Vector<char> work_;
};

class ComplexPlan final : public ComplexFft {
 public:
  ComplexPlan(Exec const& exec, FftShape shape) : plan_(exec, shape, QUADRIGA_FFT_CONSTANT(Z2Z)) {}

  void forward(Complex* from, Complex* to) override { run(from, to, -1); }
  void backward(Complex* from, Complex* to) override { run(from, to, 1); }

 private:
  void run(Complex* from, Complex* to, int sign) const {
    Region const region("quadriga::sphere::fft"_label);
    check(QUADRIGA_FFT(ExecZ2Z)(plan_.get(), as_vendors(from), as_vendors(to), sign), "ExecZ2Z");
  }

  Plan plan_;
};

template <bool KeepsInput>
class RealPlan final : public RealFft {
 public:
  RealPlan(Exec const& exec, FftShape shape)
      : forward_(exec, shape, QUADRIGA_FFT_CONSTANT(D2Z)),
        backward_(exec, shape, QUADRIGA_FFT_CONSTANT(Z2D)),
        exec_(exec),
        input_(allocate<double>("quadriga::sphere::fft_work", KeepsInput ? 0 : shape.length * shape.count)) {}

  void forward(double const* values, Complex* spectra) override {
    Region const region("quadriga::sphere::fft"_label);
    copy(exec_, input_, std::span(values, input_.size()));
    check(QUADRIGA_FFT(ExecD2Z)(forward_.get(), KeepsInput ? const_cast<double*>(values) : input_.data(),
                                as_vendors(spectra)),
          "ExecD2Z");
  }

  void backward(Complex* spectra, double* values) override {
    Region const region("quadriga::sphere::fft"_label);
    check(QUADRIGA_FFT(ExecZ2D)(backward_.get(), as_vendors(spectra), values), "ExecZ2D");
  }

 private:
  Plan forward_, backward_;
  Exec exec_;
  Vector<double> input_;
};

}  // namespace quadriga::sphere::detail::vendor
