#include "quadriga/io/optimize/detail/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "quadriga/core/optimize/expression.hpp"

namespace quadriga::io::detail {
namespace {

/// A blank stands for any run of blanks and tabs.
constexpr std::string_view separators = ",;\t ", blanks = " \t";
/// The most lines above the first row, and the most of them that are kept as possible headers.
constexpr Index longest_heading = 10'000;
constexpr std::size_t most_headers = 8;

using Cells = std::vector<std::string_view>;

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// A cell may be quoted, and a row may end in a comment.
Cells split_cells(std::string_view line, char separator) {
  std::string_view const marks = separator == ' ' ? blanks : std::string_view(&separator, 1);
  Cells cells;
  for (bool more = true; more;) {
    line.remove_prefix(std::min(line.find_first_not_of(separator == '\t' ? " " : blanks), line.size()));
    if (separator == ' ' && line.empty()) break;
    std::size_t close = std::string_view::npos;
    if (line.starts_with('"') || line.starts_with('\'')) {
      close = line.find(line[0], 1);
      while (close < line.size() - 1 && line[close + 1] == line[0]) close = line.find(line[0], close + 2);
    }
    bool const quoted = close != std::string_view::npos;
    std::size_t const end = line.find_first_of(marks, quoted ? close : 0);
    std::string_view cell = line.substr(0, end);
    more = end != std::string_view::npos;
    if (std::size_t const hash = cell.find('#', quoted ? close : 0); hash != std::string_view::npos && !cells.empty()) {
      bool const is_comment = (hash == 0 ? separator == ' ' || separator == '\t' : cell[hash - 1] == ' ') &&
                              Fields(line.substr(hash)).is_comment();
      if (is_comment && hash == 0) break;
      if (is_comment) cell = cell.substr(0, hash);
      more = more && !is_comment;
    }
    cell = trimmed(cell);
    cells.push_back(quoted && cell.size() == close + 1 ? trimmed(cell.substr(1, close - 1)) : cell);
    if (more) line.remove_prefix(end + 1);
  }
  return cells;
}

bool has_width(Cells const& cells, std::size_t width) {
  return cells.size() >= width &&
         std::all_of(cells.begin() + width, cells.end(), std::mem_fn(&std::string_view::empty));
}

bool has_a_number(std::string_view line) {
  auto const is_number = [](std::string_view cell) { return parse_real(cell).has_value(); };
  return std::ranges::any_of(separators,
                             [&](char mark) { return std::ranges::any_of(split_cells(line, mark), is_number); });
}

struct Header {
  Index line;
  char separator;
  std::vector<std::string> names;
  std::vector<int> known;  ///< The columns that have expected names.

