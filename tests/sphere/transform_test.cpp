#include <gmock/gmock.h>

#include "quadriga/core/sphere/analysis.hpp"
#include "quadriga/core/sphere/fields.hpp"
#include "tests/sphere/on_device.hpp"

namespace quadriga::sphere {
namespace {

using testing::HasSubstr;

/// Rounding grows with the degree, and the degrees here are a few hundred at most.
constexpr double rounding = 1e-12;

class Transforms : public BothForms {
 protected:
  static Transform plan(Grid const& grid, Band const& band) {
    return {test::context(), grid, band, {.portable = portable()}};
  }

  static plain::Map synthesis(Transform& transform, plain::Coefficients const& alm) {
    auto const map = poisoned_reals(transform.grid_share().size());
    transform.synthesis(upload(alm), map);
    return download(map);
  }

  static plain::Coefficients adjoint(Transform& transform, plain::Map const& map) {
    auto const alm = poisoned_complexes(transform.band_share().size());
    transform.adjoint(upload(map), alm);
    return download(alm);
  }

  /// The error of analysing the synthesis of random coefficients.
  double round_trip_error(Grid const& grid, Band const& band, AnalysisOptions const& options = {}) {
    Transform transform = plan(grid, band);
    auto const alm = plain::share(band, plain::random_coefficients(band, random));
    auto const back = poisoned_complexes(std::ssize(alm));
    result = Analysis(transform, options).run(upload(synthesis(transform, alm)), back);
    return plain::difference(download(back), alm);
  }

  Index draw(Index least, Index most) { return least + static_cast<Index>(random() % (most - least + 1)); }

  Band draw_band(Index most) {
    Index const lmax = draw(0, most);
    return {lmax, draw(0, 1) == 0 ? lmax : draw(0, lmax)};
  }

  static std::string describe(Grid const& grid, Band const& band) {
    return grid.name() + ", lmax " + std::to_string(band.lmax()) + ", mmax " + std::to_string(band.mmax());
  }

