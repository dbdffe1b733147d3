// Scans, sorts and conversions against the standard library and plain loops.
#include <algorithm>
#include <numeric>
#include <random>

#include "quadriga/core/runtime/context.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/sparse/convert.hpp"
#include "quadriga/core/device/scan.hpp"
#include "quadriga/core/device/sort.hpp"
#include "tests/support/harness.hpp"

namespace quadriga::sparse {
namespace {

Exec const& exec() { return test::context().exec(); }

template <class T>
Vector<T> upload(std::vector<T> const& host) {
  return to_device(exec(), "quadriga::test::input", host);
}

/// Each rank tests other data.
std::mt19937_64 generator() { return std::mt19937_64(test::comm().rank()); }

template <class T>
void expect_scan(Index count, T limit) {
  auto random = generator();
  std::vector<T> items(count), expected(count);
  for (T& item : items) item = static_cast<T>(random() % limit);
  std::exclusive_scan(items.begin(), items.end(), expected.begin(), T{0});
  auto const device = upload(items);
  exclusive_scan(exec(), device);
  EXPECT_EQ(to_host(exec(), device), expected) << count << " items";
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

/// The output starts `margin` items into its allocation, so that it is not aligned, and the margins must survive.
template <class Offset, class Row>
void expect_conversions(std::vector<Index> const& lengths, Index first_row, Index margin) {
  std::vector<Offset> offsets{0};
  std::vector<Row> expected(margin, -7);
  for (Index row = 0; row < std::ssize(lengths); ++row) {
    offsets.push_back(static_cast<Offset>(offsets.back() + lengths[row]));
    expected.insert(expected.end(), lengths[row], static_cast<Row>(first_row + row));
  }
  expected.insert(expected.end(), margin, -7);

  auto const padded = upload(std::vector<Row>(expected.size(), -7));
  auto const rows = slice(padded, margin, offsets.back());
  csr_to_coo(exec(), upload(offsets), rows, first_row);
  EXPECT_EQ(to_host(exec(), padded), expected);
  auto const back = upload(std::vector<Offset>(offsets.size(), -7));
  coo_to_csr(exec(), rows, back, first_row);
  EXPECT_EQ(to_host(exec(), back), offsets);
}

void expect_all_widths(std::vector<Index> const& lengths) {
  expect_conversions<std::int32_t, std::int32_t>(lengths, 0, 0);
  expect_conversions<std::int64_t, std::int32_t>(lengths, 5, 3);
  expect_conversions<std::int64_t, std::int64_t>(lengths, Index{1} << 40, 1);
}

TEST(Convert, EmptyFirstMiddleAndLastRows) { expect_all_widths({0, 0, 3, 0, 1, 2, 0, 0}); }

TEST(Convert, NoEntries) {
  expect_all_widths({});
  expect_all_widths({0, 0, 0});
}

TEST(Convert, OneHugeRowAmongManyEmptyOnes) {
  std::vector<Index> lengths(60000);
  lengths[25000] = 200001;
  lengths.back() = 1;
  expect_all_widths(lengths);
}

TEST(Convert, EqualRows) {
  for (Index const row_length : {1, 2, 16, 31, 4063, 4064, 4096}) {
    expect_all_widths(std::vector<Index>(40000 / row_length, row_length));
  }
}

TEST(Convert, RandomSkewedRows) {
  auto random = generator();
  for (int trial = 0; trial < 8; ++trial) {
    std::vector<Index> lengths(random() % 9000);
    for (Index& row_length : lengths) row_length = static_cast<Index>(6000 / (1 + random() % 12000));
    expect_all_widths(lengths);
  }
}

TEST(Convert, AllocatesNoViewsOnceTheWorkspaceHasGrown) {
  auto const offsets = upload<Index>({0, 2, 2, 9000});
  auto const rows = allocate<Index>("quadriga::test::rows", 9000);
  Workspace workspace;
  auto const round_trip = [&] {
    csr_to_coo(exec(), offsets, rows, 0, workspace);
    coo_to_csr(exec(), rows, offsets, 0, workspace);
    exec().fence();
  };
  round_trip();
  Index const before = view_allocations();
  round_trip();
  EXPECT_EQ(view_allocations(), before);
}

}  // namespace
}  // namespace quadriga::sparse
