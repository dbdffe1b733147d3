// Lines of prose above or among a file's numbers. Unlike Fields, these functions take any text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "quadriga/io/text/text_file.hpp"

namespace quadriga::io::detail {

/// The pieces of `line` between `separators`, in lower case and without quotes and outer blanks.
[[nodiscard]] std::vector<std::string> pieces_of(std::string_view line, std::string_view separators, bool keep_empty);

/// Those between blanks, commas and semicolons.
[[nodiscard]] std::vector<std::string> words_in(std::string_view line);

/// Whether a line is blank, a comment, or prose: more words than numbers, or a word first.
[[nodiscard]] bool is_prose(std::string_view line);

/// Whether a header row leaves its first column unnamed, as pandas and R do for the numbers of the rows.
[[nodiscard]] bool starts_unnamed(std::string_view header);

/// Moves past blank lines, comments and a row that names the columns, in a format that counts its rows.
void skip_column_names(TextFile& file);

}  // namespace quadriga::io::detail
