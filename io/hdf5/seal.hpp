// A checksum of all the bytes of an HDF5 file. It is a few lines of text in the file's user block, which HDF5 passes
// over, and so it can be checked before HDF5 trusts any of the file's own structures.
#pragma once

#include <filesystem>
#include <vector>

#include "quadriga/core/runtime/communicator.hpp"

namespace quadriga::io {

/// The size of the user block.
inline constexpr Index seal_bytes = 2048;

struct ByteRange {
  Index first, count;
};

/// Seals a file that every rank has closed, except for the ranges that are yet to be written in place. Each rank reads
/// a part. Collective.
void write_seal(Communicator const& comm, std::filesystem::path const& file, std::vector<ByteRange> left_out);

enum class Seal { none, intact, broken };

/// Collective.
[[nodiscard]] Seal check_seal(Communicator const& comm, std::filesystem::path const& file);

}  // namespace quadriga::io
