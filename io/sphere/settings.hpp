#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "quadriga/core/sphere/grid.hpp"

namespace quadriga::io {

/// How a file numbers HEALPix pixels.
enum class Ordering { ring, nested };

/// A kind of grid, with or without its size.
struct GridChoice {
  sphere::Grid::Kind kind;
  std::optional<sphere::Grid> grid;

  /// Takes "healpix", "healpix:NSIDE", "gl" or "gl:NTHETAxNPHI", in any letter case. Throws InputError.
  [[nodiscard]] static GridChoice parse(std::string_view text);
};

/// What a file says of its contents, or what a user says in its place. Any of it may be missing.
struct SkySettings {
  std::optional<GridChoice> grid;
  std::optional<Index> lmax, mmax, spin;
  std::optional<Ordering> ordering;
};

/// The one field of a file that is read: a component in HDF5, or a column in FITS.
struct FieldChoice {
  Index index = 0;
  bool leaves_others = false;  ///< The file or the request has more, such as polarisation.

  /// The first of `fields`, which names one field or else I, Q and U; or the file's first if it names none.
  /// Throws InputError, naming `file`, for any other request or a field that is not among the `available`.
  [[nodiscard]] static FieldChoice from(std::vector<Index> const& fields, Index available, std::string const& file);
};

}  // namespace quadriga::io
