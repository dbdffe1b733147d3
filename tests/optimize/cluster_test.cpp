#include <random>

#include "quadriga/core/optimize/lennard_jones.hpp"
#include "tests/optimize/support.hpp"

namespace quadriga::optimize {
namespace {

TEST(Cluster, TheEnergyAndItsGradientAreThoseOfThePairs) {
  EXPECT_DOUBLE_EQ(scores_of(LennardJones<double>(2), {0, 0, 0, 0, std::pow(2, 1.0 / 6), 0}, 6)[0], -1);
  std::mt19937 random(9);
  for (int const atoms : {3, 33, 131}) {
    Index const n = 3 * atoms;
    Point point;
    for (int i = 0; i < atoms; ++i) {
      for (int const place : {i % 5, i / 5 % 5, i / 25})
        point.push_back(1.1 * place + std::uniform_real_distribution<>(-0.1, 0.1)(random));
    }
    LennardJones<double> const cluster(atoms);
    double const energy = scores_of(cluster, point, n)[0];
    EXPECT_TRUE(has_energy(point, energy, 0));
    EXPECT_FALSE(has_energy(point, energy + 1e-8, 0));
    Exec const& exec = context().exec();
    auto const place = to_device(exec, "point", point), slopes = allocate<double>("gradient", n);
    cluster.differentiate(exec, {place.data(), 1, n, n, 1}, {slopes.data(), 1, n, n, 1});
    Point const gradient = to_host(exec, slopes);
    for (Index const d : {Index{0}, n / 2, n - 1}) {
      constexpr double step = 1e-6;
      Point both = point;
      both.insert(both.end(), point.begin(), point.end());
      both[d] -= step;
      both[n + d] += step;
      Point const energies = scores_of(cluster, both, n);
      EXPECT_NEAR(gradient[d], (energies[1] - energies[0]) / (2 * step), 1e-6);  // Rounding, over the step.
    }
  }
}

TEST(Cluster, AutoFindsTheIcosahedronAndItsKin) {
  // As the Cambridge Cluster Database has them, to six decimals.
  std::vector<std::pair<Index, double>> const minima{{2, -1}, {6, -12.712062}, {13, -44.326801}, {19, -72.659782}};
  for (Index i = 0; i < std::ssize(minima); ++i) {
    if (!is_mine(i)) continue;
    auto const [atoms, energy] = minima[i];
    OptimizeOptions const options{.method = Method::automatic, .target = energy + 1e-6};
    EXPECT_NEAR(minimise(LennardJones<double>(atoms), cluster_bounds(atoms), options, alone()).result.best_value,
                energy, 1e-6);
  }
}

TEST(Cluster, RelaxingKeepsToTheBounds) {
  // Held in a plane, seven atoms make a hexagon, whose energy is -12.534867.
  Bounds bounds = cluster_bounds(7);
  for (int atom = 0; atom < 7; ++atom) bounds.lower[3 * atom + 2] = bounds.upper[3 * atom + 2] = 0.25;
  Found const found =
      minimise(LennardJones<float>(7), bounds, {.method = Method::automatic, .population = 16, .iterations = 8});
  EXPECT_NEAR(found.result.best_value, -12.534867, 1e-5);
  for (int atom = 0; atom < 7; ++atom) EXPECT_EQ(found.point[3 * atom + 2], 0.25);
}

}  // namespace
}  // namespace quadriga::optimize
