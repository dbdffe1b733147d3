// Which dataset is meant where a user names a file or a group. Nothing here communicates.
#pragma once

#include "quadriga/io/hdf5/reader.hpp"

namespace quadriga::io::detail {

/// The names of a group's datasets that could be maps: not coordinates, their bounds, weights or a grid mapping.
[[nodiscard]] std::vector<std::string> fields_in(Hdf5Object const& group);

/// The dataset that is named; or else the group's `map`; or else its only field. Throws InputError.
[[nodiscard]] Hdf5Object find_map(Location const& location);

}  // namespace quadriga::io::detail