  /// Whether a line has this many cells, and a number in the first known one.
  [[nodiscard]] bool heads(std::string_view row, char mark) const {
    Cells const cells = split_cells(row, mark);
    return has_width(cells, names.size()) &&
           std::ranges::any_of(known, [&](int k) { return parse_real(cells[k]).has_value(); });
  }
};

/// A header may be a comment, as NumPy writes it, or have a label such as "Data:". A name may be followed by its unit.
Header as_header(std::string_view line, Index number, char separator, std::vector<std::string> const& expected) {
  Header header{number, separator, {}, {}};
  if (Fields(line).is_comment()) line.remove_prefix(std::min(line.find_first_not_of("#% \t"), line.size()));
  Cells cells = split_cells(line, separator);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  if (separator == ' ' && cells.size() > 1 && cells[0].ends_with(':')) cells.erase(cells.begin());
  for (std::string_view const cell : cells) {
    std::size_t const unit = cell.find_first_of("([");
    bool const has_unit = unit != std::string_view::npos && (cell.ends_with(')') || cell.ends_with(']')) &&
                          std::ranges::count(expected, cell) == 0;
    if (has_unit && unit == 0 && separator == ' ') continue;
    header.names.emplace_back(has_unit && unit > 0 ? trimmed(cell.substr(0, unit)) : cell);
  }
  for (std::string const& name : expected) {
    if (int const column = optimize::Expression::find_column(header.names, name); column >= 0)
      header.known.push_back(column);
  }
  return header;
}

}  // namespace

TextTable::TextTable(std::filesystem::path const& path, std::vector<std::string> const& expected) : file_(path) {
  std::vector<Header> headers;  // Those with the most known names, the latest first.
  std::vector<std::pair<Index, std::string>>
      numbered;  // The first line with a number, after each header and before all.
  auto const adopt = [&](Header const& header, char separator) {
    names_ = header.names;
    separator_ = separator;
    header_line_ = header.line;
    // A line with a number below the header is a damaged row, and is not passed over.
    auto const damaged = std::ranges::find_if(numbered, [&](auto const& line) { return line.first > header.line; });
    std::vector<double> values;
    if (damaged != numbered.end()) parse_row(damaged->second, damaged->first, header.known, values);
  };
  for (; file_.peek() && file_.line_number() <= longest_heading; file_.skip()) {
    std::string const line = *file_.peek();
    bool const has_numbers = !Fields(line).empty() && has_a_number(line);
    for (std::size_t i = 0; i < headers.size() && has_numbers; ++i) {
      for (char const mark : headers[i].separator + std::string(separators)) {
        if (!headers[i].heads(line, mark)) continue;
        adopt(headers[i], mark);
        return;
      }
    }
    if (has_numbers && (numbered.empty() || (!headers.empty() && numbered.back().first <= headers.front().line))) {
      numbered.emplace_back(file_.line_number(), line);
    }
    for (auto mark = separators.rbegin(); mark != separators.rend(); ++mark) {
      Header header = as_header(line, file_.line_number(), *mark, expected);
      std::size_t const best = headers.empty() ? 1 : headers.front().known.size();
      if (header.known.size() < best) continue;
      if (header.known.size() > best) headers.clear();
      headers.insert(headers.begin(), std::move(header));
      if (headers.size() > most_headers) headers.pop_back();
    }
  }
  if (headers.empty()) {
    std::vector<std::string> shown;
    for (std::size_t i = 0; i < expected.size() && i < 10; ++i) shown.push_back(quote(expected[i]));
    throw InputError(fmt::format(
        "{}: no header row names a column that the model uses{}{}; put the names on a line above the numbers",
        path.string(), shown.empty() ? "" : ", such as ", fmt::join(shown, " or ")));
  }
  adopt(headers.front(), headers.front().separator);
  file_.fail(header_line_, "no row of numbers follows this header");
}

void TextTable::parse_row(std::string const& line, Index number, std::vector<int> const& columns,
                          std::vector<double>& values) const {
  Cells cells = split_cells(line, separator_);
  if (separator_ == '\t' && !has_width(cells, names_.size())) cells = split_cells(line, ' ');  // Aligned by eye.
  if (!has_width(cells, names_.size())) {
    file_.fail(number, fmt::format("this row has {} fields, but the header on line {} names {}{}", cells.size(),
                                   header_line_, names_.size(),
                                   separator_ == ',' && cells.size() > names_.size()
                                       ? "; write numbers with a decimal point and no thousands separator"
                                       : ""));
  }
  values.clear();
  for (int const column : columns) {
    std::optional<double> const value = parse_real(cells[column]);
    if (!value || !std::isfinite(*value)) {
      file_.fail(number, fmt::format("expected a finite number in the column {}, but found {}{}", quote(names_[column]),
                                     cells[column].empty() ? "nothing" : quote(cells[column]),
                                     cells[column].find(',') == std::string_view::npos
                                         ? ""
                                         : "; write it with a decimal point and no thousands separator"));
    }
    values.push_back(*value);
  }
}

std::vector<std::vector<double>> TextTable::read(std::vector<int> const& columns,
                                                 quadriga::detail::MemoryShare const& memory) {
  std::vector<std::vector<double>> table(columns.size());
  std::vector<double> values;
  Index rows = 0;
  for (std::optional<std::string> line; (line = file_.peek()); file_.skip()) {
    if (Fields(*line).empty()) continue;
    parse_row(*line, file_.line_number(), columns, values);
    if (++rows >= 1 << 20 && std::has_single_bit(static_cast<std::uint64_t>(rows))) {
      memory.require({.host = 16.0 * double(rows) * double(columns.size())}, file_.path().string() + ": reading it");
    }
    for (std::size_t k = 0; k < values.size(); ++k) table[k].push_back(values[k]);
  }
  return table;
}

}  // namespace quadriga::io::detail
