// Cyclic convolutions of the length 512 M, for M up to 8, by one block of a GPU. The data stay in its threads'
// registers.
//
// The FFT goes forward by decimation in frequency, in radices of 2 M, 16 and 16, and back the same way. So nothing is
// reordered. Thread u holds the elements u + 256 m of a sequence. After the first pass, each of the 2 M frequencies is
// a segment of 256 elements, which 16 threads of one warp transform. A block has 16 segments, and so takes several
// short sequences at a time. Real and imaginary parts go through shared memory in turn, since it has no room for both.
#pragma once

#include "quadriga/core/device/warp.hpp"
#include "quadriga/core/sphere/fft/butterfly.hpp"

namespace quadriga::sphere::detail::quartered {

inline constexpr int segment = 256, segments = 16, most_parts = segments / 2;

/// Four sequences of up to 256 M elements, as [sequence][m].
using Sequences = Complex[4][most_parts];

/// They do not fit into registers, so setting those that are not used to zero would be a waste of memory traffic.
union UnsetSequences {
  KOKKOS_FORCEINLINE_FUNCTION UnsetSequences() {}  // NOLINT(modernize-use-equals-default)
  Sequences sequences;
};

/// What the threads of a block do for four sequences of one length. All of them make each call.
class BlockConvolution {
 public:
  struct Shared {
    double cells[segments][16 * 17];  // The padding spreads a segment's rows over the banks.
  };

  /// `roots` has exp(-i pi u / (256 M)) as [M - 1][u], and `parts` is M.
  KOKKOS_FORCEINLINE_FUNCTION BlockConvolution(device::Block const& block, Shared& shared, Complex const* roots,
                                               int parts)
      : block_(block),
        shared_(shared),
        outer_root_(roots + (parts - 1) * segment + block.thread),
        inner_root_(roots + 2 * (block.thread % 16)),
        parts_(parts),
        together_(sequences_together(parts)),
        used_(2 * parts * together_) {}

  /// Pads each sequence with as many zeros, convolves it with one whose spectrum is `response`, and keeps its first
  /// half.
  KOKKOS_FORCEINLINE_FUNCTION void convolve(Sequences& x, Complex const* response) const {
    Complex const* const own_response = response + block_.thread % (32 * parts_);
    for (int first = 0; first < 4; first += together_) {
      Complex v[16], w[16];
      with_parts([&]<int M>() { enter<M>(x + first, v); });
      to_segments(v, w);
      if (warp_is_used()) {
        transform_segment(w, v);
        QUADRIGA_UNROLL
        for (int c = 0; c < 16; ++c) v[c] *= own_response[32 * parts_ * c];
        restore_segment(v, w);
      }
      from_segments(w, v);
      with_parts([&]<int M>() { leave<M>(v, x + first); });
    }
  }

  /// Stores the even or odd frequencies of the padded x[0], in the order in which convolve() takes a response.
  KOKKOS_FORCEINLINE_FUNCTION void store_spectrum(Sequences const& x, int parity, Complex* response) const {
    Complex v[16], w[16];
    with_parts([&]<int M>() { enter<M>(x, v); });
    to_segments(v, w);
    if (warp_is_used()) transform_segment(w, v);
    if (block_.thread < 32 * parts_ && block_.thread / 16 % 2 == parity) {
      QUADRIGA_UNROLL
      for (int c = 0; c < 16; ++c) response[32 * parts_ * c + block_.thread] = v[c];
    }
    block_.sync();
  }

 private:
  using Values = Complex[16];

  static constexpr int sequences_together(int parts) { return parts <= 2 ? 4 : parts <= 4 ? 2 : 1; }

