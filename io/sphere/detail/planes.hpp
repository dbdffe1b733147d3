// Which planes of a file are read, and as what. A plane is a FITS column, or one place on an axis of components.
#pragma once

#include "quadriga/io/sphere/settings.hpp"

namespace quadriga::io::detail {

/// What a file says of its planes.
struct Planes {
  enum class Kind { unknown, stokes, scalars };

  Index count = 1;
  Index first = 0, usable = 1;          ///< Those that are the sky, and not its noise or coverage.
  Kind kind = Kind::unknown;            ///< Of those, where their names are not I, Q and U.
  std::vector<std::string> names = {};  ///< Of each plane, or none.
};

/// Options decide; or else a stored spin of 0; or else names; or else the kind or the stored spin. Throws InputError,
/// naming `file`, for three planes or more of which nothing says what they are, or as FieldChoice::from does.
[[nodiscard]] FieldChoice choose_fields(Planes const& planes, std::vector<Index> const& fields,
                                        SkySettings const& asked, std::optional<Index> stored_spin,
                                        std::string const& file);

/// For each chosen plane, the factor that brings it from `convention`, which is a POLCCONV or empty, to COSMO.
[[nodiscard]] std::vector<double> cosmo_signs(Planes const& planes, FieldChoice const& field,
                                              std::string const& convention, std::string const& file);

}  // namespace quadriga::io::detail
