#include "quadriga/io/graph/detail/heading.hpp"

#include <algorithm>
#include <cctype>

namespace quadriga::io::detail {
namespace {

/// More lines of text than this are rows whose ids are not numbers.
constexpr int most_title_lines = 10;

/// The pieces of `line` between `separators`, without quotes and outer blanks. Unlike Fields, it takes any prose.
std::vector<std::string> split(std::string_view line, std::string_view separators, bool keep_empty) {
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

std::vector<std::string> words(std::string_view line) { return split(line, " \t,;", false); }

std::vector<std::string> column_names(std::string_view line) {
  for (std::string_view const separators : {",;", "\t"}) {
    if (line.find_first_of(separators) != std::string_view::npos) return split(line, separators, true);
  }
  return words(line);
}

/// Numbers, and what a damaged one looks like, such as 12x.
bool starts_like_number(std::string const& word) {
  return std::isdigit(static_cast<unsigned char>(word.front())) != 0 || parse_real(word).has_value();
}

bool is_number(std::string const& word) { return parse_real(word).has_value(); }

/// Whether a line has the fields of a row and a number among its ids, or else all the numbers of a row.
bool may_be_row(std::vector<std::string> const& found, int ids, int columns) {
  if (columns != 0 && std::ssize(found) != columns) return std::ranges::count_if(found, is_number) >= columns;
  return std::any_of(found.begin(), found.begin() + std::min<Index>(ids, std::ssize(found)), starts_like_number);
}

/// Whether a line is plainly a header row, so that what follows it is data.
bool names_ends(std::string const& line) {
  Heading const heading{{}, column_names(line), 0};
  return heading.source_column() >= 0 && heading.target_column() >= 0;
}

[[noreturn]] void fail_as_row(TextFile const& file, Index line, std::string const& text) {
  file.fail(line, "expected vertex ids, which are whole numbers, but found " + quote(text) +
                      "; if this line is a title, start it with #");
}

}  // namespace

int Heading::column(std::initializer_list<std::string_view> candidates) const {
  auto const found = std::find_first_of(names.begin(), names.end(), candidates.begin(), candidates.end());
  return found == names.end() ? -1 : static_cast<int>(found - names.begin());
}

Heading read_heading(TextFile& file, int ids) {
  Heading heading;
  std::string first_title, last_title;
  Index first_line = 0, last_line = 0;
  int titles = 0;
  for (; auto const line = file.peek(); file.skip()) {
    Fields const fields(*line);
    if (fields.is_comment() && heading.first_comment.empty()) heading.first_comment = *line;
    std::vector<std::string> const found = words(*line);
    if (fields.empty() || found.empty()) continue;
    if (std::all_of(found.begin(), found.begin() + std::min<Index>(ids, std::ssize(found)), is_number)) {
      file.parse_line([&](Fields& row) {
        for (; !row.empty(); ++heading.columns) row.text("a field");
      });
      break;
    }
    if (names_ends(last_title) && found.size() == words(last_title).size())
      fail_as_row(file, file.line_number(), *line);
    last_title = *line;
    last_line = file.line_number();
    if (++titles == 1) {
      first_title = last_title;
      first_line = last_line;
    }
    if (titles > most_title_lines) fail_as_row(file, first_line, first_title);
  }
  if (titles == 0) return heading;
  if (heading.columns == 0 && titles > 1) fail_as_row(file, first_line, first_title);

  if (may_be_row(words(last_title), ids, heading.columns)) fail_as_row(file, last_line, last_title);
  heading.names = column_names(last_title);
  return heading;
}

}  // namespace quadriga::io::detail
