// What the checkpoints of all programs have in common. One is a result whose attribute `problem` says, in JSON, what it
// is a checkpoint of. Every fault is an InputError.
#pragma once

#include <string>

#include "quadriga/core/runtime/communicator.hpp"
#include "quadriga/io/hdf5/reader.hpp"

namespace quadriga::io {

/// Throws if a checkpoint's file has changed since it was sealed, or if it has no seal and would crash HDF5. Call it
/// before anything else opens the file, and before Kokkos starts, since it may fork. It alone here is collective.
void require_intact(Communicator const& comm, Location const& checkpoint);

/// The attribute `problem`. Throws unless the object is a checkpoint that this version can read.
[[nodiscard]] std::string problem_of(Hdf5Object const& checkpoint);

/// For one whose contents cannot be right. `part` is the dataset or attribute at fault.
[[noreturn]] void refuse_as_damaged(Location const& checkpoint, std::string const& part);

}  // namespace quadriga::io
