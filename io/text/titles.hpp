// Lines of prose above or among a file's numbers. Unlike Fields, these functions take any text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "quadriga/io/text/text_file.hpp"

namespace quadriga::io::detail {

/// The first words of a line, between blanks, commas and semicolons, in lower case and without quotes.
[[nodiscard]] std::vector<std::string> words_in(std::string_view line);

/// Whether a line is blank, a comment, or prose: more words than numbers, or a word first.
[[nodiscard]] bool is_prose(std::string_view line);

/// Moves past blank lines, comments and a row that names the columns, in a format that counts its rows.
void skip_column_names(TextFile& file);

}  // namespace quadriga::io::detail
