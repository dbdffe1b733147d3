#include "quadriga/io/graph/detail/heading.hpp"

#include <algorithm>
#include <cctype>

#include "quadriga/io/text/titles.hpp"

namespace quadriga::io::detail {
namespace {

/// More lines of text than this are rows whose ids are not numbers.
constexpr int most_title_lines = 10;

std::vector<std::string> column_names(std::string_view line) {
  for (std::string_view const separators : {",;", "\t"}) {
    if (line.find_first_of(separators) != std::string_view::npos) return pieces_of(line, separators, true);
  }
  return words_in(line);
}

/// Numbers, and what a damaged one looks like, such as 12x.
bool starts_like_number(std::string const& word) {
  return std::isdigit(static_cast<unsigned char>(word.front())) != 0 || parse_real(word).has_value();
}

bool is_number(std::string const& word) { return parse_real(word).has_value(); }

/// Whether a line has the fields of a row and a number among its ids, or else is mostly the numbers of a row.
bool may_be_row(std::vector<std::string> const& found, int ids, int columns) {
  if (columns != 0 && std::ssize(found) != columns) {
    Index const numbers = std::ranges::count_if(found, is_number);
    return numbers >= columns && 2 * numbers + (is_number(found.front()) ? 1 : 0) > std::ssize(found);
  }
  return std::any_of(found.begin(), found.begin() + std::min<Index>(ids, std::ssize(found)), starts_like_number);
}

/// Whether these are plainly a header row, so that what follows it is data.
bool names_ends(std::vector<std::string> const& names) {
  Heading const heading{{}, names};
  return heading.source_column() >= 0 && heading.target_column() >= 0;
}

/// The names that a line gives the `columns` of the first `row`. They need not be as many: empty cells at the end of a
/// row are not counted, and a header may leave columns unnamed.
std::vector<std::string> header_names(std::string const& line, std::string const& row, int columns) {
  std::vector<std::string> names = column_names(line);
  // Tabs in a row that align the names leave empty ones between them.
  if (std::ssize(names) > columns && line.find("\t\t") != std::string::npos) std::erase(names, "");
  // R's write.table numbers the rows in quotes, and has no name for that column.
  bool const numbers_rows = row.starts_with('"') && std::ranges::count(row, '"') < 2 * columns;
  if (numbers_rows && std::ssize(names) + 1 == columns) names.insert(names.begin(), "");
  if (std::ssize(names) == columns || line.find_first_of(",;\t") != std::string::npos) return names;
  // Another number of words is a title, such as "Calls from A to B", unless it starts by naming the ends.
  names.resize(2);
  return names_ends(names) ? names : std::vector<std::string>();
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
  std::string header;  // The last line that names the ends of an edge. A row of units may follow it.
  Index first_line = 0, last_line = 0;
  int titles = 0;
  for (; auto const line = file.peek(); file.skip()) {
    Fields const fields(*line);
    if (fields.is_comment() && heading.first_comment.empty()) heading.first_comment = *line;
    std::vector<std::string> const found = words_in(*line);
    if (fields.empty() || found.empty()) continue;
    // An edge may have columns of text after its ids, but a lone id has nothing after it.
    if (std::all_of(found.begin(), found.begin() + std::min<Index>(ids, std::ssize(found)), is_number) &&
        (ids > 1 || !is_prose(*line))) {
      file.parse_line([&](Fields& row) {
        for (; !row.empty(); ++heading.columns) row.text("a field");
      });
      break;
    }
    if (names_ends(column_names(last_title)) && found.size() == words_in(last_title).size())
      fail_as_row(file, file.line_number(), *line);
    if (ids > 1 && names_ends(column_names(*line))) header = *line;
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

  if (may_be_row(words_in(last_title), ids, heading.columns)) fail_as_row(file, last_line, last_title);
  if (header.empty()) header = last_title;
  heading.names = header_names(header, file.peek().value_or(""), heading.columns);
  heading.header_cells = Fields(header).cells_between_tabs();
  return heading;
}

EmptyCellCheck::EmptyCellCheck(TextFile& file, Heading const& heading, int last)
    : first_line_(file.line_number()), last_(last), header_cells_(heading.header_cells) {
  file.parse_line([&](Fields& row) {
    for (int column = 0; column < last && !row.empty(); ++column) row.text("a field");
    first_passed_tabs_ = row.passed_tabs();
    first_cells_ = row.cells_between_tabs();
  });
}

void EmptyCellCheck::compare(Fields const& row) const {
  int const cells = row.cells_between_tabs();
  if (cells <= last_) return;  // Blanks separate its fields too, or it ends early.
  if (row.passed_tabs() && cells < std::max(header_cells_, first_cells_)) {
    throw LineError("a cell between tabs is empty; fill it in, or leave the row out");
  }
  if (first_passed_tabs_ && first_cells_ > last_ && cells > first_cells_) {
    throw LineError("this row has more cells than line " + std::to_string(first_line_) +
                    ", where one between tabs is empty; fill that in, or leave that row out");
  }
}

}  // namespace quadriga::io::detail
