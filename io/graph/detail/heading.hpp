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
  int header_cells = 0;            ///< Of that row, as Fields::cells_between_tabs() counts them.
  int columns = 0;                 ///< In the first row. 0 if there is no row.

  /// The first column with one of these names, or -1.
  [[nodiscard]] int column(std::initializer_list<std::string_view> candidates) const;
  [[nodiscard]] int source_column() const { return column({"source", "src", "from"}); }
  [[nodiscard]] int target_column() const { return column({"target", "dst", "to"}); }
};

/// Moves past comments, blank lines, titles and a header row, to the first line that starts with `ids` numbers.
/// A line that may be a damaged row is not passed over.
[[nodiscard]] Heading read_heading(TextFile& file, int ids);

/// Finds empty cells between tabs, after which the fields of a row would be taken for those of earlier columns. Tabs in
/// a row hold one, and do not just align the columns, if the header or another row has more cells.
class EmptyCellCheck {
 public:
  /// `file` is at the first row, and column `last` is the last that is used.
  EmptyCellCheck(TextFile& file, Heading const& heading, int last);

  /// For a row whose next field is that of the last column. Throws LineError.
  void operator()(Fields const& row) const {
    if (row.passed_tabs() || first_passed_tabs_) compare(row);
  }

 private:
  void compare(Fields const& row) const;

  Index first_line_;
  int last_, header_cells_, first_cells_ = 0;
  bool first_passed_tabs_ = false;
};

}  // namespace quadriga::io::detail
