#include "apps/sht/grouping.hpp"

#include <algorithm>
#include <string>

namespace quadriga::app::sht {
namespace {

MemoryNeed memory_of_run(Job const& job, Task const& task, Grouping grouping, bool stores) {
  auto const bytes = [](Index doubles) { return static_cast<double>(doubles) * sizeof(double); };
  Task::Shape const shape = task.shape();
  MemoryNeed const plans = task.memory_need(grouping.group);
  MemoryNeed const buffers = sphere::BatchStream::memory_need(shape.in_chunks_of(grouping.chunk), shape.loads, stores);
  double const to_verify = job.options().verify ? 2 * bytes(shape.input_size + shape.kept_size + shape.output_size) : 0;
  bool const reorders = stores && shape.layout.ordering == io::Ordering::nested;
  double const to_reorder = reorders ? bytes(shape.output_size / shape.layout.components.count()) : 0;
  return {plans.device + buffers.device + static_cast<double>(grouping.chunk) * bytes(shape.kept_size),
          plans.host + buffers.host + std::max(to_verify, to_reorder)};
}

std::string name_of_work(io::SkyLayout const& layout) {
  return std::string("transforming ") + (layout.batch ? "each entry" : "one field") + " to lmax " +
         std::to_string(layout.band.lmax()) + " on " + layout.grid.name();
}

}  // namespace

Grouping choose_grouping(Job& job, Task const& task, std::optional<Index> asked_chunk, bool stores) {
  constexpr Index shared_fields = 16;       // Beyond this, sharing a recurrence gains little.
  constexpr Index chunk_numbers = 1 << 25;  // Enough to hide the cost of starting a chunk, and quick to pin.
  Context const& context = job.context();
  Task::Shape const shape = task.shape();
  Index const entries = shape.layout.entries();
  auto const memory_need = [&](Grouping grouping) { return memory_of_run(job, task, grouping, stores); };
  require_memory(context, memory_need({1, 1}), name_of_work(shape.layout));
  Index const full_group = shape.layout.components.count() == 1 ? shared_fields : shared_fields / 2;
  // A run that may have to stop reads no further ahead than it must.
  Index const chunk =
      std::min(entries, asked_chunk.value_or(job.options().checkpoints.expected ? full_group : entries));
  Index const group = std::min(chunk, full_group);
  auto const fits = [&](Grouping grouping) {
    MemoryNeed const need = memory_need(grouping);
    return has_room(context, {1.1 * need.device, 1.1 * need.host});
  };
  if (chunk == 1) return {1, 1};
  for (Index smaller = group; smaller >= 1 && (asked_chunk || 4 * smaller >= group); smaller /= 2) {
    if (fits({smaller, chunk})) return {smaller, chunk};
  }
  if (asked_chunk) {
    require_memory(context, memory_need({1, chunk}), "--chunk " + std::to_string(chunk));
    return {1, chunk};
  }
  Index const numbers = context.comm().all_reduce(shape.input_size + shape.kept_size + shape.output_size, Reduce::max);
  Grouping streamed{group, std::min(entries, round_up(ceil_div(chunk_numbers, numbers), group))};
  while (streamed.chunk > 1 && !fits(streamed)) streamed = {std::min(group, streamed.chunk / 2), streamed.chunk / 2};
  job.note("the batch does not fit in memory at once, and goes through in chunks of " + std::to_string(streamed.chunk));
  return streamed;
}

}  // namespace quadriga::app::sht
