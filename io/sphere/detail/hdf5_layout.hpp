// The layout of maps and coefficients in HDF5: axes (batch, component, items), and attributes that describe them.
#pragma once

#include <span>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/io/hdf5/reader.hpp"
#include "quadriga/io/sphere/settings.hpp"

namespace quadriga::io::detail {

/// The attributes of a dataset, or else of its group. Throws InputError for a grid or spin that is not offered, unless
/// `asked` replaces it.
[[nodiscard]] SkySettings stored_settings(Hdf5Object const& dataset, SkySettings const& asked);

/// The axes before those of one map or one set of coefficients.
struct LeadingAxes {
  /// `extents` is (batch, component), (component) or nothing. Throws InputError for any other.
  LeadingAxes(Location const& location, std::span<Index const> extents, std::vector<Index> const& fields);

  /// How many fields come before the chosen one of a batch's `entry`.
  [[nodiscard]] Index fields_before(Index entry) const { return entry * components + field.index; }

  std::optional<Index> batch;
  Index components;
  FieldChoice field;
};

/// Runs `work`, and puts `place` before the message of an InputError.
template <class Work>
auto naming(std::string const& place, Work const& work) {
  try {
    return work();
  } catch (InputError const& error) {
    throw InputError(place + ": " + error.what());
  }
}

}  // namespace quadriga::io::detail
