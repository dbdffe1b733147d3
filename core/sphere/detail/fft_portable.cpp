// Stockham's self-sorting FFT, with one kernel for each factor of the length and one thread for each output.
// A sequence costs its length times the sum of those factors, so any length works and a large prime one is slow.
#include <numbers>
#include <utility>
#include <vector>

#include "quadriga/core/runtime/vector.hpp"
#include "quadriga/core/sphere/detail/cells.hpp"
#include "quadriga/core/sphere/detail/fft.hpp"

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

/// Widens real sequences to complex ones.
class StockhamReal final : public RealFft {
 public:
  StockhamReal(Exec const& exec, FftShape shape)
      : exec_(exec),
        shape_(shape),
        complex_(exec, shape),
        before_(allocate<Complex>("quadriga::sphere::fft_work", shape.length * shape.count)),
        after_(allocate<Complex>("quadriga::sphere::fft_work", shape.length * shape.count)) {}

  void forward(double const* values, Complex* spectra) override {
    Index const length = shape_.length, half = length / 2 + 1;
    Complex *const before = before_.data(), *const after = after_.data();
    Kokkos::parallel_for(
        "quadriga::sphere::fft_widen"_label, range(exec_, length * shape_.count),
        QUADRIGA_LAMBDA(Index i) { before[i] = values[i]; });
    complex_.forward(before, after);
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
    complex_.backward(before, after);
    Kokkos::parallel_for(
        "quadriga::sphere::fft_narrow"_label, range(exec_, length * shape_.count),
        QUADRIGA_LAMBDA(Index i) { values[i] = after[i].real(); });
  }

 private:
  Exec exec_;
  FftShape shape_;
  StockhamComplex complex_;
  Vector<Complex> before_, after_;
};

}  // namespace

FftLibrary portable_fft() { return library_of<StockhamComplex, StockhamReal>(); }

}  // namespace quadriga::sphere::detail
