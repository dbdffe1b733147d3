#include <numeric>

#include "quadriga/core/comm/halo.hpp"
#include "tests/support/harness.hpp"

namespace quadriga {
namespace {

using test::comm;

/// Runs each test as the back end sends by default, and with messages staged through the host, as on most GPUs.
class Messages : public testing::TestWithParam<bool> {
 protected:
  [[nodiscard]] Context const& context() const { return GetParam() ? staged_ : test::context(); }

 private:
  Context staged_{comm().handle(), ContextOptions{.gpu_aware_mpi = false}};
};

INSTANTIATE_TEST_SUITE_P(, Messages, testing::Bool(), [](auto const& run) { return run.param ? "staged" : "default"; });

/// What one rank sends another. Some messages are empty, and some too long for MPI to send eagerly.
std::vector<Index> message(int from, int to) {
  std::vector<Index> items((from + 2 * to + 1) % 3 * Index{40'000});
  std::iota(items.begin(), items.end(), from * 1'000'000 + to * 100'000);
  return items;
}

TEST_P(Messages, ReachEachRankAndThenRepeatWithoutAllocating) {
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
  auto const by_mpi = [&] { exchange.all_to_all(items, outgoing, received, incoming, 1'000'000); };
  by_mpi();
  zero(exec, received);
  EXPECT_EQ(test::count_allocations(by_mpi), 0);
  EXPECT_EQ(to_host(exec, received), expected);
}

TEST_P(Messages, GatherAndReduce) {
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

TEST_P(Messages, FillAHaloOfAnyTypeAndGoBackToTheOwners) {
  Exec const& exec = context().exec();
  Partition const owners = Partition::even(50, comm().size());
  auto const wants = [&](int rank, Index i) { return owners.owner(i) != rank && i % (rank + 2) == 0; };
  std::vector<Index> ghosts;
  std::vector<double> own, sums;
  for (Index i = 0; i < owners.total(); ++i) {
    if (wants(comm().rank(), i)) ghosts.push_back(i);
    if (owners.owner(i) != comm().rank()) continue;
    own.push_back(double(i));
    sums.push_back(double(i));
    for (int rank = 0; rank < comm().size(); ++rank) sums.back() += wants(rank, i) ? double(i) : 0;
  }
  Halo halo(context(), owners, to_device(exec, "ghosts", ghosts));
  auto const narrow = to_device(exec, "narrow", std::vector<std::int32_t>(own.begin(), own.end()));
  halo.start<std::int32_t>(narrow);
  halo.finish();
  EXPECT_EQ(to_host(exec, halo.ghosts<std::int32_t>()), std::vector<std::int32_t>(ghosts.begin(), ghosts.end()));

  auto const wide = to_device(exec, "wide", own);
  halo.start<double>(wide);
  halo.finish();
  halo.reduce_to_owners<Reduce::sum>(wide);
  EXPECT_EQ(to_host(exec, wide), sums);
}

}  // namespace
}  // namespace quadriga
