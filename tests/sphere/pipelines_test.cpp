// Rotations, values at points, bandpowers and rings of many lengths. This file is compiled for emulated warps too.
#include <gmock/gmock.h>

#include "quadriga/core/sphere/sphere.hpp"
#include "quadriga/core/sphere/verify/direct_coupling.hpp"
#include "tests/sphere/on_device.hpp"

namespace quadriga::sphere {
namespace {

using testing::HasSubstr;

TEST(Caps, MatchTheirDefinitionAtEachLengthOfConvolution) {
  std::mt19937_64 random(4);
  for (auto const& [grid, band] :
       {std::pair(Grid::reduced({4, 1024, 1028, 2052, 4096, 4100, 5136, 6148, 8192, 8196, 8200}), Band(5, 5)),
        std::pair(Grid::healpix(4), Band(37, 37)), std::pair(Grid::octahedral(3), Band(40, 33))}) {
    Transform transform(test::context(), grid, band, {.portable = true});
    auto const alm = plain::random_coefficients(band, random);
    auto const map = plain::random_map(grid, random);
    auto const made = poisoned_reals(transform.map_size());
    auto const back = poisoned_complexes(transform.alm_size());
    transform.synthesis(upload(plain::share(band, alm)), made);
    transform.adjoint(upload(plain::share(grid, map)), back);
    EXPECT_LT(plain::difference(download(made), plain::share(grid, plain::synthesis(grid, band, alm))), 1e-13);
    EXPECT_LT(plain::difference(download(back), plain::share(band, plain::adjoint(grid, band, map))), 1e-13);
  }
}

TEST(Rotation, MovesTheFieldAndGoesBackWithoutAllocating) {
  std::mt19937_64 random(1);
  EulerAngles const angles{0.3, 2.1, -1.2};
  for (Index const lmax : {0, 1, 17, 40}) {
    Band const band(lmax, lmax);
    auto const given = plain::share(band, plain::random_coefficients(band, random, {}, 4));
    auto const alm = upload(given);
    Rotation there(test::context(), band, angles), back(test::context(), band, {1.2, -2.1, -0.3});
    there.run(alm, alm, 4);
    DirectSum const direct{test::comm(), Grid::gauss(1, 1), band, 0, Components::polarised()};
    auto const three = [](plain::Coefficients const& all) { return plain::part(all, 0, 4, 3); };
    EXPECT_LT(direct.rotation_error(three(given), angles, three(download(alm))), direct.tolerance()) << lmax;
    EXPECT_TRUE(lmax == 0 || direct.rotation_error(three(given), angles, three(given)) > 1e-3) << lmax;
    EXPECT_EQ(test::count_allocations([&] { back.run(alm, alm, 4); }), 0);
    EXPECT_LT(plain::difference(download(alm), given), 1e-13) << lmax;
  }
}

TEST(Evaluation, MatchesDirectSumsBothWaysAtEveryWidth) {
  std::mt19937_64 random(2);
  // The last rank has no points, and many of the first's share a tile.
  int const rank = test::comm().rank();
  std::vector<Point> points = random_points(5, Index{100} * rank, rank > 0 && rank + 1 == test::comm().size() ? 0 : 40);
  for (int i = 0; i < 150 && rank == 0; ++i) points.push_back({std::numbers::pi - 1e-3 * i, -1e-3 * i});
  Band const band(21, 9);
  for (auto const& [epsilon, components] :
       {std::pair(1e-2, Components()), std::pair(1e-6, Components::of_spin(3)),
        std::pair(1e-10, Components::polarised()), std::pair(1e-13, Components())}) {
    Evaluation evaluation(test::context(), band, points, {components, epsilon});
    auto const given = plain::share(band, plain::random_coefficients(band, random, components));
    auto const values = poisoned_reals(components.count() * std::ssize(points));
    auto const alm = upload(given);
    evaluation.synthesis(alm, values);
    evaluation.adjoint(values, alm);
    DirectSum const direct{test::comm(), Grid::gauss(1, 1), band, 0, components};
    plain::Map found = download(values);
    EXPECT_LT(direct.evaluation_error(given, points, found), epsilon);
    EXPECT_LT(direct.adjoint_evaluation_error(points, found, download(alm)), epsilon);
    if (rank == 0) found[0] += 100;
    EXPECT_GT(direct.evaluation_error(given, points, found), 0.1);
    EXPECT_GT(direct.adjoint_evaluation_error(points, found, download(alm)), 1e-3);
    EXPECT_EQ(test::count_allocations([&] { evaluation.synthesis(alm, values); }), 0);
  }
  points.assign(rank == 0 ? 1 : 0, {3.2, 0});
  EXPECT_THAT(test::input_error([&] { Evaluation(test::context(), band, points); }), HasSubstr("off the sphere"));
}

TEST(Decoupling, MatchesSumsOf3jSymbols) {
  std::mt19937_64 random(3);
  for (Components const& components : {Components(), Components::of_spin(1), Components::polarised()}) {
    for (bool const two_fields : {false, true}) {
      Coupling coupling{components, two_fields, 30, Bins({2, 3, 9, 20, 29}), {}, gaussian_beam(components, 30, 0.1)};
      if (!two_fields) coupling.second_beam = coupling.beam;
      for (Index l = 0; l < 45; ++l) coupling.mask_spectrum.push_back(1 / std::pow(1.0 + double(l), 3));
      Decoupling const decoupling(test::context(), coupling);
      Index const spectra = std::ssize(spectra_of(components, two_fields));
      plain::Map const given = plain::random_map(Grid::gauss(spectra, 31), random);
      auto const bandpowers = poisoned_reals(4 * spectra);
      decoupling.run(upload(given), bandpowers);
      auto const error = [&](plain::Map const& found) {
        auto const coupled = [&](Index to, Index from) { return decoupling.coupled(to, from); };
        return DirectCoupling(test::comm(), coupling, coupled, 1).error(given, found);
      };
      EXPECT_LT(error(download(bandpowers)), 1e-13);
      EXPECT_GT(error(plain::Map(4 * spectra, 1)), 1e-3);
      coupling.mask_spectrum[3] *= 2;
      EXPECT_GT(error(download(bandpowers)), 1e-4);
    }
  }
}

}  // namespace
}  // namespace quadriga::sphere
