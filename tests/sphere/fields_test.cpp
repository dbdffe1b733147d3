// Work on fields before and after a transform.
#include <gmock/gmock.h>

#include "quadriga/core/sphere/analysis.hpp"
#include "quadriga/core/sphere/batch_stream.hpp"
#include "quadriga/core/sphere/coefficients.hpp"
#include "quadriga/core/sphere/verify/direct_sum.hpp"
#include "tests/sphere/on_device.hpp"

namespace quadriga::sphere {
namespace {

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

TEST(Fields, CleaningTakesTheMonopoleFromTheScalarAndCountsAPixelOnce) {
  Grid const grid = Grid::gauss(1, 3);
  auto const map = upload(plain::share(grid, {1, 3, NAN, 4, NAN, NAN, 7, 8, 9}));
  auto const result = Cleaning(test::context(), grid, {{}, true, Components::polarised()}).run(map, map);
  EXPECT_EQ(result.unseen_pixels, 2);
  EXPECT_LT(plain::difference(download(map), plain::share(grid, {-1, 1, 0, 4, 0, 0, 7, 8, 9})), 1e-15);
}

TEST(Fields, ArgumentsOfAnotherSizeAreRefused) {
  Context const& context = test::context();
  Grid const grid = Grid::healpix(2);
  Band const band(5, 5);
  auto const map = poisoned_reals(LocalGrid(grid, context.rank(), context.ranks()).size());
  auto const alm = poisoned_complexes(LocalBand(band, context.rank(), context.ranks()).size());
  auto const longer_map = poisoned_reals(length(map) + 1);
  auto const longer_alm = poisoned_complexes(length(alm) + 1);
  Exchange exchange(context);
  Filtering const filtering(context, band, 1, gaussian_beam({}, band.lmax(), 1));
  std::vector<std::function<void()>> const calls{
      [&] { randomize(context, grid, {}, longer_map); },
      [&] { randomize(context, band, {}, longer_alm); },
      [&] { cross_spectrum(context, exchange, band, alm, longer_alm, poisoned_reals(6)); },
      [&] { cross_spectrum(context, exchange, band, alm, alm, poisoned_reals(5)); },
      [&] { Cleaning(context, grid, {longer_map}).run(map, map); },
      [&] { Cleaning(context, grid).run(longer_map, map); },
      [&] { filtering.run(longer_alm, alm); },
      [&] { filtering.run(alm, longer_alm); },
      [&] { Skies(context, band, {}).draw({}, longer_alm); }};
  for (auto const& call : calls) EXPECT_THAT(test::input_error(call), testing::HasSubstr("shares have"));
}

// The wind u = sin(theta), v = 2 sin(theta) is a solid rotation, and a flow from the south pole to the north.
TEST(Filters, GiveTheVorticityAndDivergenceOfATextbookWind) {
  constexpr double radius = 5;
  Grid const grid = Grid::regular(Grid::Kind::clenshaw_curtis, 7, 4);
  Band const band(5, 1);
  plain::Map wind, expected;
  for (double const speed : {1, 2}) {
    for (double const theta : grid.colatitudes()) wind.insert(wind.end(), 4, speed * std::sin(theta));
  }
  for (double const amplitude : {2 / radius, -4 / radius, -radius, 2 * radius}) {
    for (double const theta : grid.colatitudes()) expected.insert(expected.end(), 4, amplitude * std::cos(theta));
  }
  Transform vectors(test::context(), grid, band, {.components = Components::of_spin(1)}),
      scalars(test::context(), grid, band);
  auto const alm = poisoned_complexes(vectors.alm_size()), filtered = poisoned_complexes(4 * scalars.alm_size());
  auto const maps = poisoned_reals(4 * scalars.map_size());
  Analysis(vectors).run(upload(plain::share(grid, wind)), alm);
  Filtering(test::context(), band, 2, helmholtz_filters(band.lmax(), radius)).run(alm, filtered);
  scalars.synthesis(filtered, maps, 4);
  EXPECT_LT(plain::difference(download(maps), plain::share(grid, expected)), 1e-14);
}

SkyModel correlated_model(Index lmax) {
  return {Components::polarised(), std::vector(lmax + 1, Matrix3{{{9, -2.4, 0.3}, {-2.4, 1, 0}, {0.3, 0, 0.25}}})};
}

TEST(Skies, HaveTheSpectraOfTheirModel) {
  Band const band(200, 200);
  SkyModel const model = correlated_model(200);
  Index const size = LocalBand(band, test::comm().rank(), test::comm().size()).size();
  auto const alm = poisoned_complexes(6 * size);
  Skies(test::context(), band, model).draw({7, 0}, alm, 2);
  Exchange exchange(test::context());
  auto const cl = poisoned_reals(201);
  auto const mean = [&](Index a, Index b) {
    cross_spectrum(test::context(), exchange, band, slice(alm, a * size, size), slice(alm, b * size, size), cl);
    double sum = 0, modes = -1;
    for (double const value : download(cl)) sum += (modes += 2) * value;
    return sum / (201 * 201);
  };
  for (auto const& [a, b, name] : spectra_of(model.components)) {
    double const five_sigma = 5 * std::sqrt(2 * model.cl[2][a][a] * model.cl[2][b][b]) / 201;
    EXPECT_NEAR(mean(a, b), model.cl[2][a][b], five_sigma) << name;
    EXPECT_NEAR(mean(a, 3 + b), 0, five_sigma) << name << " between two skies";
  }
  DirectSum const direct{test::comm(), Grid::healpix(1), band, 0, model.components};
  auto const second = plain::part(download(alm), 1, 2);
  EXPECT_LT(direct.deviation(second, model.roots(200), {}), 5);
  EXPECT_GT(direct.deviation(second, model.roots(200), gaussian_beam(model.components, 200, 0.01)), 10);
}

TEST(Skies, NeedSpectraThatASkyCanHave) {
  SkyModel model = correlated_model(3);
  model.cl[1][0][1] = model.cl[1][1][0] = 99;  // Below the spin it does not count.
  model.cl[2] = {{{4, 2, 0}, {2, 1, 0}, {0, 0, 0}}};
  EXPECT_EQ(model.roots(4)[2], (Matrix3{{{2, 0, 0}, {1, 0, 0}, {0, 0, 0}}}));
  EXPECT_EQ(model.roots(4)[4], Matrix3{});
  auto const error = [&](Matrix3 const& cl) {
    model.cl[3] = cl;
    return test::input_error([&] { (void)model.roots(3); });
  };
  EXPECT_THAT(error({{{4, 2.1, 0}, {2.1, 1, 0}, {0, 0, 1}}}), testing::HasSubstr("TE at l = 3"));
  EXPECT_THAT(error({{{0, 0.1, 0}, {0.1, 1, 0}, {0, 0, 1}}}), testing::HasSubstr("TE at l = 3"));
  EXPECT_THAT(error({{{1, 0, 0}, {0, 1, 0}, {0, 0, -1}}}), testing::HasSubstr("BB at l = 3 is negative"));
}

TEST(BatchStream, TakesEveryEntryThroughInOrderWhereverItIsPaused) {
  constexpr Index entries = 7, size = 1000;
  for (Index const chunk : {1, 2, 3, 7}) {
    for (Index pause = 1; pause <= entries; ++pause) {
      Index loaded = 0, stored = 0, start = 0, end = pause;
      BatchSteps steps;
      steps.load = [&](Index entry, std::span<double> input) {
        EXPECT_EQ(entry, loaded++);
        std::iota(input.begin(), input.end(), double(entry * size));
      };
      steps.work = [&](Index first, Index count, Vector<double> const& inputs, Vector<double> const& outputs) {
        EXPECT_EQ(count, std::min(chunk, entries - first));
        count = std::min(count, end - first);
        for (Index i = 0; i < count; ++i) copy(exec(), slice(outputs, 2 * i, 2), slice(inputs, (i + 1) * size - 2, 2));
        return count;
      };
      steps.store = [&](Index entry, std::span<double const> output) {
        EXPECT_EQ(entry, stored++);
        EXPECT_THAT(std::vector(output.begin(), output.end()),
                    testing::ElementsAre(stored * size - 2, stored * size - 1));
      };
      BatchStream const stream(test::context(), {entries, chunk, size, 2}, true, true);
      for (; start < entries; loaded = start = std::exchange(end, entries)) {
        stream.run(steps, start);
        EXPECT_EQ(stored, end);
      }
    }
  }
}

}  // namespace
}  // namespace quadriga::sphere
