#pragma once

#include <optional>
#include <string>
#include <vector>

#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/io/text/text_file.hpp"

namespace quadriga::io::detail {

/// A table of text whose header names its columns. Unlike a file of numbers alone, it may have cells that are empty or
/// hold blanks, so its rows are split at the one separator that the first of them has. It does not communicate.
class TextTable {
 public:
  /// Reads up to the first row.
  TextTable(std::filesystem::path const& path, std::vector<std::string> const& expected);

  [[nodiscard]] std::vector<std::string> const& names() const { return names_; }

  [[nodiscard]] std::vector<std::vector<double>> read(std::vector<int> const& columns,
                                                      quadriga::detail::MemoryShare const& memory);

 private:
  /// Throws unless the line is a row with numbers in these columns.
  void parse_row(std::string const& line, Index number, std::vector<int> const& columns,
                 std::vector<double>& values) const;

  TextFile file_;
  std::vector<std::string> names_;
  char separator_ = ' ';
  Index header_line_ = 0;
};

}  // namespace quadriga::io::detail
