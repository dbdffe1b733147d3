// Counter-based random numbers: Philox4x32-10 (Salmon, Moraes, Dror and Shaw, SC 2011).
// A draw is a pure function of seed, index and step, so it is the same on every back end and rank count.
#pragma once

#include <Random123/philox.h>

#include <cstdint>

#include "quadriga/core/runtime/kokkos_compat.hpp"

namespace quadriga {

/// 128 random bits.
struct RandomBits {
  std::uint32_t word[4];

  /// Half 0 or 1 of the bits.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION std::uint64_t half(int which) const {
    return which == 0 ? std::uint64_t{word[0]} << 32 | word[1] : std::uint64_t{word[2]} << 32 | word[3];
  }

  /// Uniform in [0, 1), with 53 random bits from half 0 or 1.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double uniform(int which = 0) const {
    return static_cast<double>(half(which) >> 11) * 0x1p-53;
  }
};

/// The draw for a global `index`, such as a vertex, at a `step`, such as an iteration.
KOKKOS_INLINE_FUNCTION RandomBits random_bits(std::uint64_t seed, std::uint64_t index, std::uint64_t step = 0) {
  using Word = std::uint32_t;
  philox4x32_ctr_t const counter{{Word(index), Word(index >> 32), Word(step), Word(step >> 32)}};
  philox4x32_key_t const key{{Word(seed), Word(seed >> 32)}};
  philox4x32_ctr_t const bits = philox4x32_R(10, counter, key);
  return {{bits.v[0], bits.v[1], bits.v[2], bits.v[3]}};
}

}  // namespace quadriga
