// The SpMV kernel against a plain loop. Small whole numbers make every order of additions exact.
#include "quadriga/core/sparse/spmv.hpp"

#include "quadriga/core/device/warp.hpp"
#include "tests/support/arrays.hpp"

namespace quadriga::sparse {
namespace {

class Spmv : public testing::Test {
 protected:
  static constexpr Index rows = 300, width = 50;

  Spmv() {
    auto random = test::generator();
    for (Index j = 0; j < width; ++j) x_.emplace_back(double(random() % 9), double(random() % 9) - 4);
    for (Index row = 0; row < rows; ++row) {
      for (Index left = static_cast<Index>(random() % (1 + 1200 / (row + 1))); left > 0; --left) {
        columns_.push_back(static_cast<std::int32_t>(random() % width));
        values_.emplace_back(double(random() % 7) - 3, double(random() % 3));
      }
      offsets_.push_back(std::ssize(columns_));
    }
  }

  /// With `listed`, the segments are the rows in reverse.
  void expect_product(int lanes, bool listed, bool has_values, bool add) {
    std::vector<ComplexDouble> expected(rows, add ? 5.0 : 0.0);
    std::vector<Segment> segments;
    for (Index row = rows - 1; row >= 0; --row) {
      segments.push_back({offsets_[row], std::int32_t(offsets_[row + 1] - offsets_[row]), std::int32_t(row)});
      for (Index k = offsets_[row]; k < offsets_[row + 1]; ++k) {
        expected[row] += has_values ? values_[k] * x_[columns_[k]] : x_[columns_[k]];
      }
    }
    auto const columns = test::upload(columns_);
    auto const offsets = test::upload(offsets_);
    auto const list = test::upload(segments);
    auto const values = test::upload(values_), x = test::upload(x_),
               y = test::upload(std::vector<ComplexDouble>(rows, 5.0));
    spmv(test::exec(), {columns.data(), rows, offsets.data(), listed ? list.data() : nullptr, lanes},
         has_values ? values.data() : nullptr, x.data(), y.data(), add);
    EXPECT_TRUE(to_host(test::exec(), y) == expected) << lanes << " lanes";
  }

 private:
  std::vector<Index> offsets_{0};
  std::vector<std::int32_t> columns_;
  std::vector<ComplexDouble> values_, x_;
};

TEST_F(Spmv, IsRightOnAnyNumberOfLanes) {
  for (int lanes = 1; lanes <= device::warp_size; lanes *= 2) {
    expect_product(lanes, false, true, false);
    expect_product(lanes, true, true, true);
  }
}

TEST_F(Spmv, IsRightWhereWarpsChooseTheirLanes) {
  expect_product(0, false, true, true);
  expect_product(0, false, false, false);
}

}  // namespace
}  // namespace quadriga::sparse
