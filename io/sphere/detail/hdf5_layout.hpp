// The layout of maps and coefficients in HDF5: axes (batch, component, items), and attributes that describe them.
#pragma once

#include <initializer_list>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/io/hdf5/reader.hpp"
#include "quadriga/io/sphere/settings.hpp"

namespace quadriga::io::detail {

/// In MATLAB the first two axes of an array may be in either order, and the longer is that of pixels, degrees or
/// longitudes. Any other dataset is as it is stored.
[[nodiscard]] Hdf5Object with_long_axis_last(Hdf5Object dataset);

/// The group that holds an object.
[[nodiscard]] Hdf5Object group_of(Hdf5Object const& object);

/// The first of these attributes that a dataset has as text, or else that its group has; or empty.
[[nodiscard]] std::string inherited_text(Hdf5Object const& dataset, std::initializer_list<char const*> attributes);

/// The attributes of an object, or else of the group that holds it. Throws InputError for a grid that is not offered,
/// unless `asked` replaces it.
[[nodiscard]] SkySettings stored_settings(Hdf5Object const& dataset, SkySettings const& asked);

}  // namespace quadriga::io::detail
