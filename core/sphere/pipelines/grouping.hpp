#pragma once

#include "quadriga/core/sphere/batch_stream.hpp"
#include "quadriga/core/sphere/pipelines/task.hpp"

namespace quadriga::sphere::detail {

/// How many entries share their recurrences, and how many are on the device at a time.
struct Grouping {
  Index group, chunk;
  bool short_of_memory = false;
};

/// The whole batch or the chunk that was asked for if that fits in memory, and else a stream of chunks.
/// Throws InputError if one entry does not fit, or the chunk that was asked for. Collective.
[[nodiscard]] Grouping choose_grouping(Assignment const& assignment, Task const& task);

}  // namespace quadriga::sphere::detail
