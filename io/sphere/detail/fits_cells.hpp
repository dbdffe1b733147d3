// Moves columns of floats or doubles between memory and a FITS table in bulk, from all of the host's threads. CFITSIO
// passes everything through buffers of 2880 bytes and rewrites those whole, so it is slow, and ranks cannot share it.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "quadriga/io/files/descriptor.hpp"
#include "quadriga/io/sphere/detail/item_runs.hpp"

namespace quadriga::io::detail {

/// Where some columns of a binary table lie in its file. Each has a cell of `repeat` big-endian numbers in every row.
struct FitsCells {
  struct Column {
    Index offset;      ///< Within a row.
    Index item_bytes;  ///< 4 or 8.
  };

  Index start, row_bytes, repeat;
  std::vector<Column> columns;

  /// Reads the runs of column c into part c of `values`, which has equal parts. Then inspect(c, those just read) runs
  /// while they are in the cache, on any thread. An error starts with `name`.
  void read(Descriptor const& file, std::string const& name, std::span<ItemRun const> runs, std::span<double> values,
            std::function<void(Index, std::span<double>)> const& inspect) const;

  /// The reverse, which touches no byte outside the runs.
  void write(Descriptor const& file, std::string const& name, std::span<ItemRun const> runs,
             std::span<double const> values) const;
};

}  // namespace quadriga::io::detail
