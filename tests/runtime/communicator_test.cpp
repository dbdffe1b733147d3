#include <gmock/gmock.h>

#include "quadriga/core/runtime/detail/host.hpp"
#include "tests/support/harness.hpp"

namespace quadriga {
namespace {

using test::comm;

TEST(Partition, CoversEveryIndexOnceWithSharesOfNearlyOneSize) {
  for (Index const total : {Index{0}, Index{2}, Index{100}, (Index{1} << 62) + 5}) {
    Partition const shares = Partition::even(total, 7);
    EXPECT_EQ(shares.total(), total);
    for (int rank = 0; rank < 7; ++rank) {
      EXPECT_EQ(shares.count(rank), total / 7 + (rank < total % 7 ? 1 : 0));
      if (shares.count(rank) == 0) continue;
      EXPECT_EQ(shares.owner(shares.first(rank)), rank);
      EXPECT_EQ(shares.owner(shares.first(rank + 1) - 1), rank);
    }
  }
}

TEST(Communicator, Reduces) {
  int const size = comm().size();
  EXPECT_EQ(comm().all_reduce(Index{1} << (40 + comm().rank()), Reduce::sum), ((Index{1} << size) - 1) << 40);
  EXPECT_EQ(comm().all_reduce(comm().rank() - 0.5, Reduce::min), -0.5);
  EXPECT_EQ(comm().all_reduce(comm().rank(), Reduce::max), size - 1);
  EXPECT_TRUE(comm().any(comm().rank() == size - 1));
  EXPECT_EQ(comm().all(comm().rank() == 0), size == 1);
}

template <class T>
void expect_unsigned_order() {
  T const top = ~T{0}, own = comm().rank() == 0 ? top : 1;
  EXPECT_EQ(comm().all_reduce(own, Reduce::max), top);
  EXPECT_EQ(comm().all_reduce(own, Reduce::min), comm().size() == 1 ? top : 1);
}

TEST(Communicator, ComparesUnsignedNumbersAsUnsigned) {
  expect_unsigned_order<std::uint32_t>();
  expect_unsigned_order<std::uint64_t>();
}

TEST(Communicator, EveryRankThrowsTheErrorOfTheLowestThatFailed) {
  int const first = comm().size() / 2;
  auto const fail_from_first = [&] {
    if (comm().rank() >= first) throw InputError("rank " + std::to_string(comm().rank()));
  };
  EXPECT_EQ(test::input_error([&] { comm().agree(fail_from_first); }), "rank " + std::to_string(first));
  auto const run_out = [&] {
    if (comm().rank() == first) throw std::bad_alloc();
  };
  EXPECT_THAT([&] { comm().agree(run_out); }, testing::ThrowsMessage<SystemError>("out of memory"));
  EXPECT_EQ(comm().agree([] { return 7; }), 7);
}

TEST(Placement, RanksThatShareCoresDivideThem) {
  using detail::Cores;
  Cores const socket(0xff), other_socket(0xff00), one_core(0x1);
  EXPECT_EQ(detail::threads_for(socket, std::vector{socket, other_socket}), 8);
  EXPECT_EQ(detail::threads_for(socket, std::vector{socket, socket, other_socket}), 4);
  EXPECT_EQ(detail::threads_for(Cores(0x3f), std::vector(3, Cores(0x3f))), 2);
  EXPECT_EQ(detail::threads_for(one_core, std::vector(4, one_core)), 1);
  EXPECT_EQ(detail::idle_cores(socket | other_socket, std::vector{one_core}), 15);
  EXPECT_EQ(detail::idle_cores(socket | other_socket, std::vector{socket, other_socket}), 0);
}

TEST(Placement, RanksSpreadEvenlyOverTheDevicesOfTheirNode) {
  for (int const devices : {1, 4, 8}) {
    for (int ranks = 1; ranks <= 3 * devices; ++ranks) {
      std::vector<int> users(devices);
      for (int rank = 0; rank < ranks; ++rank) ++users.at(detail::device_for(rank, devices));
      EXPECT_EQ(std::ranges::min(users), ranks / devices);
      EXPECT_EQ(std::ranges::max(users), ceil_div(ranks, devices));
    }
    // Schedulers bind a node's first ranks to the cores beside its first devices.
    for (int rank = 0; rank < devices; ++rank) EXPECT_EQ(detail::device_for(rank, devices), rank);
  }
}

TEST(Placement, ProbingTheAllowedCoresLeavesTheBindingAsItWas) {
  detail::Cores const before = detail::bound_cores();
  EXPECT_EQ(detail::allowed_cores() & before, before);
  EXPECT_EQ(detail::bound_cores(), before);
}

}  // namespace
}  // namespace quadriga
