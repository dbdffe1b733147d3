// What the threads of a warp can do together. A kernel that uses only this runs at any width: 1 on a CPU, 32 or 64 on
// a GPU.
#pragma once

#include <cstring>

#include "quadriga/core/device/backends/select.hpp"
#include "quadriga/core/device/bits.hpp"
#include "quadriga/core/device/hints.hpp"

namespace quadriga::device {

inline constexpr int warp_size = backend::warp_size;

/// An unsigned integer with a bit for each lane.
using LaneMask = backend::LaneMask;

/// A thread's place in its launch: `index` of `count` blocks, and `thread` of `threads`, which are whole warps.
/// sync() waits for the block's threads, and sync_grid() for all blocks of a resident launch.
using Block = backend::Block;

/// The threads of one warp. All of them must make each call together.
class Warp {
 public:
  /// One thread alone, as a warp of width 1.
  Warp() = default;

  /// This thread's warp.
  KOKKOS_FORCEINLINE_FUNCTION explicit Warp(Block const& block) : block_(&block), width_(warp_size) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int width() const { return warp_size == 1 ? 1 : width_; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int lane() const {
    return width() == 1 ? 0 : block_->thread & (warp_size - 1);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool leads() const { return lane() == 0; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION LaneMask lanes_before() const { return (LaneMask{1} << lane()) - 1; }

  /// After this, each lane sees what the others have written to shared memory.
  KOKKOS_FORCEINLINE_FUNCTION void sync() const {
    if (width() > 1) block_->sync_warp();
  }

  /// A bit for each lane in which `condition` holds.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION LaneMask ballot(bool condition) const {
    return width() == 1 ? LaneMask{condition} : block_->ballot(condition);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool any(bool condition) const { return ballot(condition) != 0; }

  /// The `value` of another lane. T is a plain type whose size is a multiple of 4 bytes.
  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T shuffle(int lane, T value) const {
    return exchange<false>(lane, value);
  }

  /// The `value` of lane() ^ mask.
  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T shuffle_xor(int mask, T value) const {
    return exchange<true>(mask, value);
  }

  /// The sum of `value` over this lane and those before it.
  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T inclusive_sum(T value) const {
    if (width() == 1) return value;
    QUADRIGA_UNROLL
    for (int distance = 1; distance < warp_size; distance *= 2) {
      T const other = shuffle(greater(lane() - distance, 0), value);
      if (lane() >= distance) value += other;
    }
    return value;
  }

  /// The sum over each aligned group of `lanes` lanes, which is a power of two. All of a group get the same bits.
  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T group_sum(int lanes, T value) const {
    for (int mask = 1; mask < lanes; mask *= 2) value += shuffle_xor(mask, value);
    return value;
  }

  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T sum(T value) const {
    return combine(value, [](T a, T b) { return a += b; });
  }

  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T min(T value) const {
#ifdef QUADRIGA_WARP_MIN
    if constexpr (std::is_same_v<T, int>) {
      if (width() > 1) return QUADRIGA_WARP_MIN(value);
    }
#endif
    return combine(value, [](T a, T b) { return lesser(a, b); });
  }

  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T max(T value) const {
    return combine(value, [](T a, T b) { return greater(a, b); });
  }

 private:
  template <class T, class Combine>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T combine(T value, Combine const& of_two) const {
    if (width() == 1) return value;
    QUADRIGA_UNROLL
    for (int mask = 1; mask < warp_size; mask *= 2) value = of_two(value, shuffle_xor(mask, value));
    return value;
  }

  template <bool Xor, class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T exchange(int partner, T value) const {
    static_assert(sizeof(T) % 4 == 0);
    if (width() == 1) return value;
    constexpr int word_bytes = sizeof(T) % 8 == 0 ? 8 : 4;
    std::conditional_t<word_bytes == 8, std::uint64_t, std::uint32_t> words[sizeof(T) / word_bytes];
    std::memcpy(words, &value, sizeof(T));
    for (auto& word : words) word = Xor ? block_->shuffle_xor(word, partner) : block_->shuffle(word, partner);
    std::memcpy(static_cast<void*>(&value), words, sizeof(T));
    return value;
  }

  Block const* block_ = nullptr;
  int width_ = 1;
};

}  // namespace quadriga::device
