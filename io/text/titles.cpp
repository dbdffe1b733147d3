#include "quadriga/io/text/titles.hpp"

#include <algorithm>

namespace quadriga::io::detail {
namespace {

Index numbers_among(std::vector<std::string> const& words) {
  return std::ranges::count_if(words, [](std::string const& word) { return parse_real(word).has_value(); });
}

}  // namespace

std::vector<std::string> words_in(std::string_view line) {
  constexpr std::size_t most_words = 1024;
  std::vector<std::string> words;
  for (std::size_t start = 0; start < line.size() && words.size() < most_words;) {
    std::size_t const end = std::min(line.find_first_of(" \t,;", start), line.size());
    std::string_view const word = line.substr(start, end - start);
    if (std::size_t const first = word.find_first_not_of("\"'"); first != std::string_view::npos) {
      words.push_back(lower_case(word.substr(first, word.find_last_not_of("\"'") + 1 - first)));
    }
    start = end + 1;
  }
  return words;
}

bool is_prose(std::string_view line) {
  if (Fields(line).empty()) return true;
  std::vector<std::string> const words = words_in(line.substr(0, line.find_first_of("#%")));
  return words.empty() || !parse_real(words.front()) || 2 * numbers_among(words) < std::ssize(words);
}

void skip_column_names(TextFile& file) {
  while (file.peek() && Fields(*file.peek()).empty()) file.skip();
  std::vector<std::string> const words = words_in(file.peek().value_or(""));
  if (!words.empty() && numbers_among(words) == 0) file.skip();
}

}  // namespace quadriga::io::detail
