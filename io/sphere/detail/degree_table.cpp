#include "quadriga/io/sphere/detail/degree_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "quadriga/core/sphere/grid.hpp"
#include "quadriga/io/text/titles.hpp"

namespace quadriga::io::detail {
namespace {

constexpr std::size_t most_headings = 256;

std::vector<std::string> words_of(std::string const& line) {
  std::vector<std::string> words(1);
  int depth = 0;
  for (char const c : lower_case(line)) {
    depth += c == '[' || c == '(';
    if (depth == 0 && std::string_view(" \t,;\"'#%").find(c) == std::string_view::npos) {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
    depth -= depth > 0 && (c == ']' || c == ')');
  }
  std::erase(words, "");
  return words;
}

/// A title or a header is mostly words. A row with one bad value is still a row, and under a header of its own width it
/// may start with a word.
bool is_row(std::vector<std::string> const& words, DegreeTable const& table) {
  auto const numbers = std::ranges::count_if(words, [](auto const& word) { return parse_real(word).has_value(); });
  bool const has_header = !table.headings.empty() && table.headings.back().size() == words.size() &&
                          std::ranges::any_of(table.headings.back(), names_degree);
  return !words.empty() && (has_header || parse_real(words.front())) && 2 * numbers >= std::ssize(words);
}

/// Where the rows have l, and which of their fields are read.
struct RowForm {
  /// From the first row and the last header that fits it, which is then reordered as the rows will be.
  RowForm(Fields first, bool may_be_numbered, DegreeTable& table,
          std::function<bool(std::string const&)> const& is_wanted) {
    for (; !first.empty(); first.text("a value")) wanted.push_back(true);
    for (auto names = table.headings.rbegin(); names != table.headings.rend(); ++names) {
      auto const found = std::ranges::find_if(*names, names_degree);
      if (found == names->end()) continue;
      numbered = may_be_numbered && names->size() + 1 == wanted.size();
      if (numbered) wanted.pop_back();
      if (names->size() != wanted.size()) continue;
      degree = found - names->begin();
      for (Index i = 0; i < std::ssize(wanted) && is_wanted; ++i) wanted[i] = i == degree || is_wanted((*names)[i]);
      std::rotate(names->begin(), found, found + 1);
      return;
    }
  }

  /// With l first.
  [[nodiscard]] std::vector<double> read(Fields& fields) const {
    std::vector<double> row;
    if (numbered) fields.text("the row's number");
    while (!fields.empty()) {
      bool const is_read = row.size() < wanted.size() && wanted[row.size()];
      row.push_back(is_read ? fields.real("a value") : 0);
      if (!is_read) fields.text("a value");
    }
    if (row.size() != wanted.size()) {
      throw LineError(fmt::format("has {} columns, but the first row has {}", row.size(), wanted.size()));
    }
    std::rotate(row.begin(), row.begin() + degree, row.begin() + degree + 1);
    return row;
  }

  std::vector<bool> wanted;
  Index degree = 0;
  bool numbered = false;  ///< A first column that has no name is left out.
};

/// Adds a row, which is as wide as the first.
void add_row(std::vector<double> const& row, DegreeTable& table) {
  constexpr std::size_t most_columns = 64, most_rows = 1'000'000;
  std::size_t const skipped = row.size() > 1 ? 1 : 0;
  if (table.columns.empty()) {
    if (row.size() > most_columns)
      throw LineError(fmt::format("has {} columns; is there a row for each l?", row.size()));
    table.first_degree = skipped > 0 ? to_degree(row[0]) : 0;
    table.columns.assign(row.size() - skipped, std::vector<double>(table.first_degree));
  }
  if (skipped > 0) require_next_degree(row[0], std::ssize(table.columns[0]));
  if (table.columns[0].size() > most_rows) throw LineError(fmt::format("has more than {} rows", most_rows));
  for (std::size_t i = 0; i < table.columns.size(); ++i) table.columns[i].push_back(row[i + skipped]);
}

}  // namespace

std::string letters_of(std::string word) {
  std::erase_if(word, [](unsigned char c) { return std::isalpha(c) == 0; });
  return word;
}

bool names_degree(std::string const& word) {
  std::string const letters = letters_of(word);
  return letters == "l" || letters == "ell" || letters == "multipole";
}

Index to_degree(double value) {
  if (value >= 0 && value <= sphere::Band::largest_degree && value == std::floor(value)) return Index(value);
  throw LineError(fmt::format("the column of degrees holds {}, where a degree l is expected", value));
}

void require_next_degree(double value, Index next) {
  if (value == static_cast<double>(next)) return;
  throw LineError(fmt::format("l is {}, where {} should follow; every degree needs a row, in order", value, next));
}

DegreeTable read_degree_table(std::filesystem::path const& file,
                              std::function<bool(std::string const&)> const& is_wanted) {
  TextFile text(file);
  DegreeTable table;
  std::optional<RowForm> form;
  bool unnamed = false;
  for (auto line = text.peek(); line; text.skip(), line = text.peek()) {
    std::vector<std::string> words = words_of(*line);
    std::size_t const start = line->find_first_not_of(" \t\"");
    bool const is_comment = start != std::string::npos && ((*line)[start] == '#' || (*line)[start] == '%');
    if (table.columns.empty() && (is_comment || !is_row(words, table))) {
      if (std::ranges::any_of(words, names_degree)) unnamed = starts_unnamed(*line);
      if (table.headings.size() == most_headings) table.headings.erase(table.headings.begin());
      if (!words.empty()) table.headings.push_back(std::move(words));
      continue;
    }
    if (is_comment) continue;
    text.parse_line([&](Fields& fields) {
      if (fields.empty()) return;
      if (!form) form.emplace(fields, unnamed, table, is_wanted);
      add_row(form->read(fields), table);
    });
  }
  if (table.columns.empty()) throw InputError(file.string() + ": holds no row of numbers");
  return table;
}

}  // namespace quadriga::io::detail
