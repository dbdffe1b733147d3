#pragma once

#include <string>
#include <vector>

#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/io/text/table.hpp"

namespace quadriga::io::detail {

/// The data of a fit as text, under a header that names its columns. It does not communicate.
class TextTable {
 public:
  /// Reads up to the first row. The header is the line with the most of the `expected` names.
  TextTable(std::filesystem::path const& path, std::vector<std::string> const& expected);
  TextTable(TextTable const&) = delete;
  TextTable& operator=(TextTable const&) = delete;

  [[nodiscard]] std::vector<std::string> const& names() const { return table_.names(); }

  [[nodiscard]] std::vector<std::vector<double>> read(std::vector<int> const& columns, MemoryShare const& memory);

  [[nodiscard]] Notes notes() const { return table_.notes(); }

 private:
  TextFile file_;
  Table table_;
};

}  // namespace quadriga::io::detail
