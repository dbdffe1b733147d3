// Transforms as their definitions read, on whole fields, with the standard library's Y_lm.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <random>
#include <vector>

#include "quadriga/core/sphere/shares.hpp"
#include "tests/support/harness.hpp"

namespace quadriga::sphere::plain {

using Coefficients = std::vector<std::complex<double>>;
using Map = std::vector<double>;

inline Map random_map(Grid const& grid, std::mt19937_64& random) {
  Map map(grid.pixels());
  for (double& value : map) value = std::uniform_real_distribution(-1.0, 1.0)(random);
  return map;
}

inline Coefficients random_coefficients(Band const& band, std::mt19937_64& random) {
  std::uniform_real_distribution part(-1.0, 1.0);
  Coefficients alm(band.size());
  for (Index i = 0; i < band.size(); ++i) alm[i] = {part(random), i <= band.lmax() ? 0 : part(random)};
  return alm;
}

/// Calls visit(pixel, coefficient, m, Y_lm) for every pixel and mode.
template <class Visit>
void for_each_term(Grid const& grid, Band const& band, Visit const& visit) {
  auto const latitudes = grid.latitudes();
  for (Index ring = 0; ring < grid.rings(); ++ring) {
    Latitude const& at = latitudes[grid.pair_of(ring)];
    long double const theta = std::atan2(at.sin, ring < grid.pairs() ? at.cos : -at.cos);
    Index const size = grid.ring_size(ring), first = grid.ring_first(ring);
    for (Index m = 0; m <= band.mmax(); ++m) {
      Coefficients waves;
      for (Index j = 0; j < size; ++j) {
        Index const half_pixels = m * (2 * j + (grid.is_shifted(ring) ? 1 : 0)) % (2 * size);
        waves.push_back(std::polar(1.0, std::numbers::pi * double(half_pixels) / double(size)));
      }
      for (Index l = m; l <= band.lmax(); ++l) {
        auto const p = static_cast<double>(std::sph_legendre(unsigned(l), unsigned(m), theta));
        for (Index j = 0; j < size; ++j) visit(first + j, band.index(l, m), m, p * waves[j]);
      }
    }
  }
}

inline Map synthesis(Grid const& grid, Band const& band, Coefficients const& alm) {
  Map map(grid.pixels());
  for_each_term(grid, band, [&](Index pixel, Index i, Index m, std::complex<double> y) {
    map[pixel] += (m == 0 ? 1 : 2) * (alm[i] * y).real();
  });
  return map;
}

inline Coefficients adjoint(Grid const& grid, Band const& band, Map const& map) {
  Coefficients alm(band.size());
  for_each_term(grid, band,
                [&](Index pixel, Index i, Index, std::complex<double> y) { alm[i] += map[pixel] * std::conj(y); });
  return alm;
}

/// This rank's share of a whole field.
inline Map share(Grid const& grid, Map const& map) {
  Map own;
  for (Index ring = 0; ring < grid.rings(); ++ring) {
    if (grid.pair_of(ring) % test::comm().size() != test::comm().rank()) continue;
    own.insert(own.end(), map.begin() + grid.ring_first(ring), map.begin() + grid.ring_first(ring + 1));
  }
  return own;
}

inline Coefficients share(Band const& band, Coefficients const& alm) {
  Coefficients own;
  for (Index m = test::comm().rank(); m <= band.mmax(); m += test::comm().size()) {
    own.insert(own.end(), alm.begin() + band.index(m, m), alm.begin() + band.index(band.lmax(), m) + 1);
  }
  return own;
}

/// The largest difference between shares on any rank, over the largest expected value. NaN counts as infinite.
template <class T>
double difference(std::vector<T> const& found, std::vector<T> const& expected) {
  double worst = found.size() == expected.size() ? 0 : INFINITY, largest = 0;
  for (std::size_t i = 0; i < std::min(found.size(), expected.size()); ++i) {
    double const error = std::abs(found[i] - expected[i]);
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
    largest = std::max(largest, std::abs(expected[i]));
  }
  worst = test::comm().all_reduce(worst, Reduce::max);
  return worst / test::comm().all_reduce(largest, Reduce::max);
}

}  // namespace quadriga::sphere::plain
