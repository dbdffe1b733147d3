#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "quadriga/io/text/text_file.hpp"

namespace quadriga::io::detail {

/// What stands above the first row of a table of ids.
struct Heading {
  std::string first_comment;
  std::vector<std::string> names;  ///< From a header row, in lower case. It may have more or fewer than `columns`.
  int columns = 0;                 ///< In the first row. 0 if there is no row.

  /// The first column with one of these names, or -1.
  [[nodiscard]] int column(std::initializer_list<std::string_view> candidates) const;
  [[nodiscard]] int source_column() const { return column({"source", "src", "from"}); }
  [[nodiscard]] int target_column() const { return column({"target", "dst", "to"}); }
};

/// Moves past comments, blank lines, titles and a header row, to the first line that starts with `ids` numbers.
/// A line that may be a damaged row is not passed over.
[[nodiscard]] Heading read_heading(TextFile& file, int ids);

}  // namespace quadriga::io::detail
