#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "quadriga/core/runtime/index.hpp"

namespace quadriga {

/// Where part `part` of `parts` starts, when `total` elements are split into runs whose sizes differ by at most one.
constexpr Index even_split(Index total, Index parts, Index part) {
  Index const larger = total % parts;
  return total / parts * part + (part < larger ? part : larger);
}

/// Splits the indices [0, total) into one contiguous part for each rank. A part may be empty.
class Partition {
 public:
  /// Part r is [offsets[r], offsets[r + 1]), and offsets[0] is 0.
  explicit Partition(std::vector<Index> offsets = {0, 0}) : offsets_(std::move(offsets)) {}

  [[nodiscard]] static Partition even(Index total, int ranks) {
    std::vector<Index> offsets;
    for (int rank = 0; rank <= ranks; ++rank) offsets.push_back(even_split(total, ranks, rank));
    return Partition(std::move(offsets));
  }

  [[nodiscard]] static Partition from_counts(std::span<Index const> counts) {
    std::vector<Index> offsets{0};
    for (Index const count : counts) offsets.push_back(offsets.back() + count);
    return Partition(std::move(offsets));
  }

  [[nodiscard]] int ranks() const { return static_cast<int>(offsets_.size()) - 1; }
  [[nodiscard]] Index total() const { return offsets_.back(); }
  [[nodiscard]] Index first(int rank) const { return offsets_[rank]; }
  [[nodiscard]] Index count(int rank) const { return offsets_[rank + 1] - offsets_[rank]; }
  [[nodiscard]] std::span<Index const> offsets() const { return offsets_; }

  [[nodiscard]] int owner(Index index) const {
    return static_cast<int>(std::upper_bound(offsets_.begin(), offsets_.end(), index) - offsets_.begin()) - 1;
  }

  bool operator==(Partition const&) const = default;

 private:
  std::vector<Index> offsets_;
};

}  // namespace quadriga
