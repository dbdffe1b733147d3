#pragma once

#include "quadriga/io/files/location.hpp"

namespace quadriga::io {

/// Whether HDF5 gets through the metadata of a checkpoint without crashing or looping, as it may on a damaged file.
/// A child process tries it. An error that HDF5 reports does not count, since the reader proper will meet it too.
[[nodiscard]] bool survives_reading(Location const& checkpoint);

}  // namespace quadriga::io
