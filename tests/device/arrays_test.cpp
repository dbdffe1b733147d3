// Scans, sorts, reductions, atomics and replays, against the standard library and plain loops.
#include "tests/support/arrays.hpp"

#include <algorithm>
#include <numeric>

#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/device/replay.hpp"
#include "quadriga/core/device/scan.hpp"
#include "quadriga/core/device/sort.hpp"
#include "quadriga/core/runtime/backend.hpp"
#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::device {
namespace {

using test::context;
using test::exec;
using test::generator;
using test::upload;

template <class T>
void expect_scan(Index count, T limit) {
  auto random = generator();
  std::vector<T> items(count), expected(count);
  for (T& item : items) item = static_cast<T>(random() % limit);
  std::exclusive_scan(items.begin(), items.end(), expected.begin(), T{0});
  auto const sums = upload(items);
  exclusive_scan(exec(), sums);
  EXPECT_EQ(to_host(exec(), sums), expected) << count << " items";
}

TEST(Scan, GoesOnPastWhatAnIntCanCount) {
  Index const count = (Index{1} << 31) + 5;
  if (runs_on_host || test::comm().size() > 1 || !has_room(test::context(), {.device = 9.0 * double(count)})) {
    GTEST_SKIP() << "this needs a GPU with 20 GB to itself";
  }
  auto const elements = allocate<Index>("elements", count);
  fill(test::exec(), elements, 3);
  exclusive_scan(test::exec(), elements);
  for (Index const i : {Index{1} << 30, count - 1}) EXPECT_EQ(read_element(test::exec(), elements, i), 3 * i);
}

TEST(Scan, MatchesTheStandardLibrary) {
  for (Index const count : {0, 1, 2, 1000, 100003}) {
    expect_scan<std::int32_t>(count, 1000);
    expect_scan<std::int64_t>(count, Index{1} << 40);
  }
}

TEST(Sort, IsStableAndLooksOnlyAtTheLowBits) {
  auto random = generator();
  for (Index const count : {0, 1, 2, 777, 50021}) {
    for (int const bits : {0, 1, 11, 12, 33, 64}) {
      std::vector<std::uint64_t> keys(count);
      for (auto& key : keys) key = random();
      std::vector<Index> order(count);
      std::iota(order.begin(), order.end(), 0);
      auto alone = upload(keys), paired = upload(keys);
      auto values = upload(order);
      sort_keys(exec(), alone, bits);
      sort_pairs(exec(), paired, values, bits);

      std::uint64_t const mask = bits == 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << bits) - 1;
      std::stable_sort(order.begin(), order.end(),
                       [&](Index a, Index b) { return (keys[a] & mask) < (keys[b] & mask); });
      std::vector<std::uint64_t> sorted(count);
      for (Index i = 0; i < count; ++i) sorted[i] = keys[order[i]];
      EXPECT_EQ(to_host(exec(), alone), sorted) << count << " keys of " << bits << " bits";
      EXPECT_EQ(to_host(exec(), paired), sorted) << count << " pairs of " << bits << " bits";
      EXPECT_EQ(to_host(exec(), values), order) << count << " pairs of " << bits << " bits";
    }
  }
}

std::pair<Index, double> sum_and_largest(Index count) {
  return {sum_over(
              exec(), "quadriga::test::sum"_label, count, QUADRIGA_LAMBDA(Index i) { return i << 20; }),
          max_over<double>(
              exec(), "quadriga::test::max"_label, count,
              QUADRIGA_LAMBDA(Index i) { return i == 3 ? NAN : -1.0 - i % 7; })};
}

TEST(Reduce, SumsInSixtyFourBitsAndPassesOverNan) {
  EXPECT_EQ(sum_and_largest(100'000), std::pair(Index{99'999} * 50'000 << 20, -1.0));
}

template <class T>
std::vector<T> contend(Index count, T unit) {
  auto const cells = upload<T>({0, T(unit * count), 0, 0});
  for_each(
      exec(), "quadriga::test::contend"_label, count, QUADRIGA_LAMBDA(Index i) {
        atomic_add(&cells(0), T(i % 2 == 0 ? 3 * unit : -unit));
        atomic_min(&cells(1), T(unit * (i + 5)));
        atomic_max(&cells(2), T(unit * i));
        atomic_or(&cells(3), T(unit << i % 4));
      });
  return to_host(exec(), cells);
}

TEST(Atomics, LoseNoUpdateAtEitherWidth) {
  constexpr Index big = Index{1} << 33;
  EXPECT_EQ(contend<std::int32_t>(10'000, 1), (std::vector<std::int32_t>{10'000, 5, 9'999, 15}));
  EXPECT_EQ(contend<Index>(10'000, big), (std::vector<Index>{10'000 * big, 5 * big, 9'999 * big, 15 * big}));
}

std::vector<Index> draw_tickets(Index count) {
  auto const counter = upload<Counter>({0});
  auto const tickets = upload(std::vector<Index>(count));
  for_each(
      exec(), "quadriga::test::draw_tickets"_label, 3 * count, QUADRIGA_LAMBDA(Index i) {
        if (i % 3 == 1) tickets(i / 3) = atomic_increment(counter.data());
      });
  return to_host(exec(), tickets);
}

TEST(Atomics, GiveEachThreadAnotherNumber) {
  std::vector<Index> tickets = draw_tickets(5000), expected(5000);
  std::ranges::sort(tickets);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(tickets, expected);
}

void increment(Exec const& queue, Vector<Index> const& counter) {
  Kokkos::parallel_for(
      "quadriga::test::increment"_label, range(queue, 1), KOKKOS_LAMBDA(Index) { ++counter(0); });
}

TEST(Replay, RunsItsLaunchesOnlyWhenAsked) {
  auto const counter = zeros<Index>(context().exec(), "counter", 1);
  Replay const replay(context(), [&] {
    increment(exec(), counter);
    increment(exec(), counter);
  });
  EXPECT_EQ(read_element(context().exec(), counter, 0), 0);
  for (int run = 0; run < 3; ++run) replay.run();
  EXPECT_EQ(read_element(context().exec(), counter, 0), 6);
}

TEST(Context, OrdersItsWorkWithTheStreamThatItAdopts) {
  auto const stream = make_stream();
  for (Exec const& own : {stream->exec(), Exec()}) {
    Context const adopted(test::comm().handle(), own);
    auto const counter = zeros<Index>(own, "counter", 1);
    Replay const replay(adopted, [&] { increment(adopted.exec(), counter); });
    for (int run = 0; run < 100; ++run) {
      increment(own, counter);
      replay.run();
    }
    EXPECT_EQ(read_element(own, counter, 0), 200);
  }
}

}  // namespace
}  // namespace quadriga::device
