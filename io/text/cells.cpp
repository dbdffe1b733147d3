#include "quadriga/io/text/cells.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "quadriga/io/text/fields.hpp"

namespace quadriga::io::detail {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

/// Where the quote or brace that opens `text` is closed.
std::size_t closing_mark(std::string_view text) {
  if (text.starts_with('{')) return text.rfind('}');
  if (!text.starts_with('"') && !text.starts_with('\'')) return nowhere;
  for (std::size_t at = text.find(text[0], 1); at != nowhere; at = text.find(text[0], at + 1)) {
    std::size_t const next = text.find_first_not_of(' ', at + 1);
    if (next == nowhere || std::string_view(",;\t").find(text[next]) != nowhere) return at;
    if (next > at + 1 && text[at - 1] != '\\') return at;
    if (text[at + 1] == text[0]) ++at;  // A quote inside a cell is written twice.
  }
  return nowhere;
}

/// Where a comment starts in a cell, after a blank.
std::size_t comment_in(std::string_view cell) {
  for (std::size_t at = 1; at < cell.size(); ++at) {
    if ((cell[at] == '#' || cell[at] == '%') && (cell[at - 1] == ' ' || cell[at - 1] == '\t')) return at;
  }
  return nowhere;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  return text;
}

bool split_cells(std::string_view line, char separator, std::size_t width, Cells& cells) {
  cells.clear();
  if (separator == ' ') line = line.substr(0, line.find_last_not_of(" \t,;") + 1);
  bool closed = true;
  for (bool more = true; more;) {
    while (!line.empty() && (line[0] == ' ' || (line[0] == '\t' && separator != '\t'))) line.remove_prefix(1);
    if (separator == ' ' && line.empty()) break;
    bool const complete = !cells.empty() && cells.size() >= width;
    if (complete && (line.starts_with('#') || line.starts_with('%')) && Fields(line).is_comment()) break;
    std::size_t const close = closing_mark(line);
    if (close == nowhere && line.starts_with('"') && line.find('"', 1) == nowhere) closed = false;
    std::size_t end = close == nowhere ? 0 : close;
    while (end < line.size() && line[end] != separator && (separator != ' ' || line[end] != '\t')) ++end;
    std::string_view cell = line.substr(0, end);
    more = end < line.size();
    if (std::size_t const from = close == nowhere ? 0 : close; cells.size() + 1 >= width) {
      std::size_t const comment = comment_in(cell.substr(from));
      if (comment != nowhere) cell = cell.substr(0, from + comment);
      more = more && comment == nowhere;
    }
    cell = trimmed(cell);
    bool const quoted = close != nowhere && cell[0] != '{' && cell.size() == close + 1;
    cells.push_back(quoted ? trimmed(cell.substr(1, close - 1)) : cell);
    if (more) line.remove_prefix(end + 1);
  }
  while (cells.size() > width && cells.back().empty()) cells.pop_back();
  return closed;
}

Cells cells_of(std::string_view line, char separator, std::size_t width) {
  Cells cells;
  split_cells(line, separator, width, cells);
  return cells;
}

char likely_separator(std::string_view line) {
  line = line.substr(0, 4096);
  char best = ' ';
  Index most = -1;
  for (char const separator : cell_separators) {
    if (separator != ' ' && line.find(separator) == nowhere) continue;
    Cells const cells = cells_of(line, separator);
    // A quoted or commented mark separates nothing.
    if (separator != ' ' && cells.size() == 1 && !trimmed(line).ends_with(separator)) continue;
    // Blanks may belong to a cell of words, and the numbers among those do not count.
    if (separator == ' ' && most > 0) {
      bool const starts_with_two = best != '\t' && cells.size() > 1 && parse_real(cells[0]) && parse_real(cells[1]);
      if (starts_with_two) return ' ';
      if (std::ranges::any_of(cells, [](std::string_view cell) { return is_text(cell, ' '); })) break;
    }
    Index const numbers =
        std::ranges::count_if(cells, [&](std::string_view cell) { return cell_number(cell, separator).has_value(); });
    if (numbers > most) best = separator;
    most = std::max(most, numbers);
  }
  return best;
}

std::optional<double> cell_number(std::string_view cell, char separator) {
  std::size_t const comma = separator == ';' ? cell.find(',') : nowhere;
  return comma == nowhere ? parse_real(cell) : parse_real(std::string(cell).replace(comma, 1, "."));
}

std::optional<bool> cell_truth(std::string_view cell) {
  if (cell.size() != 4 && cell.size() != 5) return std::nullopt;
  std::string const word = lower_case(cell);
  return word == "true" || word == "false" ? std::optional(word == "true") : std::nullopt;
}

bool is_missing(std::string_view cell) {
  constexpr std::array marks{"",        "-",    "--",    "?",       ".",       "na",     "n/a",   "n.a.",
                             "n.d.",    "nd",   "<na>",  "null",    "none",    "nil",    "nan",   "\\n",
                             "missing", "#n/a", "#ref!", "#value!", "#div/0!", "#name?", "#num!", "#null!"};
  return cell.size() < 8 && std::ranges::count(marks, lower_case(cell)) > 0;
}

bool is_text(std::string_view cell, char separator) { return !cell_number(cell, separator) && !is_missing(cell); }

}  // namespace quadriga::io::detail
