// What the checkpoints of all programs have in common. One is a result whose attribute `problem` says, in JSON, what it
// is a checkpoint of. Nothing here communicates, and every fault is an InputError.
#pragma once

#include <string>

#include "quadriga/io/hdf5/reader.hpp"

namespace quadriga::io {

/// The attribute `problem`. Throws unless the object is a checkpoint that this version can read.
[[nodiscard]] std::string problem_of(Hdf5Object const& checkpoint);

/// The whole number in an attribute, such as the steps that are `done`. Throws unless it is from 0 to `most`.
[[nodiscard]] Index saved_count(Hdf5Object const& checkpoint, std::string const& attribute, Index most);

/// For one whose contents cannot be right. `part` is the dataset or attribute at fault.
[[noreturn]] void refuse_as_damaged(Location const& checkpoint, std::string const& part);

}  // namespace quadriga::io
