// Transforms as their definitions read, on whole fields.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <random>
#include <utility>
#include <vector>

#include "quadriga/core/sphere/grids/shares.hpp"
#include "tests/support/harness.hpp"

namespace quadriga::sphere::plain {

using Coefficients = std::vector<std::complex<double>>;
using Map = std::vector<double>;

inline Map random_map(Grid const& grid, std::mt19937_64& random, Index fields = 1) {
  Map map(fields * grid.pixels());
  for (double& value : map) value = std::uniform_real_distribution(-1.0, 1.0)(random);
  return map;
}

/// Real at m = 0, and zero below the spin.
inline Coefficients random_coefficients(Band const& band, std::mt19937_64& random, Components const& components = {},
                                        Index entries = 1) {
  std::uniform_real_distribution part(-1.0, 1.0);
  Coefficients alm;
  for (Index field = 0; field < entries * components.count(); ++field) {
    for (Index m = 0; m <= band.mmax(); ++m) {
      for (Index l = m; l <= band.lmax(); ++l) {
        std::complex<double> const value{part(random), m == 0 ? 0 : part(random)};
        alm.push_back(l < components.spin_of(field % components.count()) ? 0 : value);
      }
    }
  }
  return alm;
}

/// sY_lm at longitude 0, for m of either sign. Wigner's d is a Jacobi polynomial, whose recurrence is in its own
/// degree.
inline double harmonic(Index s, Index l, Index m, long double theta) {
  using Real = long double;
  if (l < s) return 0;
  if (s == 0 && m >= 0) return static_cast<double>(std::sph_legendre(unsigned(l), unsigned(m), theta));
  Real const a = std::abs(m + s), b = std::abs(m - s), k = l - (a + b) / 2, x = std::cos(theta);
  Real before = 1, jacobi = k == 0 ? 1 : (a - b + (a + b + 2) * x) / 2;
  for (Index n = 2; n <= Index(k); ++n) {
    Real const c = 2 * n + a + b;
    Real const next = (c - 1) * (c * (c - 2) * x + a * a - b * b) * jacobi - 2 * (n + a - 1) * (n + b - 1) * c * before;
    before = std::exchange(jacobi, next / (2 * n * (n + a + b) * (c - 2)));
  }
  Real const factorials =
      std::lgamma(k + 1) + std::lgamma(k + a + b + 1) - std::lgamma(k + a + 1) - std::lgamma(k + b + 1);
  Real const d =
      std::exp(factorials / 2) * std::pow(std::sin(theta / 2), a) * std::pow(std::cos(theta / 2), b) * jacobi;
  return ((m > -s ? m : s) % 2 == 0 ? 1 : -1) *
         static_cast<double>(std::sqrt((2 * l + 1) / (4 * std::numbers::pi_v<Real>)) * d);
}

/// Calls visit(pixel, coefficient, m, sY_lm) for every pixel and mode, with m of both signs.
template <class Visit>
void for_each_term(Grid const& grid, Band const& band, Index spin, Visit const& visit) {
  std::vector<double> const theta = grid.colatitudes();
  for (Index ring = 0; ring < grid.rings(); ++ring) {
    Index const size = grid.ring_size(ring), first = grid.ring_first(ring);
    for (Index m = -band.mmax(); m <= band.mmax(); ++m) {
      Coefficients waves;
      for (Index j = 0; j < size; ++j) {
        Index const half_pixels = m * (2 * j + (grid.is_shifted(ring) ? 1 : 0)) % (2 * size);
        waves.push_back(std::polar(1.0, std::numbers::pi * double(half_pixels) / double(size)));
      }
      for (Index l = std::abs(m); l <= band.lmax(); ++l) {
        double const y = harmonic(spin, l, m, theta[ring]);
        for (Index j = 0; j < size; ++j) visit(first + j, band.index(l, std::abs(m)), m, y * waves[j]);
      }
    }
  }
}

/// One scalar, or the two components of one field with spin.
inline Map synthesis(Grid const& grid, Band const& band, Coefficients const& alm, Index spin = 0) {
  Map map((spin == 0 ? 1 : 2) * grid.pixels());
  for_each_term(grid, band, spin, [&](Index pixel, Index i, Index m, std::complex<double> y) {
    auto const at = [&](Index j) { return m >= 0 ? alm[j] : (m % 2 == 0 ? 1.0 : -1.0) * std::conj(alm[j]); };
    auto const term = spin == 0 ? at(i) * y : -(at(i) + std::complex(0.0, 1.0) * at(band.size() + i)) * y;
    map[pixel] += term.real();
    if (spin > 0) map[grid.pixels() + pixel] += term.imag();
  });
  return map;
}

inline Coefficients adjoint(Grid const& grid, Band const& band, Map const& map, Index spin = 0) {
  Coefficients alm((spin == 0 ? 1 : 2) * band.size());
  for_each_term(grid, band, spin, [&](Index pixel, Index i, Index m, std::complex<double> y) {
    auto const add = [&](Index j, std::complex<double> term) {
      alm[j] += m == 0 ? term.real() : m > 0 ? term / 2.0 : (m % 2 == 0 ? 0.5 : -0.5) * std::conj(term);
    };
    auto const term = (spin == 0 ? map[pixel] : -std::complex(map[pixel], map[grid.pixels() + pixel])) * std::conj(y);
    add(i, term);
    if (spin > 0) add(band.size() + i, std::complex(0.0, -1.0) * term);
  });
  return alm;
}

/// This rank's shares of some whole fields.
inline Map share(Grid const& grid, Map const& map) {
  Map own;
  for (auto field = map.begin(); field != map.end(); field += grid.pixels()) {
    for (Index ring = 0; ring < grid.rings(); ++ring) {
      if (grid.pair_of(ring) % test::comm().size() != test::comm().rank()) continue;
      own.insert(own.end(), field + grid.ring_first(ring), field + grid.ring_first(ring + 1));
    }
  }
  return own;
}

inline Coefficients share(Band const& band, Coefficients const& alm) {
  Coefficients own;
  for (auto field = alm.begin(); field != alm.end(); field += band.size()) {
    for (Index m = test::comm().rank(); m <= band.mmax(); m += test::comm().size()) {
      own.insert(own.end(), field + band.index(m, m), field + band.index(band.lmax(), m) + 1);
    }
  }
  return own;
}

/// Part `which` of `parts` equal ones.
template <class T>
std::vector<T> part(std::vector<T> const& whole, Index which, Index parts, Index count = 1) {
  Index const size = std::ssize(whole) / parts;
  return {whole.begin() + which * size, whole.begin() + (which + count) * size};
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
