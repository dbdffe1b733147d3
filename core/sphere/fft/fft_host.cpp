// FFTs by FFTW: one plan for a single sequence, which the threads share.
#include <fftw3.h>

#include <string>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/core/runtime/vector.hpp"
#include "quadriga/core/sphere/fft/fft.hpp"

namespace quadriga::sphere::detail {
namespace {

using Plan = std::unique_ptr<fftw_plan_s, decltype(&fftw_destroy_plan)>;

Plan own(fftw_plan plan, Index length) {
  if (plan == nullptr) throw SystemError("FFTW cannot plan a transform of length " + std::to_string(length));
  return {plan, &fftw_destroy_plan};
}

fftw_complex* as_fftw(Complex* values) { return reinterpret_cast<fftw_complex*>(values); }

/// Arrays to plan with. Plans are estimated, not measured, so that a result does not depend on the machine's load.
struct Samples {
  explicit Samples(Index length) : storage(allocate<Complex>("quadriga::sphere::fft_samples", 2 * length)) {}

  [[nodiscard]] fftw_complex* first() const { return as_fftw(storage.data()); }
  [[nodiscard]] fftw_complex* second() const { return first() + storage.size() / 2; }
  [[nodiscard]] double* reals() const { return reinterpret_cast<double*>(second()); }

  Vector<Complex> storage;
};

class FftwComplex final : public ComplexFft {
 public:
  FftwComplex(Exec const& exec, FftShape shape)
      : exec_(exec), shape_(shape), forward_(plan(FFTW_FORWARD)), backward_(plan(FFTW_BACKWARD)) {}

  void forward(Complex* from, Complex* to) override { run(forward_, from, to); }
  void backward(Complex* from, Complex* to) override { run(backward_, from, to); }

 private:
  [[nodiscard]] Plan plan(int sign) const {
    Samples const samples(shape_.length);
    return own(fftw_plan_dft_1d(static_cast<int>(shape_.length), samples.first(), samples.second(), sign,
                                FFTW_ESTIMATE | FFTW_DESTROY_INPUT),
               shape_.length);
  }

  void run(Plan const& plan, Complex* from, Complex* to) const {
    Kokkos::parallel_for("quadriga::sphere::fft"_label, range(exec_, shape_.count), [&](Index i) {
      fftw_execute_dft(plan.get(), as_fftw(from + i * shape_.length), as_fftw(to + i * shape_.length));
    });
  }

  Exec exec_;
  FftShape shape_;
  Plan forward_, backward_;
};

class FftwReal final : public RealFft {
 public:
  FftwReal(Exec const& exec, FftShape shape) : FftwReal(exec, shape, Samples(shape.length)) {}

  void forward(double const* values, Complex* spectra) override {
    // FFTW's signature has no const, but this kind of plan leaves its input alone.
    auto* const input = const_cast<double*>(values);
    Kokkos::parallel_for("quadriga::sphere::fft_from_real"_label, range(exec_, shape_.count), [&](Index i) {
      fftw_execute_dft_r2c(forward_.get(), input + i * shape_.length, spectrum(spectra, i));
    });
  }

  void backward(Complex* spectra, double* values) override {
    Kokkos::parallel_for("quadriga::sphere::fft_to_real"_label, range(exec_, shape_.count), [&](Index i) {
      fftw_execute_dft_c2r(backward_.get(), spectrum(spectra, i), values + i * shape_.length);
    });
  }

 private:
  FftwReal(Exec const& exec, FftShape shape, Samples const& samples)
      : exec_(exec),
        shape_(shape),
        forward_(own(fftw_plan_dft_r2c_1d(length(), samples.reals(), samples.first(), flags()), length())),
        backward_(own(fftw_plan_dft_c2r_1d(length(), samples.first(), samples.reals(), flags()), length())) {}

  [[nodiscard]] int length() const { return static_cast<int>(shape_.length); }
  [[nodiscard]] unsigned flags() const { return FFTW_ESTIMATE | (length() % 2 == 0 ? 0 : FFTW_UNALIGNED); }
  [[nodiscard]] fftw_complex* spectrum(Complex* spectra, Index i) const {
    return as_fftw(spectra + i * (shape_.length / 2 + 1));
  }

  Exec exec_;
  FftShape shape_;
  Plan forward_, backward_;
};

}  // namespace

FftLibrary native_fft() { return library_of<FftwComplex, FftwReal>(); }

}  // namespace quadriga::sphere::detail
