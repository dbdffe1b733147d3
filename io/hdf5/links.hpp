// HDF5's soft and external links, by which one object has several names. Nothing here communicates or fails: where a
// file or an object cannot be read, a location leads to itself.
#pragma once

#include <vector>

#include "quadriga/io/files/location.hpp"

namespace quadriga::io {

/// The place to which `location` leads, with no such link on the way. Its last parts need not exist.
[[nodiscard]] Location follow_links(Location const& location);

/// The places to which the links directly in a group lead.
[[nodiscard]] std::vector<Location> linked_from(Location const& group);

}  // namespace quadriga::io
