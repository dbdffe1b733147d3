// What the name of a column says about its values, in any kind of table.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace quadriga::io::detail {

/// The words and numbers of a name in lower case, without a unit in brackets: "FromNode_2 (km)" has from, node and 2.
[[nodiscard]] std::vector<std::string> name_words(std::string_view name);

/// Whether `word` is one of the words in `list`, which has blanks between them.
[[nodiscard]] bool is_among(std::string_view word, std::string_view list);

enum class ColumnKind {
  other,
  row_number,  ///< Also a column without a name.
  id,          ///< Of anything: a row, a vertex or a user.
  label,       ///< A key, a name, a category or a remark.
  timestamp,
  time,  ///< A timestamp or a duration.
};

[[nodiscard]] ColumnKind column_kind(std::string_view name);

}  // namespace quadriga::io::detail
