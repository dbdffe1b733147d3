// Stockham's self-sorting FFT, with one kernel for each factor of the length and one thread for each output.
// A sequence costs its length times the sum of those factors, so a length with a large one takes Bluestein's method.
#include <algorithm>
#include <bit>
#include <numbers>
#include <utility>
#include <vector>

#include "quadriga/core/runtime/vector.hpp"
#include "quadriga/core/sphere/detail/cells.hpp"
#include "quadriga/core/sphere/fft/fft.hpp"

namespace quadriga::sphere::detail {
namespace {

std::vector<int> radices_of(int length) {
  std::vector<int> radices;
  for (; length % 4 == 0; length /= 4) radices.push_back(4);
  for (int radix = 2; length > 1; ++radix) {
    for (; length % radix == 0; length /= radix) radices.push_back(radix);
  }
  return radices;
}

/// exp(2 pi i j / length) for each j.
std::vector<Complex> roots_of_unity(Index length) {
  std::vector<Complex> roots;
  for (Index j = 0; j < length; ++j) {
    long double const angle = 2 * std::numbers::pi_v<long double> * j / length;
    roots.emplace_back(static_cast<double>(std::cos(angle)), static_cast<double>(std::sin(angle)));
  }
  return roots;
}

class StockhamComplex final : public ComplexFft {
 public:
  StockhamComplex(Exec const& exec, FftShape shape)
      : exec_(exec),
        shape_(shape),
        radices_(radices_of(static_cast<int>(shape.length))),
        roots_(to_device(exec, "quadriga::sphere::fft_roots", roots_of_unity(shape.length))) {}

  void forward(Complex* from, Complex* to) override { run(from, to, -1); }
  void backward(Complex* from, Complex* to) override { run(from, to, 1); }

  void run(Complex* from, Complex* to, double sign) const {
    int done = 1;
    for (int const radix : radices_) {
      combine(from, to, done, radix, sign);
      std::swap(from, to);
      done *= radix;
    }
    if (radices_.size() % 2 == 0) {
      quadriga::detail::copy_bytes(exec_, to, from, shape_.length * shape_.count * Index{sizeof(Complex)});
    }
  }

  /// Makes transforms of length done * radix from those of length done.
  void combine(Complex const* from, Complex* to, int done, int radix, double sign) const {
    int const length = static_cast<int>(shape_.length), span = done * radix;
    Complex const* const roots = roots_.data();
    for_each_cell(
        "quadriga::sphere::fft_combine"_label, exec_, shape_.count, length, QUADRIGA_LAMBDA(Index row, int output) {
          Complex const* const inputs = from + row * length + (output / span * done + output % done);
          int const turn = output % span * (length / span);
          Complex sum = 0;
          for (int input = 0, root = 0; input < length; input += length / radix) {
            sum += inputs[input] * Complex(roots[root].real(), sign * roots[root].imag());
            root += root + turn < length ? turn : turn - length;
          }
          to[row * length + output] = sum;
        });
  }

 private:
  Exec exec_;
  FftShape shape_;
  std::vector<int> radices_;
  Vector<Complex> roots_;
};

/// With w_j = exp(i pi j^2 / n), the backward transform is w_k times the convolution of x_j w_j with conj(w).
/// The forward one is that of the conjugate, conjugated.
class BluesteinComplex final : public ComplexFft {
 public:
  /// Takes a quarter of the sequences at a time, as padding may make them four times as long.
  BluesteinComplex(Exec const& exec, FftShape shape)
      : exec_(exec),
        shape_(shape),
        padded_{static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(2 * shape.length))),
                ceil_div(shape.count, 4)},
        fft_(exec, padded_),
        before_(zeros<Complex>(exec, "quadriga::sphere::fft_work", padded_.length * padded_.count)),
        after_(allocate<Complex>("quadriga::sphere::fft_work", length(before_))),
        response_(allocate<Complex>("quadriga::sphere::fft_response", padded_.length)) {
    std::vector<Complex> chirp, wrapped(padded_.length);
    for (Index j = 0; j < shape.length; ++j) {
      chirp.push_back(half_turns(j * j, shape.length));
      wrapped[j] = wrapped[(padded_.length - j) % padded_.length] =
          conj(chirp[j]) / static_cast<double>(padded_.length);
    }
    copy(exec, before_, wrapped);
    fft_.forward(before_.data(), after_.data());
    copy(exec, response_, slice(after_, 0, padded_.length));
    chirp_ = to_device(exec, "quadriga::sphere::fft_chirp", chirp);
  }

