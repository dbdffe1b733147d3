#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "quadriga/core/runtime/index.hpp"

namespace quadriga::io::detail {

/// A table with a row for each degree.
struct DegreeTable {
  Index first_degree = 0;
  std::vector<std::vector<double>> columns;  ///< All but l. Each starts at l = 0, with zeros below the first degree.

  /// The words of the last lines above the numbers, comments included, in lower case and without units in brackets.
  /// In the header that names l, that name comes first.
  std::vector<std::vector<std::string>> headings;
};

/// The letters of a heading's word, without its digits and marks.
[[nodiscard]] std::string letters_of(std::string word);

[[nodiscard]] bool names_degree(std::string const& word);

/// The first value in a column of degrees, and each later one. Both throw LineError.
[[nodiscard]] Index to_degree(double value);
void require_next_degree(double value, Index next);

/// Reads text. A header may say which column is l. Else it is the first, unless that is the only one. A column whose
/// name `is_wanted` rejects may hold anything, and is read as zeros. Does not communicate. Throws InputError.
[[nodiscard]] DegreeTable read_degree_table(std::filesystem::path const& file,
                                            std::function<bool(std::string const&)> const& is_wanted = {});

}  // namespace quadriga::io::detail
