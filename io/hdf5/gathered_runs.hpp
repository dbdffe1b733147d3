#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "quadriga/core/runtime/communicator.hpp"

namespace quadriga::io::detail {

/// A dataset's items [first, first + count), counted in C order.
struct ItemsToWrite {
  Index first, count;
  void const* values;
};

/// Turns many short runs, which may interleave with those of other ranks, into a few long ones on each rank.
class GatheredRuns {
 public:
  /// An item has `width` bytes.
  explicit GatheredRuns(Index width) : width_(width) {}

  /// What a run adds to its items' bytes while it is held.
  static constexpr Index bytes_for_a_run = 2 * sizeof(Index);

  /// Keeps a copy. Of two that one rank gives for an item, the later counts.
  void add(ItemsToWrite const& run);

  /// Gives each rank one stretch of what all have added. The runs refer to this object. Collective.
  [[nodiscard]] std::vector<ItemsToWrite> gather(Communicator const& comm);

 private:
  void send_to_stretches(Communicator const& comm);

  Index width_;
  std::vector<IndexRange> runs_;
  std::vector<std::byte> bytes_;  ///< Of one run after another.
};

}  // namespace quadriga::io::detail