  void forward(Complex* from, Complex* to) override { run(from, to, true); }
  void backward(Complex* from, Complex* to) override { run(from, to, false); }

  void run(Complex const* from, Complex* to, bool conjugate) {
    Index const size = shape_.length, padded = padded_.length;
    Complex const *const chirp = chirp_.data(), *const response = response_.data();
    Complex *const before = before_.data(), *const after = after_.data();
    for (Index first = 0; first < shape_.count; first += padded_.count) {
      Index const count = std::min(padded_.count, shape_.count - first);
      for_each_cell(
          "quadriga::sphere::fft_pad"_label, exec_, padded_.count, padded, QUADRIGA_LAMBDA(Index row, int j) {
            Complex const value = row < count && j < size ? from[(first + row) * size + j] : Complex(0);
            before[row * padded + j] = (conjugate ? conj(value) : value) * chirp[j < size ? j : 0];
          });
      fft_.forward(before, after);
      for_each_cell(
          "quadriga::sphere::fft_convolve"_label, exec_, count, padded,
          QUADRIGA_LAMBDA(Index row, int k) { after[row * padded + k] *= response[k]; });
      fft_.backward(after, before);
      for_each_cell(
          "quadriga::sphere::fft_cut"_label, exec_, count, size, QUADRIGA_LAMBDA(Index row, int k) {
            Complex const value = before[row * padded + k] * chirp[k];
            to[(first + row) * size + k] = conjugate ? conj(value) : value;
          });
    }
  }

 private:
  Exec exec_;
  FftShape shape_, padded_;
  StockhamComplex fft_;
  Vector<Complex> before_, after_, response_, chirp_;
};

std::unique_ptr<ComplexFft> plan_portable_complex(Exec const& exec, FftShape shape) {
  constexpr int largest_radix = 100;  // About where the two methods cost the same.
  std::vector<int> const radices = radices_of(static_cast<int>(shape.length));
  if (!radices.empty() && radices.back() > largest_radix) return std::make_unique<BluesteinComplex>(exec, shape);
  return std::make_unique<StockhamComplex>(exec, shape);
}

/// Widens real sequences to complex ones.
class WidenedReal final : public RealFft {
 public:
  WidenedReal(Exec const& exec, FftShape shape)
      : exec_(exec),
        shape_(shape),
        complex_(plan_portable_complex(exec, shape)),
        before_(allocate<Complex>("quadriga::sphere::fft_work", shape.length * shape.count)),
        after_(allocate<Complex>("quadriga::sphere::fft_work", shape.length * shape.count)) {}

  void forward(double const* values, Complex* spectra) override {
    Index const length = shape_.length, half = length / 2 + 1;
    Complex *const before = before_.data(), *const after = after_.data();
    Kokkos::parallel_for(
        "quadriga::sphere::fft_widen"_label, range(exec_, length * shape_.count),
        QUADRIGA_LAMBDA(Index i) { before[i] = values[i]; });
    complex_->forward(before, after);
    for_each_cell(
        "quadriga::sphere::fft_halve"_label, exec_, shape_.count, half,
        QUADRIGA_LAMBDA(Index row, int k) { spectra[row * half + k] = after[row * length + k]; });
  }

  void backward(Complex* spectra, double* values) override {
    Index const length = shape_.length, half = length / 2 + 1;
    Complex *const before = before_.data(), *const after = after_.data();
    for_each_cell(
        "quadriga::sphere::fft_mirror"_label, exec_, shape_.count, length, QUADRIGA_LAMBDA(Index row, int k) {
          before[row * length + k] = k < half ? spectra[row * half + k] : conj(spectra[row * half + length - k]);
        });
    complex_->backward(before, after);
    Kokkos::parallel_for(
        "quadriga::sphere::fft_narrow"_label, range(exec_, length * shape_.count),
        QUADRIGA_LAMBDA(Index i) { values[i] = after[i].real(); });
  }

 private:
  Exec exec_;
  FftShape shape_;
  std::unique_ptr<ComplexFft> complex_;
  Vector<Complex> before_, after_;
};

}  // namespace

FftLibrary portable_fft() { return {plan_portable_complex, library_of<StockhamComplex, WidenedReal>().real}; }

}  // namespace quadriga::sphere::detail
