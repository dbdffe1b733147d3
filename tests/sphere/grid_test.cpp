#include <gmock/gmock.h>

#include "quadriga/core/sphere/grids/nested.hpp"
#include "quadriga/core/sphere/grids/unseen.hpp"
#include "tests/sphere/plain.hpp"

namespace quadriga::sphere {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

TEST(Grid, ThreeGaussRingsHaveTheTextbookNodesAndWeights) {
  auto const nodes = Grid::gauss(3, 1).latitudes();
  ASSERT_EQ(nodes.size(), 2);
  EXPECT_DOUBLE_EQ(nodes[0].cos, std::sqrt(0.6));
  EXPECT_EQ(nodes[1].cos, 0);
  EXPECT_DOUBLE_EQ(nodes[0].weight, 2 * pi * 5 / 9);
  EXPECT_DOUBLE_EQ(nodes[1].weight, 2 * pi * 8 / 9);
}

// The integral of cos(k theta) over cos(theta) is 2 / (1 - k^2) for even k, and n nodes are exact below k = 2n.
TEST(Grid, GaussQuadratureIsExactToItsDegree) {
  for (Index const n : {1, 2, 30, 31, 32, 77, 1000, 24576}) {
    auto const nodes = Grid::gauss(n, 1).latitudes();
    for (Index const k : {Index{0}, n / 2 * 2, 2 * n - 2}) {
      long double sum = 0;
      for (Latitude const& node : nodes) {
        sum += (node.cos == 0 ? 1 : 2) * node.weight * std::cos(k * std::atan2(node.sin, node.cos));
      }
      EXPECT_NEAR(sum / (2 * pi), 2.0 / double(1 - k * k), 2e-15) << n << " nodes, k = " << k;
    }
  }
}

// n equally spaced rings are exact below k = n, but that Driscoll and Healy's northern pole has no weight.
TEST(Grid, EquiangularQuadraturesAreExactToTheirDegree) {
  using enum Grid::Kind;
  for (Grid::Kind const kind : {clenshaw_curtis, fejer, driscoll_healy, mcewen_wiaux}) {
    for (Index const n : {2, 3, 4, 5, 6, 61, 64, 1000, 24577}) {
      Grid const grid = Grid::regular(kind, n, 1);
      auto const nodes = grid.latitudes();
      Index const highest = n - (kind == driscoll_healy ? 2 : 1);
      for (Index const k : {Index{0}, highest / 2, std::max<Index>(highest - 1, 0), highest}) {
        long double sum = 0;
        for (Index ring = 0; ring < n; ++ring) {
          Latitude const& node = nodes[grid.pair_of(ring)];
          sum += node.weight * std::cos(k * std::atan2(node.sin, grid.is_northern(ring) ? node.cos : -node.cos));
        }
        EXPECT_NEAR(sum / (2 * pi), k % 2 == 0 ? 2.0 / double(1 - k * k) : 0, 2e-15) << grid.name() << ", k = " << k;
      }
    }
  }
}

TEST(Grid, RingsTileThePixels) {
  for (Grid const& grid : {Grid::healpix(1), Grid::healpix(2), Grid::healpix(17), Grid::healpix(16384),
                           Grid::healpix(Grid::largest_nside), Grid::gauss(1, 1), Grid::gauss(24576, 262144)}) {
    Index pixel = 0;
    for (Index ring = 0; ring < grid.rings(); ++ring) {
      ASSERT_EQ(grid.ring_first(ring), pixel);
      ASSERT_EQ(grid.ring_of(pixel), ring);
      pixel += grid.ring_size(ring);
      ASSERT_EQ(grid.ring_of(pixel - 1), ring);
    }
    EXPECT_EQ(pixel, grid.pixels());
  }
  EXPECT_EQ(Grid::healpix(16384).pixels(), 3221225472);
}

TEST(Grid, ImpossibleSizesAreNamed) {
  EXPECT_THAT(test::input_error([] { (void)Grid::healpix(0); }), HasSubstr("nside is 0"));
  EXPECT_THAT(test::input_error([] { (void)Grid::gauss(4, Index{1} << 40); }), HasSubstr("nphi"));
  EXPECT_THAT(test::input_error([] { (void)Band(3, 4); }), HasSubstr("mmax is 4"));
}

TEST(Shares, AreEvenAndCompleteBeyond32Bits) {
  Grid const grid = Grid::healpix(16384);
  Band const band(65535, 65000);
  for (int const ranks : {1, 3, 64}) {
    Index pixels = 0, coefficients = 0;
    for (int rank = 0; rank < ranks; ++rank) {
      Index const own_pixels = LocalGrid(grid, rank, ranks).size(), own = LocalBand(band, rank, ranks).size();
      EXPECT_NEAR(double(own_pixels) * ranks / double(grid.pixels()), 1, 0.01);
      EXPECT_NEAR(double(own) * ranks / double(band.size()), 1, 0.01);
      pixels += own_pixels;
      coefficients += own;
    }
    EXPECT_EQ(pixels, grid.pixels());
    EXPECT_EQ(coefficients, band.size());
  }
  EXPECT_EQ(Band(65535, 65535).size(), 2147516416);
  EXPECT_EQ(LocalBand(Band(5, 1), 2, 4).size(), 0);
}

// The values are those of healpy's nest2ring.
TEST(Nested, MatchesHealpy) {
  auto const ring_number = [](Index nside, Index nested) {
    Grid const grid = Grid::healpix(nside);
    auto const [ring, along] = from_nested(grid, nested);
    return grid.ring_first(ring) + along;
  };
  std::vector<Index> found;
  for (Index nested = 0; nested < 48; ++nested) found.push_back(ring_number(2, nested));
  EXPECT_THAT(found, testing::ElementsAre(13, 5, 4, 0, 15, 7, 6, 1, 17, 9, 8, 2, 19, 11, 10, 3, 28, 20, 27, 12, 30, 22,
                                          21, 14, 32, 24, 23, 16, 34, 26, 25, 18, 44, 37, 36, 29, 45, 39, 38, 31, 46,
                                          41, 40, 33, 47, 43, 42, 35));
  EXPECT_EQ(ring_number(16384, 3000000001), 3041118059);
}

TEST(Nested, GoesThereAndBack) {
  for (Index const nside : {1, 2, 8, 16384, 65536}) {
    Grid const grid = Grid::healpix(nside);
    for (Index nested = 0; nested < grid.pixels(); nested += 1 + grid.pixels() / 9973) {
      RingPixel const pixel = from_nested(grid, nested);
      ASSERT_TRUE(pixel.along >= 0 && pixel.along < grid.ring_size(pixel.ring));
      ASSERT_EQ(to_nested(grid, pixel), nested);
    }
  }
}

TEST(Unseen, SurvivesRoundingToFloat) {
  for (double const blank : {unseen, double(float(unseen)), std::nan("")}) EXPECT_TRUE(is_unseen(blank));
  for (double const value : {0.0, -1e30, -2e30, -unseen, -HUGE_VAL}) EXPECT_FALSE(is_unseen(value));
}

}  // namespace
}  // namespace quadriga::sphere
