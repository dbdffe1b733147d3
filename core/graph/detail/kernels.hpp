// Small parts that many graph kernels share.
#pragma once

#include <cstdint>

#include "quadriga/core/runtime/kernel_lambda.hpp"
#include "quadriga/core/device/hints.hpp"
#include "quadriga/core/sparse/detail/kernels.hpp"
#include "quadriga/core/sparse/detail/runs.hpp"

namespace quadriga::graph::detail {

using sparse::detail::draw;
using sparse::detail::last_at_most;
using sparse::detail::lesser;
using sparse::detail::max_over;
using sparse::detail::offsets_of;
using sparse::detail::room;
using sparse::detail::same_bits;
using sparse::detail::sum_over;
using sparse::detail::tabulate;

/// The 64-bit type whose atomic addition is one instruction on every device.
using Counter = unsigned long long;

template <class T>
KOKKOS_INLINE_FUNCTION T greater(T a, T b) {
  return a < b ? b : a;
}

KOKKOS_INLINE_FUNCTION int count_bits(std::uint32_t bits) {
  bits -= bits >> 1 & 0x55555555U;
  bits = (bits & 0x33333333U) + (bits >> 2 & 0x33333333U);
  return static_cast<int>(((bits + (bits >> 4)) & 0x0f0f0f0fU) * 0x01010101U >> 24);
}

/// The place of the lowest set bit. There must be one.
KOKKOS_INLINE_FUNCTION int lowest_bit(std::uint32_t bits) { return count_bits(~bits & (bits - 1)); }

/// Whether bit `index` of a bitmap is set.
KOKKOS_INLINE_FUNCTION bool has_bit(std::uint32_t const* words, std::int32_t index) {
  return (words[index >> 5] >> (index & 31) & 1) != 0;
}

/// Sets it atomically, and returns whether it was clear.
KOKKOS_INLINE_FUNCTION bool set_bit(std::uint32_t* words, std::int32_t index) {
  std::uint32_t const bit = 1U << (index & 31);
  return (Kokkos::atomic_fetch_or(&words[index >> 5], bit) & bit) == 0;
}

}  // namespace quadriga::graph::detail
