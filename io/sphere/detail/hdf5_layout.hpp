// The layout of maps and coefficients in HDF5: axes (batch, component, items), and attributes that describe them.
#pragma once

#include <span>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/io/hdf5/reader.hpp"
#include "quadriga/io/sphere/settings.hpp"

namespace quadriga::io::detail {

/// In MATLAB the first two axes of an array may be in either order, and the longer is that of pixels, degrees or
/// longitudes. Any other dataset is as it is stored.
[[nodiscard]] Hdf5Object with_long_axis_last(Hdf5Object dataset);

/// The group that holds an object.
[[nodiscard]] Hdf5Object group_of(Hdf5Object const& object);

/// The attributes of an object, or else of the group that holds it. Throws InputError for a grid that is not offered,
/// unless `asked` replaces it.
[[nodiscard]] SkySettings stored_settings(Hdf5Object const& dataset, SkySettings const& asked);

/// The axes before those of one map or one set of coefficients.
struct LeadingAxes {
  /// `extents` is (batch, component), (component) or nothing. Throws InputError for any other.
  LeadingAxes(Location const& location, std::span<Index const> extents, std::vector<Index> const& fields,
              std::optional<Index> asked_spin, std::optional<Index> stored_spin);

  /// How many fields come before a chosen component of a batch's `entry`.
  [[nodiscard]] Index fields_before(Index entry, Index component) const {
    return entry * components + field.indices[component];
  }

  std::optional<Index> batch;
  Index components;
  FieldChoice field;
};

}  // namespace quadriga::io::detail
