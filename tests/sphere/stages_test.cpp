// Each stage by itself. One order on a few rings is cheap at any degree, so this is where high degrees are tested.
#include "quadriga/core/sphere/fft/fft.hpp"
#include "quadriga/core/sphere/legendre/legendre_stage.hpp"
#include "quadriga/io/hdf5/reader.hpp"
#include "tests/sphere/on_device.hpp"

namespace quadriga::sphere {
namespace {

using Stages = BothForms;
INSTANTIATE_TEST_SUITE_P(, Stages, testing::Bool(), BothForms::name);

plain::Coefficients plain_dft(plain::Coefficients const& values, detail::FftShape shape, int sign) {
  plain::Coefficients roots, spectra(values.size());
  for (Index j = 0; j < shape.length; ++j) {
    roots.push_back(std::polar(1.0, sign * 2 * std::numbers::pi * double(j) / double(shape.length)));
  }
  for (Index i = 0; i < std::ssize(values); ++i) {
    Index const k = i % shape.length;
    for (Index j = 0; j < shape.length; ++j) spectra[i] += values[i - k + j] * roots[j * k % shape.length];
  }
  return spectra;
}

TEST_P(Stages, FftsMatchTheDefinition) {
  detail::FftLibrary const library = portable() ? detail::portable_fft() : detail::native_fft();
  std::mt19937_64 random(2);
  for (Index const length : {1, 2, 3, 4, 6, 16, 25, 30, 48, 64, 97, 101, 256, 514, 1536}) {
    SCOPED_TRACE(length);
    detail::FftShape const shape{length, 3};
    plain::Map const reals = plain::random_map(Grid::gauss(3, length), random);
    plain::Coefficients const values(reals.begin(), reals.end()), spectra = plain_dft(values, shape, -1);
    plain::Coefficients halves;
    plain::Map scaled;
    for (Index i = 0; i < 3 * length; ++i) {
      if (i % length <= length / 2) halves.push_back(spectra[i]);
      scaled.push_back(double(length) * reals[i]);
    }
    constexpr double rounding = 2e-14;  // Of the plain sum, over its 1536 terms.

    auto const complex = library.complex(exec(), shape);
    auto const from = upload(values), to = poisoned_complexes(3 * length);
    complex->forward(from.data(), to.data());
    EXPECT_LT(plain::difference(download(to), spectra), rounding);
    complex->backward(to.data(), from.data());
    EXPECT_LT(plain::difference(download(from), plain::Coefficients(scaled.begin(), scaled.end())), rounding);

    auto const real = library.real(exec(), shape);
    auto const rings = upload(reals);
    auto const half_spectra = poisoned_complexes(std::ssize(halves));
    real->forward(rings.data(), half_spectra.data());
    EXPECT_LT(plain::difference(download(half_spectra), halves), rounding);
    EXPECT_EQ(download(rings), reals);
    real->backward(half_spectra.data(), rings.data());
    EXPECT_LT(plain::difference(download(rings), scaled), rounding);
  }
}

/// The Legendre stage for one order on some ring pairs, which are listed from the pole.
class OneOrder {
 public:
  OneOrder(bool portable, Index lmax, Index m, std::vector<Latitude> const& latitudes, Index spin = 0)
      : degrees_(lmax + 1 - m),
        pairs_(static_cast<int>(latitudes.size())),
        stage_(exec(), portable ? detail::portable_legendre() : detail::native_legendre(),
               {{lmax, m}, {{lmax, m}, static_cast<int>(m), static_cast<int>(m + 1)}, spin, latitudes, 1, 1}) {
    std::vector<detail::PairRows> rows;
    for (int pair = pairs_ - 1; pair >= 0; --pair) rows.push_back({pair, pairs_ + pair});
    rows_ = to_device(exec(), "quadriga::test::rows", rows);
  }

  /// For each component, the phases of one degree on the northern rings, and then on their mirror images.
  [[nodiscard]] plain::Coefficients on_rings(Index degree, std::complex<double> first = 1,
                                             std::complex<double> second = 0) const {
    plain::Coefficients alm(2 * degrees_);
    alm[degree] = first;
    alm[degrees_ + degree] = second;
    auto const input = upload(alm), phases = poisoned_complexes(2 * pairs_ * stage_.fields());
    stage_.to_phases({input.data(), 0, 1}, {phases.data(), 1, 2 * pairs_, rows_.data()});
    return download(phases);
  }

