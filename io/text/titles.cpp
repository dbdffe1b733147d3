#include "quadriga/io/text/titles.hpp"

#include <algorithm>

namespace quadriga::io::detail {
namespace {

Index numbers_among(std::vector<std::string> const& words) {
  return std::ranges::count_if(words, [](std::string const& word) { return parse_real(word).has_value(); });
}

}  // namespace

std::vector<std::string> pieces_of(std::string_view line, std::string_view separators, bool keep_empty) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0; start < line.size();) {
    std::size_t const end = std::min(line.find_first_of(separators, start), line.size());
    std::string_view const piece = line.substr(start, end - start);
    std::size_t const first = piece.find_first_not_of(" \t\"'");
    if (first != std::string_view::npos) {
      pieces.push_back(lower_case(piece.substr(first, piece.find_last_not_of(" \t\"'") + 1 - first)));
    } else if (keep_empty) {
      pieces.emplace_back();
    }
    start = end + 1;
  }
  return pieces;
}

std::vector<std::string> words_in(std::string_view line) { return pieces_of(line, " \t,;", false); }

bool is_prose(std::string_view line) {
  if (Fields(line).empty()) return true;
  std::vector<std::string> const words = words_in(line.substr(0, line.find_first_of("#%")));
  return words.empty() || !parse_real(words.front()) || 2 * numbers_among(words) < std::ssize(words);
}

bool starts_unnamed(std::string_view header) {
  return !Fields(header).empty() && (header.starts_with(',') || header.starts_with(';') || header.starts_with("\"\""));
}

void skip_column_names(TextFile& file) {
  while (file.peek() && Fields(*file.peek()).empty()) file.skip();
  std::vector<std::string> const words = words_in(file.peek().value_or(""));
  if (!words.empty() && numbers_among(words) == 0) file.skip();
}

}  // namespace quadriga::io::detail
