#pragma once

#include <filesystem>
#include <string>

namespace quadriga::io {

/// A short text that changes when the file does: its size and checksum, or above 256 MiB, where reading it all would
/// take long, its size and the time of its last change. Throws InputError if it cannot be read.
[[nodiscard]] std::string file_signature(std::filesystem::path const& file);

}  // namespace quadriga::io
