// Conversions between CSR and COO, against plain loops.
#include "quadriga/core/sparse/convert.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "quadriga/core/runtime/memory.hpp"
#include "tests/support/arrays.hpp"

namespace quadriga::sparse {
namespace {

using test::exec;
using test::generator;
using test::upload;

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
  device::Workspace workspace;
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
