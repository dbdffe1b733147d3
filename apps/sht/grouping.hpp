#pragma once

#include <optional>

#include "apps/sht/task.hpp"

namespace quadriga::app::sht {

/// How many entries share their recurrences, and how many are on the device at a time.
struct Grouping {
  Index group, chunk;
};

/// The whole batch or `asked_chunk` if that fits in memory, and else a stream of chunks. With `stores`, outputs come
/// back to the host. Throws InputError if one entry does not fit, or `asked_chunk` of them. Collective.
[[nodiscard]] Grouping choose_grouping(Job& job, Task const& task, std::optional<Index> asked_chunk, bool stores);

}  // namespace quadriga::app::sht
