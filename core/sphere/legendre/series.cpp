#include "quadriga/core/sphere/legendre/series.hpp"

#include <algorithm>
#include <cmath>

#include "quadriga/core/sphere/grids/extended.hpp"

namespace quadriga::sphere::detail {

int reach(Band const& band, Index spin, Latitude const& latitude) {
  // Past m = l sin(theta) + spin, the functions decay like an Airy function whose width in m is at most l^(1/3) / 2.
  auto const lmax = static_cast<double>(band.lmax() + spin);
  double const highest =
      lmax * static_cast<double>(latitude.sin) + static_cast<double>(spin) + std::max(100.0, 8 * std::cbrt(lmax));
  return static_cast<int>(std::min(highest, static_cast<double>(band.mmax())));
}

std::vector<RingPair> Series::ring_pairs(std::span<Latitude const> latitudes) const {
  std::vector<RingPair> pairs;
  for (Latitude const& at : latitudes) {
    Real const plain = is_wigner() ? at.cos : at.cos * at.cos, drop = at.sin * at.sin / (is_wigner() ? 1 + at.cos : 1);
    pairs.push_back({static_cast<double>(at.cos), static_cast<double>(at.sin), static_cast<double>(plain),
                     static_cast<double>(-drop), reach(band, spin, at)});
  }
  std::reverse(pairs.begin(), pairs.end());
  return pairs;
}

// With l = max(m, s), the factor is sqrt((2l + 1) / 4 pi binomial(2l, m + s)) / 2^|m - s|.
std::vector<Scaled> Series::first_factors() const {
  Index const s = is_wigner() ? spin : 0;
  Real square = Real(2 * s + 1) / (4 * pi);
  for (Index j = 1; j <= s; ++j) square *= 1 - 0.5L / Real(j);
  std::vector<Scaled> factors;
  int scale = 0;
  for (Index m = 0; m <= band.mmax(); ++m) {
    if (m > s) {
      square *= Real(m * (2 * m + 1)) / Real(2 * (m + s) * (m - s));
    } else if (m > 0) {
      square *= Real(4 * (s - m + 1)) / Real(s + m);
    }
    for (; square < 1; --scale) square *= 0x1p512L;
    for (; square >= 0x1p512L; ++scale) square *= 0x1p-512L;
    factors.push_back({static_cast<double>(std::sqrt(square)), scale});
  }
  return factors;
}

}  // namespace quadriga::sphere::detail
