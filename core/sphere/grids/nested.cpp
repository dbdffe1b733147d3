// The sphere is twelve faces in three rows of four. Within a face, x runs north-east and y north-west from the southern
// corner, and the NESTED number interleaves their bits (Gorski et al., ApJ 622, 2005, section 4.2).
#include "quadriga/core/sphere/grids/nested.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstdint>

#include "quadriga/core/runtime/error.hpp"

namespace quadriga::sphere {
namespace {

/// Mask j keeps every other run of 2^j bits. Five are enough for coordinates of 16 bits.
constexpr std::array<Index, 5> masks{0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff, 0x0000ffff};
static_assert(Grid::largest_nside <= 1 << 16);

Index even_bits(Index bits) {
  bits &= masks[0];
  for (int j = 0; j < 4; ++j) bits = (bits | bits >> (1 << j)) & masks[j + 1];
  return bits;
}

Index spread_bits(Index bits) {
  for (int j = 3; j >= 0; --j) bits = (bits | bits << (1 << j)) & masks[j];
  return bits;
}

/// The longitude of a face's centre, in eighths of a turn.
Index face_longitude(Index face) { return 2 * (face % 4) + (face / 4 == 1 ? 0 : 1); }

/// The ring of a face's southern corner pixel.
Index face_ring(Index face, Index nside) { return (face / 4 + 2) * nside - 2; }

}  // namespace

void require_nestable(Grid const& grid) {
  if (grid.kind() != Grid::Kind::healpix) {
    throw InputError(fmt::format("{} cannot be NESTED: that ordering is for HEALPix grids", grid.name()));
  }
  if (!std::has_single_bit(static_cast<std::uint64_t>(grid.nside()))) {
    throw InputError(fmt::format("nside {} cannot be NESTED: that ordering needs a power of two; use --ordering ring",
                                 grid.nside()));
  }
}

RingPixel from_nested(Grid const& grid, Index nested) {
  Index const nside = grid.nside();
  Index const face = nested >> 2 * std::countr_zero(static_cast<std::uint64_t>(nside));
  Index const within = nested & (nside * nside - 1);
  Index const x = even_bits(within), y = even_bits(within >> 1);
  Index const ring = face_ring(face, nside) - x - y, size = grid.ring_size(ring);
  Index const half_pixels = face_longitude(face) * size / 4 + x - y;  // East of longitude 0.
  return {ring, (half_pixels < 0 ? half_pixels + 2 * size : half_pixels) / 2};
}

Index to_nested(Grid const& grid, RingPixel pixel) {
  Index const nside = grid.nside(), quarter = grid.ring_size(pixel.ring) / 4;
  Index const half_pixels = 2 * pixel.along + (grid.is_shifted(pixel.ring) ? 1 : 0);
  // Of each row of faces, only the one that is nearest in longitude can hold the pixel.
  Index const octant = static_cast<int>(half_pixels) / static_cast<int>(quarter);
  for (Index row = 0;; ++row) {
    Index const column = (octant + (row == 1 ? 1 : 0)) / 2;
    Index const face = 4 * row + column % 4;
    Index const sum = face_ring(face, nside) - pixel.ring;
    Index const difference = half_pixels - (face_longitude(4 * row) + 2 * column) * quarter;
    Index const x = (sum + difference) / 2, y = (sum - difference) / 2;
    if (row == 2 || (x >= 0 && y >= 0 && x < nside && y < nside)) {
      return face * nside * nside + (spread_bits(x) | spread_bits(y) << 1);
    }
  }
}

}  // namespace quadriga::sphere