  std::mt19937_64 random{3};
  AnalysisResult result;
};
INSTANTIATE_TEST_SUITE_P(, Transforms, testing::Bool(), BothForms::name);

TEST_P(Transforms, MatchTheirDefinitions) {
  std::vector<std::pair<Grid, Band>> const cases{
      {Grid::gauss(1, 1), {0, 0}},     {Grid::gauss(2, 4), {1, 1}},     {Grid::gauss(9, 7), {8, 3}},
      {Grid::gauss(12, 40), {11, 11}}, {Grid::gauss(5, 6), {20, 20}},   {Grid::gauss(4, 5), {17, 16}},
      {Grid::gauss(6, 64), {33, 0}},   {Grid::gauss(600, 3), {18, 17}}, {Grid::healpix(1), {7, 7}},
      {Grid::healpix(2), {4, 4}},      {Grid::healpix(3), {40, 37}},    {Grid::healpix(12), {24, 10}},
      {Grid::healpix(17), {21, 21}},   {Grid::healpix(2), {150, 150}}};
  for (auto const& [grid, band] : cases) {
    SCOPED_TRACE(describe(grid, band));
    Transform transform = plan(grid, band);
    auto const alm = plain::random_coefficients(band, random);
    auto const map = plain::random_map(grid, random);
    auto const expected_map = plain::share(grid, plain::synthesis(grid, band, alm));
    auto const expected_alm = plain::share(band, plain::adjoint(grid, band, map));
    for (int use = 0; use < 2; ++use) {  // Each direction must cope with what the other leaves in the plan.
      EXPECT_LT(plain::difference(synthesis(transform, plain::share(band, alm)), expected_map), rounding);
      EXPECT_LT(plain::difference(adjoint(transform, plain::share(grid, map)), expected_alm), rounding);
    }
  }
}

TEST_P(Transforms, AreAdjointAtRandomSizes) {
  for (int trial = 0; trial < 10; ++trial) {
    Index const ntheta = draw(1, 700), nphi = draw(1, 200);
    Grid const grid = trial % 2 == 0 ? Grid::healpix(trial == 0 ? 150 : draw(1, 70)) : Grid::gauss(ntheta, nphi);
    Band const band = draw_band(300);
    SCOPED_TRACE(describe(grid, band));
    Transform transform = plan(grid, band);
    auto const alm = plain::share(band, plain::random_coefficients(band, random));
    auto const map = plain::share(grid, plain::random_map(grid, random));
    auto const made = synthesis(transform, alm);
    auto const back = adjoint(transform, map);

    double gap = 0, squares = 0;
    for (std::size_t i = 0; i < map.size(); ++i) {
      gap += made[i] * map[i];
      squares += made[i] * map[i] * made[i] * map[i];
    }
    Index const zonal = test::comm().rank() == 0 ? band.lmax() + 1 : 0;
    for (Index i = 0; i < std::ssize(alm); ++i) gap -= (i < zonal ? 1 : 2) * (alm[i] * std::conj(back[i])).real();
    gap = test::comm().all_reduce(gap, Reduce::sum);
    EXPECT_LT(std::abs(gap), rounding * std::sqrt(test::comm().all_reduce(squares, Reduce::sum)));
  }
}

TEST_P(Transforms, GaussAnalysisUndoesSynthesisAtRandomSizes) {
  for (int trial = 0; trial < 8; ++trial) {
    Band const band = trial == 0 ? Band(600, 600) : draw_band(200);
    Index const ntheta = band.lmax() + draw(1, 3), nphi = trial == 0 ? 1215 : 2 * band.mmax() + draw(1, 6);
    Grid const grid = Grid::gauss(ntheta, nphi);
    EXPECT_LT(round_trip_error(grid, band), rounding) << describe(grid, band);
    EXPECT_EQ(result.iterations, 0);
  }
}

TEST_P(Transforms, HealpixAnalysisImprovesWithEachStepAndConverges) {
  Grid const grid = Grid::healpix(12);
  double before = 0.2;
  for (Index const steps : {0, 1, 3}) {
    double const error = round_trip_error(grid, {24, 24}, {.iterations = steps});
    EXPECT_LT(error, before / 2);
    before = error;
  }
  // The tolerance is 1e-12, and the condition number at lmax 2.5 nside is below 10.
  EXPECT_LT(round_trip_error(grid, {30, 28}, {.iterations = 100, .converge = true}), 1e-10);
  EXPECT_TRUE(result.converged);
  EXPECT_GT(round_trip_error(grid, {30, 28}, {.iterations = 2, .converge = true}), 1e-10);
  EXPECT_FALSE(result.converged);
}

TEST_P(Transforms, IgnoreTheImaginaryPartOfOrderZero) {
  Band const band(6, 6);
  for (Grid const& grid : {Grid::healpix(3), Grid::gauss(7, 14)}) {
    Transform transform = plan(grid, band);
    auto alm = plain::random_coefficients(band, random);
    auto const expected = synthesis(transform, plain::share(band, alm));
    alm[3].imag(5);
    EXPECT_EQ(synthesis(transform, plain::share(band, alm)), expected);
  }
}

TEST_P(Transforms, AllocateNothingOnceTheyArePlanned) {
  for (Grid const& grid : {Grid::healpix(12), Grid::gauss(25, 50)}) {
    Transform transform = plan(grid, {24, 24});
    Analysis jacobi(transform), solver(transform, {.iterations = 3, .converge = true});
    auto const map = upload(plain::share(grid, plain::random_map(grid, random)));
    auto const alm = poisoned_complexes(transform.band_share().size());
    auto const work = [&](Transform& with) {
      with.adjoint(map, alm);
      with.synthesis(alm, map);
    };
    auto const analyse = [&] {
      jacobi.run(map, alm);
      solver.run(map, alm);
    };
    work(transform);  // A kernel's label is allocated once for the whole program.
    analyse();
    Transform fresh = plan(grid, {24, 24});
    EXPECT_EQ(test::count_allocations([&] { work(fresh); }), 0);
    EXPECT_EQ(test::count_allocations(analyse), 0);
  }
}

TEST(Transform, RefusesWhatItCannotDo) {
  Transform transform(test::context(), Grid::gauss(8, 16), {8, 7});
  auto const alm = poisoned_complexes(transform.band_share().size());
  auto const longer = poisoned_reals(transform.grid_share().size() + 1);
  EXPECT_THAT(test::input_error([&] { transform.synthesis(alm, longer); }), HasSubstr("shares have"));
  EXPECT_THAT(test::input_error([&] { transform.adjoint(slice(longer, 1, length(longer) - 1), alm); }),
              HasSubstr("16 bytes"));
  EXPECT_THAT(test::input_error([&] { Analysis{transform}; }), HasSubstr("up to lmax 7"));
}

TEST(Fields, SpectrumCountsEachOrderWithBothSigns) {
  Band const band(3, 2);
  plain::Coefficients a(band.size()), b(band.size());
  a[band.index(1, 0)] = 3;
  b[band.index(1, 0)] = 2;
  a[band.index(3, 2)] = {1, 2};
  b[band.index(3, 2)] = {3, -5};
  auto const cl = poisoned_reals(4);
  Exchange exchange(test::context());
  cross_spectrum(test::context(), exchange, band, upload(plain::share(band, a)), upload(plain::share(band, b)), cl);
  EXPECT_THAT(download(cl), testing::ElementsAre(0, 2, 0, -2));
}

TEST(Fields, CleaningRemovesTheMeanOverTheAreaThatHasData) {
  Grid const grid = Grid::gauss(3, 2);  // Its rings have areas as 5 : 8 : 5.
  auto const map = upload(plain::share(grid, {NAN, 9, 18, 7, -1.6375e30, 9}));
  auto const mask = upload(plain::share(grid, {1, 1, 0.5, 0, 1, 1}));
  auto const [unseen_pixels, monopole] = Cleaning(test::context(), grid, {mask, true}).run(map, map);
  EXPECT_EQ(unseen_pixels, 3);
  EXPECT_NEAR(monopole, 13, 1e-14);
  EXPECT_LT(plain::difference(download(map), plain::share(grid, {0, -4, 2.5, 0, 0, -4})), 1e-14);
}

}  // namespace
}  // namespace quadriga::sphere
