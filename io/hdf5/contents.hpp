// A result lists its datasets, so that a later run can tell it from a file or group that holds anything else.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "quadriga/io/files/location.hpp"

namespace quadriga::io {

/// A dataset's path as the attribute `datasets` lists it: "batch_N/seeds" stands for "batch_12/seeds" and its like.
[[nodiscard]] std::string listed_name(std::string_view path);

/// Says what writing a result to `target`, in an HDF5 file, would destroy besides one earlier result, if anything.
/// It does not communicate. Throws InputError if the file cannot be read.
[[nodiscard]] std::optional<std::string> other_hdf5_contents(Location const& target);

}  // namespace quadriga::io
