// HEALPix geometry follows Gorski et al., ApJ 622 (2005), section 4.
#include "quadriga/core/sphere/grid.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/core/sphere/detail/gauss_nodes.hpp"

namespace quadriga::sphere {
namespace {

void require_within(char const* name, Index value, Index least, Index most) {
  if (value < least || value > most) {
    throw InputError(fmt::format("{} is {}, but must be from {} to {}", name, value, least, most));
  }
}

/// The pixels in the first `rings` rings of a polar cap.
Index cap_pixels(Index rings) { return 2 * rings * (rings + 1); }

/// The ring of a polar cap that holds `pixel`. The root is of an integer far below 2^52, so its floor is exact.
Index cap_ring(Index pixel) { return (static_cast<Index>(std::sqrt(static_cast<double>(2 * pixel + 1))) - 1) / 2; }

}  // namespace

Band::Band(Index lmax, Index mmax) : lmax_(lmax), mmax_(mmax) {
  require_within("lmax", lmax, 0, largest_degree);
  if (mmax < 0 || mmax > lmax) {
    throw InputError(fmt::format("mmax is {}, but must be from 0 to lmax, which is {}", mmax, lmax));
  }
}

Grid Grid::gauss(Index ntheta, Index nphi) {
  require_within("ntheta", ntheta, 1, largest_extent);
  require_within("nphi", nphi, 1, largest_extent);
  return {0, ntheta, nphi};
}

Grid Grid::healpix(Index nside) {
  require_within("nside", nside, 1, largest_nside);
  return {nside, 4 * nside - 1, 4 * nside};
}

std::string Grid::name() const {
  return kind() == Kind::healpix ? fmt::format("healpix:{}", nside_) : fmt::format("gl:{}x{}", rings_, nphi_);
}

Index Grid::ring_size(Index ring) const { return pair_of(ring) < cap_pairs() ? 4 * (pair_of(ring) + 1) : nphi_; }

Index Grid::ring_first(Index ring) const {
  Index const cap = cap_pairs();
  if (ring <= cap) return cap_pixels(ring);
  if (ring <= rings_ - cap) return cap_pixels(cap) + (ring - cap) * nphi_;
  return 12 * nside_ * nside_ - cap_pixels(rings_ - ring);
}

Index Grid::ring_of(Index pixel) const {
  Index const cap = cap_pixels(cap_pairs());
  if (pixel < cap) return cap_ring(pixel);
  if (pixel < pixels() - cap) return cap_pairs() + (pixel - cap) / nphi_;
  return mirror(cap_ring(pixels() - 1 - pixel));
}

bool Grid::is_shifted(Index ring) const {
  Index const into_belt = pair_of(ring) - cap_pairs();
  return kind() == Kind::healpix && (into_belt < 0 || into_belt % 2 == 0);
}

std::vector<Latitude> Grid::latitudes() const {
  if (kind() == Kind::gauss) {
    std::vector<Latitude> nodes = detail::gauss_nodes(rings_);
    for (Latitude& node : nodes) node.weight *= 2 * std::numbers::pi / static_cast<double>(nphi_);
    return nodes;
  }
  std::vector<Latitude> latitudes;
  double const weight = 4 * std::numbers::pi / static_cast<double>(pixels());
  for (Index ring = 1; ring <= pairs(); ++ring) {
    long double const t = static_cast<long double>(ring) / static_cast<long double>(nside_);
    long double const drop = ring < nside_ ? t * t / 3 : (2 * t - 1) / 3;  // 1 - cos, which keeps sin exact at a pole.
    latitudes.push_back({1 - drop, std::sqrt(drop * (2 - drop)), weight});
  }
  return latitudes;
}

}  // namespace quadriga::sphere
