#include "quadriga/core/sphere/direct_sum.hpp"

#include "tests/sphere/plain.hpp"

namespace quadriga::sphere {
namespace {

class DirectSums : public testing::Test {
 protected:
  DirectSum const direct{test::comm(), Grid::healpix(3), Band(9, 7)};
  std::mt19937_64 random{1};
  plain::Coefficients const alm = plain::random_coefficients(direct.band, random);
  plain::Map const map = plain::random_map(direct.grid, random);
};

TEST_F(DirectSums, AcceptASynthesisAndRejectASpoiledOne) {
  plain::Map made = plain::synthesis(direct.grid, direct.band, alm);
  auto const error = [&] {
    return direct.synthesis_error(plain::share(direct.band, alm), plain::share(direct.grid, made));
  };
  EXPECT_LT(error(), direct.tolerance());
  made.back() += 1e-9;
  EXPECT_GT(error(), direct.tolerance());
  made.back() = std::nan("");
  EXPECT_GT(error(), direct.tolerance());
}

TEST_F(DirectSums, AcceptAnAdjointAndRejectASpoiledOne) {
  plain::Coefficients made = plain::adjoint(direct.grid, direct.band, map);
  auto const error = [&] {
    return direct.adjoint_error(plain::share(direct.grid, map), {}, plain::share(direct.band, made));
  };
  EXPECT_LT(error(), direct.tolerance());
  made.back() += 1e-9;
  EXPECT_GT(error(), direct.tolerance());
}

TEST_F(DirectSums, AcceptASpectrumAndRejectASpoiledOne) {
  plain::Coefficients single(direct.band.size());
  single[direct.band.index(4, 2)] = {3, 0};
  auto const own = plain::share(direct.band, single);
  std::vector<double> cl(10);
  cl[4] = 2;
  EXPECT_LT(direct.spectrum_error(own, own, cl), direct.tolerance());
  cl[4] += 1e-9;
  EXPECT_GT(direct.spectrum_error(own, own, cl), direct.tolerance());
}

}  // namespace
}  // namespace quadriga::sphere
