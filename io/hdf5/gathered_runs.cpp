#include "quadriga/io/hdf5/gathered_runs.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

namespace quadriga::io::detail {

void GatheredRuns::add(ItemsToWrite const& run) {
  if (run.count == 0) return;
  if (runs_.empty() || runs_.back().end != run.first) runs_.push_back({run.first, run.first});
  runs_.back().end += run.count;
  auto const* const bytes = static_cast<std::byte const*>(run.values);
  bytes_.insert(bytes_.end(), bytes, bytes + run.count * width_);
}

void GatheredRuns::send_to_stretches(Communicator const& comm) {
  std::array<Index, 2> bounds{-std::numeric_limits<Index>::max(), 0};  // The first item, negated, and the end.
  for (IndexRange const& run : runs_) bounds = {std::max(bounds[0], -run.first), std::max(bounds[1], run.end)};
  comm.all_reduce(std::span<Index>(bounds), Reduce::max);
  if (bounds[1] == 0) return;
  Index const first = -bounds[0], stretch = ceil_div(bounds[1] - first, comm.size());
  std::vector<GatheredRuns> by_rank(comm.size(), GatheredRuns(width_));
  std::byte const* next = bytes_.data();
  for (IndexRange run : runs_) {
    while (run.first < run.end) {
      Index const rank = (run.first - first) / stretch,
                  count = std::min(run.end, first + (rank + 1) * stretch) - run.first;
      by_rank[rank].add({run.first, count, next});
      next += count * width_;
      run.first += count;
    }
  }
  auto const deliver = [&](auto member) {
    auto& all = this->*member;
    all.clear();
    std::vector<Index> counts;
    for (GatheredRuns const& part : by_rank) {
      all.insert(all.end(), (part.*member).begin(), (part.*member).end());
      counts.push_back(std::ssize(part.*member));
    }
    all = comm.deliver(all, Partition::from_counts(counts));
  };
  deliver(&GatheredRuns::runs_);
  deliver(&GatheredRuns::bytes_);
}

std::vector<ItemsToWrite> GatheredRuns::gather(Communicator const& comm) {
  if (comm.size() > 1) send_to_stretches(comm);
  std::vector<IndexRange> sorted = runs_;
  std::ranges::sort(sorted, {}, &IndexRange::first);
  std::vector<ItemsToWrite> merged;
  std::vector<Index> places;
  Index items = 0;
  for (IndexRange const& run : sorted) {
    if (merged.empty() || merged.back().first + merged.back().count < run.first) {
      merged.push_back({run.first, 0, nullptr});
      places.push_back(items);
    }
    merged.back().count = std::max(merged.back().count, run.end - merged.back().first);
    items = places.back() + merged.back().count;
  }
  std::vector<std::byte> joined(items * width_);
  std::byte const* next = bytes_.data();
  for (IndexRange const& run : runs_) {
    Index const i = std::ranges::upper_bound(merged, run.first, {}, &ItemsToWrite::first) - merged.begin() - 1;
    Index const bytes = (run.end - run.first) * width_;
    std::memcpy(&joined[(places[i] + run.first - merged[i].first) * width_], next, bytes);
    next += bytes;
  }
  bytes_ = std::move(joined);
  runs_.clear();
  for (std::size_t i = 0; i < merged.size(); ++i) merged[i].values = &bytes_[places[i] * width_];
  return merged;
}

}  // namespace quadriga::io::detail
