#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "quadriga/core/runtime/index.hpp"
#include "quadriga/io/text/notes.hpp"

namespace quadriga::io::detail {

/// A table with a row for each degree.
struct DegreeTable {
  Index first_degree = 0;
  std::vector<std::vector<double>> columns;  ///< All but l. Each starts at l = 0, with zeros below the first degree.
  std::vector<std::string> names = {};  ///< Of those columns, in lower case and without units. Empty without a header.
  bool lists_degrees = false;
  Notes notes = {};
};

/// The letters of a heading's word, without its digits and marks.
[[nodiscard]] std::string letters_of(std::string word);

[[nodiscard]] bool names_degree(std::string const& word);

/// The first value in a column of degrees, and each later one. Both throw LineError.
[[nodiscard]] Index to_degree(double value);
void require_next_degree(double value, Index next);

/// What the reader of a table of text takes from it.
struct DegreeRules {
  std::function<bool(std::string const&)> knows;  ///< Whether a name is surely that of a column of values.
  /// Whether a column of another name is read. It is told whether any name is known. One that is not may hold anything.
  std::function<bool(std::string const&, bool)> is_wanted;
  int width_without_degrees = 1;  ///< So many columns without a header need no l.
};

/// Reads text. A header may say which column is l, or name values alone, which then start at l = 0. Else l is the first
/// column, unless that is the only one. Does not communicate. Throws InputError.
[[nodiscard]] DegreeTable read_degree_table(std::filesystem::path const& file, DegreeRules const& rules);

}  // namespace quadriga::io::detail
