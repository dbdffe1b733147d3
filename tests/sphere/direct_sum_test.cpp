#include "quadriga/core/sphere/verify/direct_sum.hpp"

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

TEST_F(DirectSums, JudgeFieldsWhoseSquaresAreOutOfRange) {
  for (double const scale : {1e-200, 1e200}) {
    auto const scaled = [](auto values, double factor) {
      for (auto& value : values) value *= factor;
      return values;
    };
    auto const given_alm = plain::share(direct.band, scaled(alm, scale));
    auto const given_map = plain::share(direct.grid, scaled(map, scale));
    auto const made_map = plain::share(direct.grid, plain::synthesis(direct.grid, direct.band, alm));
    auto const made_alm = plain::share(direct.band, plain::adjoint(direct.grid, direct.band, map));
    EXPECT_LT(direct.synthesis_error(given_alm, scaled(made_map, scale)), direct.tolerance());
    EXPECT_GT(direct.synthesis_error(given_alm, scaled(made_map, 1.001 * scale)), direct.tolerance());
    EXPECT_LT(direct.adjoint_error(given_map, {}, scaled(made_alm, scale)), direct.tolerance());
    EXPECT_GT(direct.adjoint_error(given_map, {}, scaled(made_alm, 1.001 * scale)), direct.tolerance());
  }
}

TEST_F(DirectSums, AcceptFieldsWithSpinAndRejectASpoiledSecondComponent) {
  for (Index const spin : {1, 2, 5}) {
    Grid const grid = Grid::regular(Grid::Kind::clenshaw_curtis, 6, 5);
    DirectSum const spun{test::comm(), grid, direct.band, 0, Components::of_spin(spin)};
    auto const given = plain::random_coefficients(spun.band, random, spun.components);
    plain::Map made = plain::synthesis(grid, spun.band, given, spin);
    plain::Coefficients back = plain::adjoint(grid, spun.band, made, spin);
    auto const there = [&] { return spun.synthesis_error(plain::share(spun.band, given), plain::share(grid, made)); };
    auto const and_back = [&] {
      return spun.adjoint_error(plain::share(grid, made), {}, plain::share(spun.band, back));
    };
    EXPECT_LT(there(), spun.tolerance());
    EXPECT_LT(and_back(), spun.tolerance());
    back.back() += 1e-9;
    EXPECT_GT(and_back(), spun.tolerance());
    made.back() += 1e-9;
    EXPECT_GT(there(), spun.tolerance());
  }
}

TEST_F(DirectSums, AcceptTheCoefficientsOfAMapAsItsAnalysisOnAMinimalGrid) {
  using enum Grid::Kind;
  for (Grid::Kind const kind : {clenshaw_curtis, fejer, mcewen_wiaux}) {
    for (Index const spin : {0, 1}) {
      Grid const grid = Grid::minimal(kind, direct.band.lmax());
      DirectSum const exact{test::comm(), grid, direct.band, 0, Components::of_spin(spin)};
      auto const given = plain::random_coefficients(exact.band, random, exact.components);
      auto const made = plain::share(grid, plain::synthesis(grid, exact.band, given, spin));
      std::vector<double> weights;
      for (Latitude const& at : grid.latitudes()) weights.push_back(at.weight);
      EXPECT_LT(exact.adjoint_error(made, weights, plain::share(exact.band, given)), exact.tolerance()) << grid.name();
    }
  }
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
