#pragma once

#include <cstring>

#include "quadriga/core/graph/detail/blocks.hpp"

namespace quadriga::graph::detail {

/// Neighbouring threads of a block that work on one thing. All of them make each call together.
class Lanes {
 public:
  /// One thread alone.
  Lanes() = default;

  /// This thread's warp. The last of a block may be narrower than lane_count.
  KOKKOS_FUNCTION explicit Lanes(Block const& block)
      : lane_(block.thread % lane_count), width_(lesser(int{lane_count}, block.threads - block.thread + lane_)) {}

  [[nodiscard]] KOKKOS_FUNCTION int lane() const { return lane_count == 1 ? 0 : lane_; }
  [[nodiscard]] KOKKOS_FUNCTION int width() const { return lane_count == 1 ? 1 : width_; }
  [[nodiscard]] KOKKOS_FUNCTION bool leads() const { return lane() == 0; }

  /// This thread's group, when the lanes are cut into groups of `size`, a power of two that divides the width.
  [[nodiscard]] KOKKOS_FUNCTION Lanes split(int size) const {
    Lanes group;
    group.lane_ = lane_ & (size - 1);
    group.width_ = size;
    group.first_ = first_ + lane_ - group.lane_;
    return group;
  }

  /// A bit for each lane in which `condition` holds.
  [[nodiscard]] KOKKOS_FUNCTION std::uint32_t ballot(bool condition) const {
    if (width() == 1) return condition ? 1 : 0;
    return vote(members(), condition) >> first_;
  }

  [[nodiscard]] KOKKOS_FUNCTION bool any(bool condition) const { return ballot(condition) != 0; }

  /// The `value` of another lane.
  template <class T>
  [[nodiscard]] KOKKOS_FUNCTION T from(int lane, T value) const {
    static_assert(sizeof(T) % 4 == 0);
    if (width() == 1) return value;
    std::uint32_t words[sizeof(T) / 4];
    std::memcpy(words, &value, sizeof(T));
    for (std::uint32_t& word : words) word = swap_word(members(), word, first_ + lane);
    std::memcpy(static_cast<void*>(&value), words, sizeof(T));
    return value;
  }

  /// The sum of `value` over this lane and those before it.
  template <class T>
  [[nodiscard]] KOKKOS_FUNCTION T running_sum(T value) const {
    for (int distance = 1; distance < width(); distance *= 2) {
      T const other = from(greater(lane() - distance, 0), value);
      if (lane() >= distance) value += other;
    }
    return value;
  }

  template <class T>
  [[nodiscard]] KOKKOS_FUNCTION T sum(T value) const {
    return from(width() - 1, running_sum(value));
  }

  template <class T>
  [[nodiscard]] KOKKOS_FUNCTION T max(T value) const {
    for (int distance = 1; distance < width(); distance *= 2) {
      value = greater(value, from(greater(lane() - distance, 0), value));
    }
    return from(width() - 1, value);
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION std::uint32_t members() const { return ~0U >> (32 - width_) << first_; }

  int lane_ = 0, width_ = 1, first_ = 0;
};

template <class Length, class Work>
struct RowKernel {
  static constexpr Index longest_alone = 16;

  Length length_of;
  Work work;
  Index count;
  int per_warp;

  KOKKOS_FUNCTION void operator()(Block const& block, Unshared& /*shared*/) const {
    Lanes const lanes(block);
    IndexRange const own = share_of(block, ceil_div(count, per_warp) * lane_count);
    for (Index slot = own.first + block.thread; slot - lanes.lane() < own.end; slot += block.threads) {
      Index const first = slot / lane_count * per_warp, row = first + lanes.lane();
      bool const present = lanes.lane() < per_warp && row < count;
      bool const is_long = lane_count > 1 && present && length_of(row) > longest_alone;
      if (present && !is_long) work(row, Lanes());
      for (std::uint32_t left = lanes.ballot(is_long); left != 0; left &= left - 1)
        work(first + lowest_bit(left), lanes);
    }
  }
};

/// Calls work(row, lanes) for each of `count` rows: from one thread if length(row) is small, and else from a warp.
template <class Length, class Work>
void for_rows(Exec const& exec, std::string const& label, Index count, Length const& length_of, Work const& work) {
  if (count == 0) return;
  auto const per_warp = static_cast<int>(std::clamp<Index>(count * lane_count / exec.concurrency(), 1, lane_count));
  launch_blocks<Unshared>(exec, label, shape_for(exec, ceil_div(count, per_warp) * lane_count),
                          RowKernel<Length, Work>{length_of, work, count, per_warp});
}

/// The length of each row of a CSR array.
struct RowLengths {
  Index const* offsets;

  KOKKOS_FUNCTION Index operator()(Index row) const { return offsets[row + 1] - offsets[row]; }
};

template <class Work>
void for_rows(Exec const& exec, std::string const& label, Vector<Index> const& offsets, Work const& work) {
  for_rows(exec, label, length(offsets) - 1, RowLengths{offsets.data()}, work);
}

}  // namespace quadriga::graph::detail
