// Bit masks, bitmaps and hashes, for kernels.
#pragma once

#include <bit>
#include <cstdint>

#include "quadriga/core/runtime/kernel.hpp"

namespace quadriga::device {

/// `Bits` is an unsigned integer of 32 or 64 bits.
template <class Bits>
KOKKOS_INLINE_FUNCTION int popcount(Bits bits) {
  constexpr Bits ones = ~Bits{0};
  bits -= bits >> 1 & ones / 3;
  bits = (bits & ones / 5) + (bits >> 2 & ones / 5);
  return static_cast<int>(((bits + (bits >> 4)) & ones / 17) * (ones / 255) >> (8 * sizeof(Bits) - 8));
}

/// The place of the lowest set bit. There must be one.
template <class Bits>
KOKKOS_INLINE_FUNCTION int lowest_bit(Bits bits) {
  return popcount(~bits & (bits - 1));
}

/// The place of the highest, which is a float's exponent. The bit below it is cleared, so that it cannot round up.
template <class Bits>
KOKKOS_INLINE_FUNCTION int highest_bit(Bits bits) {
  return (std::bit_cast<std::int32_t>(static_cast<float>(bits & ~(bits >> 1))) >> 23) - 127;
}

/// Whether bit `index` of a bitmap is set.
KOKKOS_INLINE_FUNCTION bool has_bit(std::uint32_t const* words, std::int32_t index) {
  return (words[index >> 5] >> (index & 31) & 1) != 0;
}

/// The finaliser of SplitMix64 (Steele, Lea and Flood, OOPSLA 2014): a bijection that mixes all bits.
KOKKOS_INLINE_FUNCTION std::uint64_t hash(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

/// Element `index` of the SplitMix64 sequence that starts from `key`.
KOKKOS_INLINE_FUNCTION std::uint64_t split_mix(std::uint64_t key, std::uint64_t index) {
  return hash(key + (index + 1) * 0x9e3779b97f4a7c15);
}

}  // namespace quadriga::device
