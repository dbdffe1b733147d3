// Short DFTs in registers.
#pragma once

#include <numbers>

#include "quadriga/core/device/hints.hpp"
#include "quadriga/core/sphere/grids/complex.hpp"

namespace quadriga::sphere::detail {

KOKKOS_FORCEINLINE_FUNCTION Complex turned(Complex const& value, Complex const& root, double sign) {
  return value * Complex(root.real(), sign * root.imag());
}

/// `value` times (sign i)^quarters.
KOKKOS_FORCEINLINE_FUNCTION Complex by_quarters(Complex const& value, int quarters, double sign) {
  Complex const half = quarters % 4 < 2 ? value : -value;
  return quarters % 2 == 0 ? half : Complex(-sign * half.imag(), sign * half.real());
}

/// exp(2 pi i j / N), as constants for the compiler.
template <int N>
struct Roots {
  constexpr Roots() {
    for (int j = 0; j < N; ++j) {
      int const quarters = (8 * j + N) / (2 * N);
      double const angle = std::numbers::pi / 2 * (4 * j - quarters * N) / N;
      double c = 1, s = 1;
      for (int n = 22; n > 0; n -= 2) {
        c = 1 - c * angle * angle / (n * (n - 1));
        s = 1 - s * angle * angle / (n * (n + 1));
      }
      double const around[5]{c, -s * angle, -c, s * angle, c};
      cos[j] = around[quarters];
      sin[j] = around[(quarters + 3) % 4];
    }
  }

  double cos[N]{}, sin[N]{};
};

/// `value` times exp(sign 2 pi i j / N), for a j that is known as the code is compiled.
template <int N>
KOKKOS_FORCEINLINE_FUNCTION Complex by_root(Complex const& value, int j, double sign) {
  constexpr Roots<N> roots;
  return 4 * j % N == 0 ? by_quarters(value, 4 * j / N, sign) : turned(value, {roots.cos[j], roots.sin[j]}, sign);
}

/// The DFT of every `Stride`th element from `in` on: by decimation in time, down to an odd length.
template <int Radix, int Stride>
KOKKOS_FORCEINLINE_FUNCTION void butterfly(Complex const* in, Complex* out, double sign) {
  constexpr int half = Radix / 2;
  constexpr Roots<Radix> roots;
  if constexpr (Radix % 2 == 1) {
    out[0] = in[0];
    QUADRIGA_UNROLL
    for (int k = 1; k <= half; ++k) {
      Complex even = in[0], odd = 0;
      QUADRIGA_UNROLL
      for (int j = 1; j <= half; ++j) {
        even += roots.cos[j * k % Radix] * (in[j * Stride] + in[(Radix - j) * Stride]);
        odd += roots.sin[j * k % Radix] * (in[j * Stride] - in[(Radix - j) * Stride]);
      }
      out[0] += in[k * Stride] + in[(Radix - k) * Stride];
      out[k] = even + by_quarters(odd, 1, sign);
      out[Radix - k] = even - by_quarters(odd, 1, sign);
    }
  } else {
    butterfly<half, 2 * Stride>(in, out, sign);
    butterfly<half, 2 * Stride>(in + Stride, out + half, sign);
    QUADRIGA_UNROLL
    for (int k = 0; k < half; ++k) {
      Complex const even = out[k], odd = out[half + k];
      if (4 * k % Radix == 0) {
        out[k] = even + by_quarters(odd, 4 * k / Radix, sign);
        out[half + k] = even - by_quarters(odd, 4 * k / Radix, sign);
      } else {  // Six fused multiply-adds.
        out[k] = even + roots.cos[k] * odd + roots.sin[k] * by_quarters(odd, 1, sign);
        out[half + k] = 2.0 * even - out[k];
      }
    }
  }
}

}  // namespace quadriga::sphere::detail
