#include <gmock/gmock.h>
#include <sys/resource.h>

#include <algorithm>
#include <numeric>

#include "quadriga/core/runtime/detail/host.hpp"
#include "quadriga/core/comm/exchange.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/runtime/random.hpp"
#include "quadriga/core/device/replay.hpp"
#include "tests/support/harness.hpp"

namespace quadriga {
namespace {

using test::comm;
using test::context;

/// What one rank sends another. Some messages are empty, and some too long for MPI to send eagerly.
std::vector<Index> message(int from, int to) {
  std::vector<Index> items((from + 2 * to + 1) % 3 * Index{40'000});
  std::iota(items.begin(), items.end(), from * 1'000'000 + to * 100'000);
  return items;
}

TEST(Exchange, DeliversEachShareAndThenRepeatsWithoutAllocating) {
  std::vector<Index> sent, expected, counts;
  for (int peer = 0; peer < comm().size(); ++peer) {
    std::vector<Index> const out = message(comm().rank(), peer), in = message(peer, comm().rank());
    sent.insert(sent.end(), out.begin(), out.end());
    expected.insert(expected.end(), in.begin(), in.end());
    counts.push_back(std::ssize(out));
  }
  Exec const& exec = context().exec();
  Partition const outgoing = Partition::from_counts(counts), incoming = comm().incoming(outgoing);
  auto const items = to_device(exec, "sent", sent);
  EXPECT_EQ(to_host(exec, deliver(context(), items, outgoing)), expected);

  Exchange exchange(context());
  auto const received = allocate<Index>("received", incoming.total());
  exchange.all_to_all(items, outgoing, received, incoming);
  zero(exec, received);
  EXPECT_EQ(test::count_allocations([&] { exchange.all_to_all(items, outgoing, received, incoming); }), 0);
  EXPECT_EQ(to_host(exec, received), expected);
}

TEST(Exchange, GathersAndReduces) {
  Exec const& exec = context().exec();
  Partition const shares = Partition::even(3, comm().size());
  auto const whole = zeros<double>(exec, "whole", 3);
  fill(exec, slice(whole, shares.first(comm().rank()), shares.count(comm().rank())), comm().rank() + 1.0);
  Exchange exchange(context());
  exchange.all_gather(whole, shares);
  exchange.all_reduce(whole, Reduce::sum);
  std::vector<double> const found = to_host(exec, whole);
  for (Index i = 0; i < 3; ++i) EXPECT_EQ(found[i], (shares.owner(i) + 1) * comm().size());
}

void increment(Vector<Index> const& counter) {
  Kokkos::parallel_for(
      "quadriga::test::increment"_label, range(context().exec(), 1), KOKKOS_LAMBDA(Index) { ++counter(0); });
}

TEST(Replay, RunsItsLaunchesOnlyWhenAsked) {
  auto const counter = zeros<Index>(context().exec(), "counter", 1);
  Replay const replay(context(), [&] {
    increment(counter);
    increment(counter);
  });
  EXPECT_EQ(read_element(context().exec(), counter, 0), 0);
  for (int run = 0; run < 3; ++run) replay.run();
  EXPECT_EQ(read_element(context().exec(), counter, 0), 6);
}

std::vector<std::uint32_t> draw_on_device(std::uint64_t everything) {
  auto const words = allocate<std::uint32_t>("words", 4);
  Kokkos::parallel_for(
      "quadriga::test::draw"_label, range(context().exec(), 4),
      KOKKOS_LAMBDA(Index k) { words(k) = random_bits(everything, everything, everything).word[k]; });
  return to_host(context().exec(), words);
}

TEST(Random, GivesThePublishedAnswersOfPhilox) {
  EXPECT_THAT(draw_on_device(0), testing::ElementsAre(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8));
  EXPECT_THAT(draw_on_device(~std::uint64_t{0}), testing::ElementsAre(0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd));
  EXPECT_LT((RandomBits{{~0U, ~0U, 0, 0}}).uniform(), 1.0);
}

TEST(Memory, RefusesOnEveryRankWhatOneCannotHave) {
  MemoryNeed const need{.device = comm().rank() == comm().size() - 1 ? 0x1p60 : 0};
  EXPECT_THAT(test::input_error([&] { require_memory(context(), need, "the job"); }),
              testing::StartsWith("the job needs 1 EiB"));
  EXPECT_NO_THROW(require_memory(context(), {1e6, 1e6}, "the job"));
}

TEST(Memory, TheRanksOfANodeCountTogether) {
  double const most = 0.7 * comm().all_reduce(detail::free_host_bytes(), Reduce::min);
  EXPECT_TRUE(has_room(context(), {.host = comm().rank() == 0 ? most : 1}));
  EXPECT_EQ(has_room(context(), {.host = most}), comm().all(context().ranks_on_node() == 1));
}

TEST(Memory, ALimitOnTheProcessCounts) {
  rlimit before{};
  ASSERT_EQ(getrlimit(RLIMIT_DATA, &before), 0);
  auto const room_under = [&](double bytes) {
    rlimit const limit{static_cast<rlim_t>(bytes), before.rlim_max};
    EXPECT_EQ(setrlimit(RLIMIT_DATA, &limit), 0);
    double const room = detail::free_address_bytes();
    EXPECT_EQ(setrlimit(RLIMIT_DATA, &before), 0);
    return room;
  };
  // The limit stays above what the process has, which under a sanitizer is terabytes.
  double const ample = std::min(0x1p50, static_cast<double>(before.rlim_max)), taken = ample - room_under(ample);
  EXPECT_GT(taken, 0);
  EXPECT_NEAR(room_under(taken + 0x1p28), 0x1p28, 0x1p24);
}

TEST(Memory, AllocationsOfBothKindsAreCounted) {
  std::vector<int> host;
  Vector<int> device;
  Index const views = view_allocations();
  EXPECT_EQ(test::count_allocations([&] { host.resize(100); }), 1);
  EXPECT_GE(test::count_allocations([&] { device = allocate<int>("device", 100); }), 1);
  EXPECT_EQ(view_allocations(), views + 1);
}

}  // namespace
}  // namespace quadriga
