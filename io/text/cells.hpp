// The cells of one line of a table. Unlike Fields, they may be empty and may hold any text.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace quadriga::io::detail {

using Cells = std::vector<std::string_view>;

/// In the order in which they are preferred. A blank stands for any run of blanks and tabs.
inline constexpr std::string_view cell_separators = ";,\t ";

[[nodiscard]] std::string_view trimmed(std::string_view text);

/// Splits a line into `cells`, without their quotes and outer blanks. A Python dictionary is one cell. A comment may
/// end the line once it has `width` cells, and empty cells after those are dropped. Returns false if a double quote is
/// not closed.
bool split_cells(std::string_view line, char separator, std::size_t width, Cells& cells);
[[nodiscard]] Cells cells_of(std::string_view line, char separator, std::size_t width = 0);

/// The separator under which a line has the most numbers, or else the first that it holds.
[[nodiscard]] char likely_separator(std::string_view line);

/// The number in a cell. Between semicolons it may have a decimal comma.
[[nodiscard]] std::optional<double> cell_number(std::string_view cell, char separator);

/// True or false, in any letter case.
[[nodiscard]] std::optional<bool> cell_truth(std::string_view cell);

/// Whether a cell is empty, or stands for a missing value as "n/a" and "#REF!" do.
[[nodiscard]] bool is_missing(std::string_view cell);

/// Whether a cell holds words: it is neither a number nor missing.
[[nodiscard]] bool is_text(std::string_view cell, char separator);

}  // namespace quadriga::io::detail