  template <int M = 1, class Work>
  KOKKOS_FORCEINLINE_FUNCTION void with_parts(Work const& work) const {
    if constexpr (M < most_parts) {
      if (parts_ > M) return with_parts<M + 1>(work);
    }
    work.template operator()<M>();
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool warp_is_used() const {
    return block_.thread / device::warp_size * device::warp_size < 16 * used_;
  }

  /// Multiplies element j of each run of `Length` by root^j. Computing the powers costs less than loading them.
  template <int Length, int Runs>
  KOKKOS_FORCEINLINE_FUNCTION static void twiddle(Values& v, Complex const& root) {
    Complex const square = root * root;
    Complex powers[2]{square, root};
    QUADRIGA_UNROLL
    for (int j = 1; j < Length; ++j) {
      if (j > 2) powers[j % 2] *= square;
      QUADRIGA_UNROLL
      for (int run = 0; run < Runs; ++run) v[run * Length + j] *= powers[j % 2];
    }
  }

  /// The first pass. As half of its input is zero, its even and odd frequencies are two DFTs of the length M.
  template <int M>
  KOKKOS_FORCEINLINE_FUNCTION void enter(Complex const (*x)[most_parts], Values& v) const {
    QUADRIGA_UNROLL
    for (int s = 0; s < sequences_together(M); ++s) {
      QUADRIGA_UNROLL
      for (int odd = 0; odd < 2; ++odd) {
        Complex in[M], out[M];
        QUADRIGA_UNROLL
        for (int m = 0; m < M; ++m) in[m] = by_root<2 * M>(x[s][m], odd * m, -1);
        butterfly<M, 1>(in, out, -1);
        QUADRIGA_UNROLL
        for (int a = 0; a < M; ++a) v[2 * (M * s + a) + odd] = out[a];
      }
    }
    twiddle<2 * M, sequences_together(M)>(v, *outer_root_);
  }

  /// Its adjoint.
  template <int M>
  KOKKOS_FORCEINLINE_FUNCTION void leave(Values& v, Complex (*x)[most_parts]) const {
    twiddle<2 * M, sequences_together(M)>(v, conj(*outer_root_));
    QUADRIGA_UNROLL
    for (int s = 0; s < sequences_together(M); ++s) {
      Complex even[M], odd[M];
      butterfly<M, 2>(v + 2 * M * s, even, 1);
      butterfly<M, 2>(v + 2 * M * s + 1, odd, 1);
      QUADRIGA_UNROLL
      for (int m = 0; m < M; ++m) x[s][m] = even[m] + by_root<2 * M>(odd[m], m, 1);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static double& part(Complex& value, int which) {
    return which == 0 ? value.real() : value.imag();
  }

  /// This thread's element of segment g; and element [row][column] of its own segment.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double& across(int g) const {
    return shared_.cells[g][block_.thread + block_.thread / 16];
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double& within(int row, int column) const {
    return shared_.cells[block_.thread / 16][17 * row + column];
  }

  /// From one element of each segment to a column of one.
  KOKKOS_FORCEINLINE_FUNCTION void to_segments(Values& from, Values& to) const {
    QUADRIGA_UNROLL
    for (int which = 0; which < 2; ++which) {
      if (which == 1) block_.sync();
      QUADRIGA_UNROLL
      for (int g = 0; g < segments; ++g) {
        if (g < used_) across(g) = part(from[g], which);
      }
      block_.sync();
      if (!warp_is_used()) continue;
      QUADRIGA_UNROLL
      for (int row = 0; row < 16; ++row) part(to[row], which) = within(row, block_.thread % 16);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void from_segments(Values& from, Values& to) const {
    QUADRIGA_UNROLL
    for (int which = 0; which < 2; ++which) {
      if (which == 1) block_.sync();
      if (warp_is_used()) {
        QUADRIGA_UNROLL
        for (int row = 0; row < 16; ++row) within(row, block_.thread % 16) = part(from[row], which);
      }
      block_.sync();
      QUADRIGA_UNROLL
      for (int g = 0; g < segments; ++g) part(to[g], which) = g < used_ ? across(g) : 0;
    }
  }

  /// From a column of the segment to a row.
  KOKKOS_FORCEINLINE_FUNCTION void transpose(Values& v) const {
    device::Warp const warp(block_);
    QUADRIGA_UNROLL
    for (int which = 0; which < 2; ++which) {
      QUADRIGA_UNROLL
      for (int row = 0; row < 16; ++row) within(row, block_.thread % 16) = part(v[row], which);
      warp.sync();
      QUADRIGA_UNROLL
      for (int column = 0; column < 16; ++column) part(v[column], which) = within(block_.thread % 16, column);
      warp.sync();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void transform_segment(Values const& from, Values& to) const {
    Values middle;
    butterfly<16, 1>(from, middle, -1);
    twiddle<16, 1>(middle, *inner_root_);
    transpose(middle);
    butterfly<16, 1>(middle, to, -1);
  }

  KOKKOS_FORCEINLINE_FUNCTION void restore_segment(Values const& from, Values& to) const {
    Values middle;
    butterfly<16, 1>(from, middle, 1);
    transpose(middle);
    twiddle<16, 1>(middle, conj(*inner_root_));
    butterfly<16, 1>(middle, to, 1);
  }

  device::Block const& block_;
  Shared& shared_;
  Complex const *outer_root_, *inner_root_;
  int parts_, together_, used_;
};

}  // namespace quadriga::sphere::detail::quartered
