// Batches of unnormalised FFTs on device memory. Forward has the exponent -2 pi i j k / n.
// A plan allocates and a run does not. Runs are asynchronous, and take arrays that start at a multiple of 16 bytes.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <numbers>

#include "quadriga/core/runtime/kernel.hpp"
#include "quadriga/core/sphere/grids/complex.hpp"

namespace quadriga::sphere::detail {

inline bool is_aligned(double const* values) { return reinterpret_cast<std::uintptr_t>(values) % sizeof(Complex) == 0; }

/// exp(i pi numerator / denominator), for numerator >= 0.
KOKKOS_INLINE_FUNCTION Complex half_turns(Index numerator, Index denominator) {
  Index const nearest = (numerator + denominator) % (2 * denominator) - denominator;
  double const angle = std::numbers::pi * static_cast<double>(nearest) / static_cast<double>(denominator);
  return {math::cos(angle), math::sin(angle)};
}

/// `count` sequences of `length` elements, one after another.
struct FftShape {
  Index length, count;

  bool operator<(FftShape const& other) const {
    return length != other.length ? length < other.length : count < other.count;
  }
};

/// Both directions may overwrite `from`, which does not overlap `to`.
class ComplexFft {
 public:
  virtual ~ComplexFft() = default;
  virtual void forward(Complex* from, Complex* to) = 0;
  virtual void backward(Complex* from, Complex* to) = 0;
};

/// A sequence's spectrum has length / 2 + 1 elements. Going backward may overwrite it.
class RealFft {
 public:
  virtual ~RealFft() = default;
  virtual void forward(double const* values, Complex* spectra) = 0;
  virtual void backward(Complex* spectra, double* values) = 0;
};

/// One way of planning FFTs.
struct FftLibrary {
  std::unique_ptr<ComplexFft> (*complex)(Exec const&, FftShape);
  std::unique_ptr<RealFft> (*real)(Exec const&, FftShape);
};

template <class ComplexPlan, class RealPlan>
FftLibrary library_of() {
  return {[](Exec const& exec, FftShape shape) -> std::unique_ptr<ComplexFft> {
            return std::make_unique<ComplexPlan>(exec, shape);
          },
          [](Exec const& exec, FftShape shape) -> std::unique_ptr<RealFft> {
            return std::make_unique<RealPlan>(exec, shape);
          }};
}

/// In Kokkos alone.
[[nodiscard]] FftLibrary portable_fft();

/// FFTW on the host, cuFFT on CUDA, hipFFT on HIP if it is there, and the portable form on any other device.
[[nodiscard]] FftLibrary native_fft();

/// Elements in one batch: on the host what the threads' caches hold, and on a GPU a bound on the workspace.
[[nodiscard]] inline Index fft_batch_elements(Exec const& exec) {
  return runs_on_host ? Index{exec.concurrency()} << 14 : Index{1} << 25;
}

/// The sequences in one batch. It is even, so that a batch of odd real sequences ends at a multiple of 16 bytes.
[[nodiscard]] inline Index fft_batch_count(Exec const& exec, Index length) {
  Index const unit = runs_on_host ? 2 * Index{exec.concurrency()} : 2;
  return round_up(ceil_div(fft_batch_elements(exec), length), unit);
}

/// Makes one plan for each shape that it is asked for, and owns them.
template <class Fft>
class FftPlans {
 public:
  using Planner = std::unique_ptr<Fft> (*)(Exec const&, FftShape);

  Fft* get(Planner planner, Exec const& exec, FftShape shape) {
    auto& plan = plans_[shape];
    if (!plan) plan = planner(exec, shape);
    return plan.get();
  }

 private:
  std::map<FftShape, std::unique_ptr<Fft>> plans_;
};

}  // namespace quadriga::sphere::detail
