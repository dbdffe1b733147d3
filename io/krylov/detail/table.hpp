#pragma once

#include "quadriga/io/matrix/entries.hpp"

namespace quadriga::io::detail {

/// Reads a table of real numbers with `size` rows, or with one row of `size` values, under any lines of text.
/// A first column whose name is empty, as pandas and R write the row numbers, is left out. Collective.
[[nodiscard]] Entries read_table(Communicator const& comm, TextFile& file, Index size);

}  // namespace quadriga::io::detail
