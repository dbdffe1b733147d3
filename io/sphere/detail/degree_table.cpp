#include "quadriga/io/sphere/detail/degree_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "quadriga/core/sphere/grids/grid.hpp"
#include "quadriga/io/text/column_names.hpp"
#include "quadriga/io/text/table.hpp"

namespace quadriga::io::detail {
namespace {

/// Where the rows have l, and which of their cells are read.
struct RowForm {
  int degree = -1;
  std::vector<int> values;
  std::vector<std::string> names;
};

/// A name for each column, or none. A header may leave l out.
std::vector<std::string> column_names_of(Table const& table) {
  std::vector<std::string> names;
  for (std::string const& name : table.names()) names.push_back(lower_case(name));
  auto const width = static_cast<std::size_t>(table.width());
  bool const has_degree = std::ranges::any_of(names, names_degree);
  if (!has_degree && names.size() + 1 == width && !names.empty()) names.insert(names.begin(), "l");
  if (has_degree) table.require_named_rows();
  return names.size() == width ? names : std::vector<std::string>();
}

RowForm row_form(Table const& table, DegreeRules const& rules) {
  std::vector<std::string> const names = column_names_of(table);
  std::vector<int> usable;
  RowForm form;
  for (int column = 0; column < table.width(); ++column) {
    if (!names.empty() && form.degree < 0 && names_degree(names[column])) {
      form.degree = column;
    } else if (names.empty() || rules.knows(names[column]) || table.width() == 1 ||
               (column_kind(names[column]) == ColumnKind::other && !table.sample(column).is_text())) {
      usable.push_back(column);
    }
  }
  if (form.degree < 0 && usable.size() > 1) {
    bool const starts_with_values = names.empty()
                                        ? table.width() == rules.width_without_degrees && !table.sample(0).counts_up
                                        : rules.knows(names[usable[0]]);
    if (!starts_with_values) form.degree = usable[0];
  }
  // pandas writes l as the index, which has no name.
  if (form.degree < 0 && !names.empty() && names[0].empty() && table.sample()[0][0] != "1") form.degree = 0;
  std::erase(usable, form.degree);
  bool const knows_any = std::ranges::any_of(names, rules.knows);
  for (int const column : usable) {
    if (!names.empty() && !rules.knows(names[column]) && !rules.is_wanted(names[column], knows_any)) continue;
    form.values.push_back(column);
    if (!names.empty()) form.names.push_back(names[column]);
  }
  return form;
}

}  // namespace

std::string letters_of(std::string word) {
  std::erase_if(word, [](unsigned char c) { return std::isalpha(c) == 0; });
  return word;
}

bool names_degree(std::string const& word) {
  std::string const letters = letters_of(word);
  return letters == "l" || letters == "ell" || letters == "multipole" || letters == "ells" || letters == "multipoles" ||
         letters == "multipolel" || letters == "degree";
}

Index to_degree(double value) {
  if (value >= 0 && value <= sphere::Band::largest_degree && value == std::floor(value)) return Index(value);
  throw LineError(fmt::format("the column of degrees holds {}, where a degree l is expected", value));
}

void require_next_degree(double value, Index next) {
  if (value == static_cast<double>(next)) return;
  throw LineError(fmt::format("l is {}, where {} should follow; every degree needs a row, in order", value, next));
}

DegreeTable read_degree_table(std::filesystem::path const& file, DegreeRules const& rules) {
  constexpr int most_columns = 64;
  constexpr Index most_rows = 1'000'000;
  TextFile text(file);
  auto const knows = [&](std::string const& name) {
    return names_degree(lower_case(name)) || rules.knows(lower_case(name));
  };
  Table const table(text, {.knows = knows});
  if (table.sample().empty()) table.fail("holds no row of numbers");
  if (table.width() > most_columns) {
    text.fail(table.heading().first_row, fmt::format("has {} columns; is there a row for each l?", table.width()));
  }
  RowForm const form = row_form(table, rules);
  DegreeTable found{0, std::vector<std::vector<double>>(form.values.size()), form.names, form.degree >= 0};
  std::optional<Index> next;
  table.for_each_row([&](Cells const& cells) {
    if (!next) {
      next = found.first_degree = form.degree < 0 ? 0 : to_degree(table.real(cells, form.degree));
      for (std::vector<double>& column : found.columns) column.resize(found.first_degree);
    }
    if (form.degree >= 0) require_next_degree(table.real(cells, form.degree), *next);
    if (++*next > most_rows) throw LineError(fmt::format("has more than {} rows", most_rows));
    for (std::size_t k = 0; k < form.values.size(); ++k) found.columns[k].push_back(table.real(cells, form.values[k]));
  });
  if (!next) table.fail("holds no row of numbers");
  found.notes = table.notes();
  if (std::ssize(form.values) + (form.degree < 0 ? 0 : 1) < table.width() && !form.values.empty()) {
    found.notes.push_back(fmt::format("{}: of the columns {}, the values are read from {}", file.string(),
                                      table.labels(), table.labels(form.values)));
  }
  return found;
}

}  // namespace quadriga::io::detail
