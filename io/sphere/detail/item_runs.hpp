#pragma once

#include <vector>

#include "quadriga/core/runtime/index.hpp"

namespace quadriga::io::detail {

/// A map's items [first, first + count), as a file numbers them, which lie in memory from `place` on.
struct ItemRun {
  Index first, count, place;
};

/// Adds a run, or lengthens the last one if it follows on from that both in the file and in memory.
inline void add_run(std::vector<ItemRun>& runs, ItemRun const& run) {
  ItemRun* const last = runs.empty() ? nullptr : &runs.back();
  if (last != nullptr && last->first + last->count == run.first && last->place + last->count == run.place) {
    last->count += run.count;
  } else if (run.count > 0) {
    runs.push_back(run);
  }
}

}  // namespace quadriga::io::detail
