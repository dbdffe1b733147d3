#include "quadriga/core/sphere/grids/mollweide.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "quadriga/core/sphere/grids/shares.hpp"
#include "tests/support/harness.hpp"

namespace quadriga::sphere {
namespace {

template <class Field>
std::vector<double> projected(Grid const& grid, Index height, Seen seen, Field const& field) {
  LocalGrid const rows(grid, test::comm().rank(), test::comm().size());
  std::vector<double> const thetas = grid.colatitudes();
  std::vector<double> share;
  for (Index row = 0; row < rows.rows(); ++row) {
    Index const ring = rows.ring(row), size = grid.ring_size(ring);
    for (Index i = 0; i < size; ++i) {
      share.push_back(
          field(thetas[ring], 2 * std::numbers::pi * (double(i) + 0.5 * grid.is_shifted(ring)) / double(size)));
    }
  }
  return mollweide(test::comm(), grid, share, height, seen);
}

TEST(Mollweide, KeepsAreas) {
  for (Grid const& grid : {Grid::healpix(32), Grid::gauss(90, 180)}) {
    double sum = 0, count = 0;
    for (double const value :
         projected(grid, 100, Seen::from_inside, [](double theta, double) { return std::pow(std::cos(theta), 2); })) {
      if (std::isnan(value)) continue;
      sum += value;
      count += 1;
    }
    EXPECT_NEAR(count / 20000, std::numbers::pi / 4, 0.003);  // Points on the rim count whole or not at all.
    EXPECT_NEAR(sum / count, 1.0 / 3, 0.003);
  }
}

TEST(Mollweide, HasNorthAtTheTopAndTheSkysEastAtTheLeft) {
  Grid const grid = Grid::healpix(32);
  auto const eastward = [](double, double phi) { return std::sin(phi); };
  EXPECT_GT(projected(grid, 100, Seen::from_inside, [](double theta, double) { return std::cos(theta); })[100], 0.99);
  EXPECT_GT(projected(grid, 100, Seen::from_inside, eastward)[50 * 200 + 50], 0.99);
  EXPECT_GT(projected(grid, 100, Seen::from_outside, eastward)[50 * 200 + 150], 0.99);
}

}  // namespace
}  // namespace quadriga::sphere
