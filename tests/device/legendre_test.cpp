// The Legendre sums on warps, against the back end's own: CPU vectors, or for several fields tensor cores.
// This file is compiled at each width of a warp.
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/runtime/scalar.hpp"
#include "quadriga/core/sphere/transform.hpp"
#include "tests/support/arrays.hpp"

namespace quadriga::sphere {
namespace {

struct RoundTrip {
  std::vector<double> map, alm;
};

RoundTrip there_and_back(Grid const& grid, Band const& band, TransformOptions const& options) {
  Transform transform(test::context(), grid, band, options);
  auto random = test::generator();
  std::vector<Complex> coefficients(options.batch * transform.alm_size());
  std::uniform_real_distribution<double> uniform(-1, 1);
  for (Complex& value : coefficients) value = Complex{uniform(random), uniform(random)};
  auto const alm = test::upload(coefficients);
  auto const map = allocate<double>("map", options.batch * transform.map_size());
  transform.synthesis(alm, map, options.batch);
  transform.adjoint(map, alm, options.batch);
  return {to_host(test::exec(), map), to_host(test::exec(), viewed_as<double>(alm))};
}

void expect_close(std::vector<double> const& found, std::vector<double> const& expected) {
  double largest = 0;
  for (double const value : expected) largest = std::max(largest, std::abs(value));
  auto const close = [&](double a, double b) {
    return std::abs(a - b) <= 1e-12 * largest;
  };  // A few hundred roundings.
  EXPECT_TRUE(std::ranges::equal(found, expected, close));
}

TEST(LegendreOnWarps, AgreesAtEveryShapeOfLaunch) {
  struct Case {
    Index pairs, lmax, mmax, spin, batch;
  };
  constexpr Index width = device::warp_size;
  for (Case const& one : {Case{3, 20, 20, 0, 1}, Case{2 * width + 5, 150, 40, 0, 3}, Case{4 * width + 9, 70, 70, 2, 1},
                          Case{32 * width + 1, 40, 5, 0, 1}}) {
    SCOPED_TRACE(one.pairs);
    Grid const grid = Grid::gauss(2 * one.pairs - 1, 2 * one.mmax + 2);
    TransformOptions options{.components = Components::of_spin(one.spin), .batch = one.batch};
    RoundTrip const own = there_and_back(grid, {one.lmax, one.mmax}, options);
    options.portable = true;
    RoundTrip const on_warps = there_and_back(grid, {one.lmax, one.mmax}, options);
    expect_close(on_warps.map, own.map);
    expect_close(on_warps.alm, own.alm);
  }
}

}  // namespace
}  // namespace quadriga::sphere
