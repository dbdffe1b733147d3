// What a transform maps between: a grid of rings, and a band of degrees and orders.
#pragma once

#include <string>
#include <vector>

#include "quadriga/core/runtime/index.hpp"

namespace quadriga::sphere {

/// The coefficients a_lm of a real field, for 0 <= m <= mmax and m <= l <= lmax, stored by order and then by degree.
class Band {
 public:
  static constexpr Index largest_degree = 65535;

  /// Throws InputError unless 0 <= mmax <= lmax <= largest_degree.
  Band(Index lmax, Index mmax);

  [[nodiscard]] Index lmax() const { return lmax_; }
  [[nodiscard]] Index mmax() const { return mmax_; }
  [[nodiscard]] Index index(Index l, Index m) const { return m * (2 * lmax_ + 1 - m) / 2 + l; }
  [[nodiscard]] Index size() const { return index(lmax_, mmax_) + 1; }

  bool operator==(Band const&) const = default;

 private:
  Index lmax_, mmax_;
};

/// Where a ring lies, by its colatitude, and the solid angle that each of its pixels stands for.
struct Latitude {
  long double cos, sin;
  double weight;
};

/// Rings of equally spaced pixels, mirrored in the equator. Rings count from 0 at the north, and pixels ring by ring.
class Grid {
 public:
  enum class Kind { gauss, healpix };

  static constexpr Index largest_nside = 65536;
  static constexpr Index largest_extent = 4 * largest_nside;  ///< Of ntheta and of nphi.

  /// These throw InputError for a size below 1 or above its limit.
  [[nodiscard]] static Grid gauss(Index ntheta, Index nphi);
  [[nodiscard]] static Grid healpix(Index nside);

  [[nodiscard]] Kind kind() const { return nside_ == 0 ? Kind::gauss : Kind::healpix; }
  [[nodiscard]] Index nside() const { return nside_; }  ///< 0 unless the grid is HEALPix.
  [[nodiscard]] Index rings() const { return rings_; }
  [[nodiscard]] Index nphi() const { return nphi_; }  ///< The pixels of the longest ring.
  [[nodiscard]] Index pixels() const { return ring_first(rings_); }

  /// As "healpix:32" or "gl:32x64".
  [[nodiscard]] std::string name() const;

  /// Pair p is ring p and its mirror image. A ring on the equator is a pair by itself.
  [[nodiscard]] Index pairs() const { return (rings_ + 1) / 2; }
  [[nodiscard]] Index mirror(Index ring) const { return rings_ - 1 - ring; }
  [[nodiscard]] Index pair_of(Index ring) const { return ring < pairs() ? ring : mirror(ring); }

  /// How many pairs, from the poles on, are shorter than nphi().
  [[nodiscard]] Index cap_pairs() const { return nside_ == 0 ? 0 : nside_ - 1; }

  [[nodiscard]] Index ring_size(Index ring) const;
  [[nodiscard]] Index ring_first(Index ring) const;
  [[nodiscard]] Index ring_of(Index pixel) const;

  /// Whether a ring starts half a pixel east of longitude 0, and not on it.
  [[nodiscard]] bool is_shifted(Index ring) const;

  /// The northern ring of each pair. Takes time linear in their number.
  [[nodiscard]] std::vector<Latitude> latitudes() const;

  bool operator==(Grid const&) const = default;

 private:
  Grid(Index nside, Index rings, Index nphi) : nside_(nside), rings_(rings), nphi_(nphi) {}

  Index nside_, rings_, nphi_;
};

}  // namespace quadriga::sphere