  /// The adjoint of a first component that is 1 on one northern ring.
  [[nodiscard]] plain::Coefficients on_degrees(Index pair) const {
    plain::Coefficients values(4 * pairs_);
    values[pair] = 1;
    auto const phases = upload(values), alm = poisoned_complexes(degrees_ * stage_.fields());
    stage_.from_phases({phases.data(), 1, 2 * pairs_, rows_.data()}, {alm.data(), 0, 1}, false);
    return download(alm);
  }

 private:
  Index degrees_;
  int pairs_;
  detail::LegendreStage stage_;
  Vector<detail::PairRows> rows_;
};

/// P_lm for l from m to lmax by the textbook recurrence, with its logarithm's bulk kept apart.
std::vector<double> plain_legendre(Index lmax, Index m, Latitude const& at) {
  using Real = long double;
  Real logarithm = m * std::log(at.sin) + (std::lgamma(m + 1.5L) - std::lgamma(m + 1.0L)) / 2 -
                   std::log(2 * std::pow(std::numbers::pi_v<Real>, 1.5L)) / 2;
  Real previous = 0, current = m % 2 == 0 ? 1 : -1, e = 0, scale = std::exp(logarithm);
  std::vector<double> values;
  for (Index l = m + 1; l <= lmax + 1; ++l) {
    values.push_back(std::abs(current * scale) < 1e-100L ? 0 : static_cast<double>(current * scale));
    Real const next_e = std::sqrt(Real(l * l - m * m) / Real(4 * l * l - 1));
    previous = std::exchange(current, (at.cos * current - e * previous) / next_e);
    e = next_e;
    if (std::abs(current) < 1e100L) continue;
    logarithm += std::log(1e100L);
    scale = std::exp(logarithm);
    previous /= 1e100L;
    current /= 1e100L;
  }
  return values;
}

// A round trip would hide terms that are skipped by mistake. These rings straddle the latitude at which an order dies
// out, and reach from where sin^m is far out of range to where it is not.
TEST_P(Stages, SingleModesAreRightAcrossTheCutoff) {
  if (test::comm().size() > 1) GTEST_SKIP() << "does not depend on the ranks";
  for (auto const& [lmax, m] : {std::pair<Index, Index>{2047, 700},
                                {8191, 130},
                                {8191, 3000},
                                {8191, 5200},
                                {8191, 8100},
                                {24575, 9000},
                                {65535, 40000}}) {
    SCOPED_TRACE(std::to_string(lmax) + ", " + std::to_string(m));
    long double const turning = std::asin((long double)m / (long double)(lmax + 1));
    std::vector<Latitude> latitudes;
    for (int i = 1; i <= 40; ++i) {
      long double const sin = std::sin(turning) - (40 - i) * std::min(0.3L * std::cbrt(lmax), m / 40.0L) / lmax;
      latitudes.push_back({std::sqrt(1 - sin * sin), sin, 0});
    }
    for (long double const theta : {(turning + 1.5L) / 2, 1.57L})
      latitudes.push_back({std::cos(theta), std::sin(theta), 0});

    OneOrder const order(portable(), lmax, m, latitudes);
    plain::Coefficients const last = order.on_rings(lmax - m);
    for (Index pair = 0; pair < std::ssize(latitudes); ++pair) {
      std::vector<double> const expected = plain_legendre(lmax, m, latitudes[pair]);
      // Rounding is relative to the values. Skipping may add no more than rounding does to a term of size 1.
      double largest = 0;
      for (double const value : expected) largest = std::max(largest, std::abs(value));
      double const tolerance = 2e-14 * double(lmax) * largest + 2e-15;
      EXPECT_NEAR(last[pair].real(), expected.back(), tolerance) << pair;
      if (pair % 5 != 0) continue;
      plain::Coefficients const found = order.on_degrees(pair);
      for (std::size_t i = 0; i < expected.size(); ++i) ASSERT_NEAR(found[i].real(), expected[i], tolerance) << pair;
    }
  }
}

// With spin, an order reaches further towards a pole, and one of its two functions may matter first away from the
// equator.
TEST_P(Stages, SingleModesWithSpinAreRightOnEveryRing) {
  if (test::comm().size() > 1) GTEST_SKIP() << "does not depend on the ranks";
  constexpr Index lmax = 1500;
  std::vector<Latitude> const latitudes = Grid::regular(Grid::Kind::clenshaw_curtis, 601, 1).latitudes();
  for (Index const spin : {1, 2, 3, 12, 400, 1400}) {
    for (Index const m : {0, 1, 2, 130, 390, 1100, 1490}) {
      SCOPED_TRACE("spin " + std::to_string(spin) + ", m " + std::to_string(m));
      OneOrder const order(portable(), lmax, m, latitudes, spin);
      plain::Coefficients const phases = order.on_rings(lmax - m);
      for (Index pair = 0, pairs = std::ssize(latitudes); pair < pairs; ++pair) {
        long double const theta = std::atan2(latitudes[pair].sin, latitudes[pair].cos);
        double const up = plain::harmonic(spin, lmax, m, theta);
        double const down = (m % 2 == 0 ? 1 : -1) * plain::harmonic(spin, lmax, -m, theta);
        // As for a scalar, but that the values near a pole may lie close to a zero of the function.
        double const tolerance =
            2e-14 * lmax * std::min(1.0, 10 * (std::abs(up) + std::abs(down))) * (pair < 9 ? 16 : 1) + 2e-14;
        ASSERT_NEAR(phases[pair].real(), -(up + down) / 2, tolerance) << pair;
        ASSERT_NEAR(phases[2 * pairs + pair].imag(), (up - down) / 2, tolerance) << pair;
        if (pair % 100 != 20) continue;
        ASSERT_NEAR(order.on_degrees(pair)[lmax - m].real(), -(up + down) / 2, tolerance) << pair;
      }
    }
  }
}

TEST_P(Stages, Degree8191MatchesTheGoldenValuesUpToThePoles) {
  if (!std::filesystem::exists(golden_folder())) GTEST_SKIP() << "run the test stand-in-data first";
  if (test::comm().size() > 1) GTEST_SKIP() << "does not depend on the ranks";
  Grid const grid = Grid::healpix(4096);
  std::vector<Latitude> const latitudes = grid.latitudes();
  for (Index const spin : {0, 2}) {
    constexpr Index modes = 9, count = 192;
    Index const components = spin == 0 ? 1 : 2;
    io::Hdf5Object const file({golden_folder() / ("sparse_healpix_n4096_l8191_s" + std::to_string(spin) + ".h5")});
    auto const l = file.dataset("l").read<Index>(0, modes), m = file.dataset("m").read<Index>(0, modes);
    auto const alm = file.dataset("alm_values").read<std::complex<double>>(0, components * modes);
    auto const pixels = file.dataset("pixels").read<Index>(0, count);
    auto const expected = file.dataset("map_values_extended").read<double>(0, components * count);

    std::vector<double> found(expected.size());
    for (Index mode = 0; mode < modes; ++mode) {
      auto const phases = OneOrder(portable(), 8191, m[mode], latitudes, spin)
                              .on_rings(l[mode] - m[mode], alm[mode], alm[(components - 1) * modes + mode]);
      for (Index i = 0; i < components * count; ++i) {
        Index const pixel = pixels[i % count], ring = grid.ring_of(pixel), size = grid.ring_size(ring);
        Index const half_pixels = 2 * (pixel - grid.ring_first(ring)) + (grid.is_shifted(ring) ? 1 : 0);
        auto const wave = std::polar(1.0, std::numbers::pi * double(m[mode] * half_pixels % (2 * size)) / double(size));
        auto const phase =
            phases[(i / count * 2 + (grid.is_northern(ring) ? 0 : 1)) * grid.pairs() + grid.pair_of(ring)];
        found[i] += (m[mode] == 0 ? 1 : 2) * (phase * wave).real();
      }
    }
    for (Index i = 0; i < components * count; ++i) {
      double const tolerance =
          grid.pair_of(grid.ring_of(pixels[i % count])) < 10 ? 2e-7 : 1e-9;  // As the file's notes give it.
      EXPECT_NEAR(found[i], expected[i], tolerance) << "spin " << spin << ", pixel " << pixels[i % count];
    }
  }
}

}  // namespace
}  // namespace quadriga::sphere
