// Planning is one pass of a stable counting sort by rank: each thread counts a run of keys, and a scan places the runs.
#include "quadriga/core/comm/router.hpp"

#include <algorithm>

#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/scan.hpp"
#include "quadriga/core/device/search.hpp"

namespace quadriga {

void Router::plan(Vector<Index> const& keys, std::span<Index const> starts, int shift) {
  int const ranks = context_->ranks();
  if (ranks == 1) return;
  Exec const& exec = context_->exec();
  Index const count = length(keys);
  Index const stride = round_up(ranks, 16);  // Keeps two threads' tallies out of one cache line.
  Index const runs = std::clamp<Index>(count / (4 * stride), 1, exec.concurrency());
  int const owners = std::min(ranks, static_cast<int>(starts.size()));
  auto const least = device::ensure(starts_, "quadriga::comm::rank_starts"_label, owners);
  auto const places = device::ensure(places_, "quadriga::comm::message_places"_label, count);
  auto const tallies = device::ensure(tallies_, "quadriga::comm::run_tallies"_label, runs * stride);
  auto const run_starts = device::ensure(run_starts_, "quadriga::comm::run_starts"_label, runs * ranks + 1);
  copy(exec, least, starts.first(owners));
  zero(exec, tallies);

  Kokkos::parallel_for(
      "quadriga::comm::count_by_rank"_label, range(exec, runs), KOKKOS_LAMBDA(Index run) {
        for (Index i = even_split(count, runs, run), end = even_split(count, runs, run + 1); i < end; ++i) {
          places(i) = tallies(run * stride + device::last_at_most(least.data(), owners, keys(i) >> shift))++;
        }
        for (int rank = 0; rank < ranks; ++rank) run_starts(rank * runs + run) = tallies(run * stride + rank);
      });
  device::exclusive_scan(exec, run_starts, workspace_);
  Kokkos::parallel_for(
      "quadriga::comm::place_by_rank"_label, range(exec, runs), KOKKOS_LAMBDA(Index run) {
        for (Index i = even_split(count, runs, run), end = even_split(count, runs, run + 1); i < end; ++i) {
          places(i) += run_starts(device::last_at_most(least.data(), owners, keys(i) >> shift) * runs + run);
        }
        if (run != 0) return;
        for (int rank = 0; rank < ranks; ++rank) tallies(rank) = run_starts(rank * runs);
      });
  std::vector<Index> offsets = to_host(exec, slice(tallies, 0, ranks));
  offsets.push_back(count);
  outgoing_ = Partition(std::move(offsets));
  incoming_ = context_->comm().incoming(outgoing_, &all_elements_);
}

Vector<Index> Router::fetch(Vector<Index> const& share, Partition const& shares,
                            ConstVector<std::int32_t> const& positions) {
  Exec const& exec = context_->exec();
  auto const wanted = device::ensure(fetched_, "quadriga::comm::fetched"_label, length(positions));
  Kokkos::parallel_for(
      "quadriga::comm::widen_positions"_label, range(exec, length(wanted)),
      KOKKOS_LAMBDA(Index i) { wanted(i) = positions(i); });
  plan(wanted, shares.offsets());
  auto const asked = send(wanted, asked_);
  Index const first = shares.first(context_->rank());
  Kokkos::parallel_for(
      "quadriga::comm::look_up"_label, range(exec, length(asked)), KOKKOS_LAMBDA(Index i) {
        if (asked(i) >= 0) asked(i) = share(asked(i) - first);
      });
  return reply(asked, fetched_);
}

std::vector<KeySample> sample_keys(Context const& context, Vector<Index> const& keys, double weight) {
  std::vector<KeySample> samples(samples_per_rank);
  if (length(keys) == 0) return samples;
  int const rank = context.rank();
  auto const drawn =
      to_host(context.exec(), device::tabulate<Index>(
                                  context.exec(), "quadriga::comm::sample_keys"_label, samples_per_rank,
                                  KOKKOS_LAMBDA(Index i) { return keys(device::split_mix(rank, i) % keys.size()); }));
  for (Index i = 0; i < samples_per_rank; ++i) samples[i] = {drawn[i], weight / samples_per_rank};
  return samples;
}

std::vector<Index> balanced_starts(Context const& context, std::vector<KeySample> const& samples) {
  int const ranks = context.ranks();
  Partition const shares = Partition::even(std::ssize(samples) * ranks, ranks);
  auto const gathered = allocate<KeySample>("quadriga::comm::key_samples"_label, shares.total());
  copy(context.exec(), slice(gathered, shares.first(context.rank()), std::ssize(samples)), samples);
  Exchange exchange(context);
  exchange.all_gather(gathered, shares);
  std::vector<KeySample> all = to_host(context.exec(), gathered);
  std::sort(all.begin(), all.end(), [](KeySample const& a, KeySample const& b) { return a.key < b.key; });

  double total = 0, before = 0;
  for (KeySample const& sample : all) total += sample.weight;
  std::vector<Index> starts{0};
  for (KeySample const& sample : all) {
    while (std::ssize(starts) < ranks && before >= total * static_cast<double>(starts.size()) / ranks) {
      starts.push_back(sample.key);
    }
    before += sample.weight;
  }
  starts.resize(ranks, all.back().key);
  return starts;
}

}  // namespace quadriga
