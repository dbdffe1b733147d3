// The operations of warps and blocks, against plain loops. This file is compiled at each width of a warp.
#include <algorithm>
#include <numeric>

#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/launch.hpp"
#include "tests/support/arrays.hpp"

namespace quadriga::device {
namespace {

/// What one thread learns of its warp's and its block's values.
struct Seen {
  Index inclusive_sum, sum, group_sum, min, max, votes_before, last_vote;
  IndexRange from_last_lane;
  std::int32_t from_neighbour, from_mirror;

  [[nodiscard]] std::vector<Index> listed() const {
    return {inclusive_sum,
            sum,
            group_sum,
            min,
            max,
            votes_before,
            last_vote,
            from_last_lane.first,
            from_last_lane.end,
            from_neighbour,
            from_mirror};
  }
};

constexpr int group = lesser(4, warp_size), neighbour = lesser(1, warp_size - 1);

std::vector<Seen> look_around(std::vector<Index> const& host, Shape const& shape) {
  auto const values = test::upload(host);
  auto const seen = allocate<Seen>("seen", length(values));
  launch_blocks<std::int32_t[max_threads], max_threads>(
      test::exec(), "quadriga::test::look_around"_label, shape,
      QUADRIGA_LAMBDA(Block const& block, std::int32_t* shared) {
        Warp const warp(block);
        Index const i = block.index * block.threads + block.thread, own = values(i);
        LaneMask const votes = warp.ballot(own % 3 != 0);
        shared[block.thread] = static_cast<std::int32_t>(own);
        block.sync();
        seen(i) = {warp.inclusive_sum(own),
                   warp.sum(own),
                   warp.group_sum(int{group}, own),
                   warp.min(own),
                   warp.max(own),
                   popcount(votes & warp.lanes_before()),
                   warp.any(own % 3 != 0) ? highest_bit(votes) : -1,
                   warp.shuffle(warp_size - 1, IndexRange{own, -own}),
                   warp.shuffle_xor(int{neighbour}, static_cast<std::int32_t>(own)),
                   shared[block.threads - 1 - block.thread]};
      });
  return to_host(test::exec(), seen);
}

TEST(Warp, VotesShufflesAndReduces) {
  auto random = test::generator();
  for (int const asked : {1, 70, max_threads}) {
    Index const threads = block_threads(asked);
    std::vector<Index> values(3 * threads);
    for (Index& value : values) value = static_cast<Index>(random() >> 20) - (Index{1} << 43);
    std::vector<Seen> const seen = look_around(values, {3, asked});
    for (Index i = 0; i < std::ssize(values); ++i) {
      auto const own = values.begin() + i, first = own - i % warp_size, end = first + warp_size;
      auto const votes = [](Index value) { return value % 3 != 0; };
      Index last_vote = -1;
      for (int lane = 0; lane < warp_size; ++lane) last_vote = votes(first[lane]) ? lane : last_vote;
      Seen const expected{std::reduce(first, own + 1),
                          std::reduce(first, end),
                          std::reduce(own - i % group, own - i % group + group),
                          *std::min_element(first, end),
                          *std::max_element(first, end),
                          std::count_if(first, own, votes),
                          last_vote,
                          {end[-1], -end[-1]},
                          static_cast<std::int32_t>(values[i ^ neighbour]),
                          static_cast<std::int32_t>(values[i / threads * threads + threads - 1 - i % threads])};
      ASSERT_EQ(seen[i].listed(), expected.listed()) << "thread " << i << " in blocks of " << threads;
    }
  }
}

/// Adds, at each visit of a row, one and the sum of its entries' numbers.
std::vector<Index> sum_rows(std::vector<Index> const& host_offsets) {
  auto const offsets = test::upload(host_offsets);
  auto const sums = zeros<Index>(test::exec(), "sums", length(offsets) - 1);
  for_rows(
      test::exec(), "quadriga::test::sum_rows"_label, offsets, QUADRIGA_LAMBDA(Index row, Warp const& warp) {
        Index sum = 0;
        for (Index k = offsets(row) + warp.lane(); k < offsets(row + 1); k += warp.width()) sum += k;
        sum = warp.sum(sum);
        if (warp.leads()) atomic_add(&sums(row), sum + 1);
      });
  return to_host(test::exec(), sums);
}

TEST(Warp, VisitsEachShortAndLongRowOnce) {
  auto random = test::generator();
  for (Index const rows : {0, 1, 333}) {
    std::vector<Index> offsets{0}, expected;
    for (Index row = 0; row < rows; ++row) {
      Index const first = offsets.back(), count = static_cast<Index>(random() % (row % 5 == 0 ? 300 : 18));
      offsets.push_back(first + count);
      expected.push_back(count * (2 * first + count - 1) / 2 + 1);
    }
    EXPECT_EQ(sum_rows(offsets), expected);
  }
}

template <class Bits>
void expect_bit_counts() {
  auto random = test::generator();
  for (int high = 0; high < std::numeric_limits<Bits>::digits; ++high) {
    Bits const top = Bits{1} << high;
    for (Bits const bits : {top, Bits(top | (top - 1)), Bits(top | (random() & (top - 1)))}) {
      EXPECT_EQ(std::tuple(popcount(bits), lowest_bit(bits), highest_bit(bits)),
                std::tuple(std::popcount(bits), std::countr_zero(bits), high));
    }
  }
}

TEST(Bits, AreCountedAsTheStandardLibraryDoes) {
  expect_bit_counts<std::uint32_t>();
  expect_bit_counts<std::uint64_t>();
}

}  // namespace
}  // namespace quadriga::device
