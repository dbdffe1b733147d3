#pragma once

#include <memory>
#include <string>
#include <vector>

#include "quadriga/core/optimize/expression.hpp"
#include "quadriga/core/runtime/communicator.hpp"
#include "quadriga/io/files/location.hpp"
#include "quadriga/io/text/notes.hpp"

namespace quadriga::io {

namespace detail {
class TextTable;
}

/// A table with named columns: text with a header row, or in HDF5 a group of datasets or a dataset of records.
/// Every rank reads the whole of it. All calls but names() and notes() are collective, and throw InputError on every
/// rank.
class TableFile {
 public:
  /// In text, the header is told from titles by having the most of the `expected` names.
  TableFile(Communicator const& comm, Location location, std::vector<std::string> const& expected);
  /// A table in memory, to which it refers. A column is empty if it does not hold numbers.
  TableFile(Communicator const& comm, std::string const& name, optimize::Table const& held);
  TableFile(TableFile&&) noexcept;
  ~TableFile();

  [[nodiscard]] std::vector<std::string> const& names() const { return names_; }

  /// What becomes of a row with an empty cell, NaN or a mark such as n/a in a column that is read.
  enum class Missing { refuse, skip };

  /// Reads these columns, which must hold finite numbers, or in text ISO dates. The others may hold anything. It can be
  /// called once.
  [[nodiscard]] optimize::Table read(std::vector<std::string> const& wanted, Missing missing = Missing::refuse);

  /// After read(): the lines of text that were taken for titles or units, rows that were taken for comments or
  /// skipped, and the unit of dates.
  [[nodiscard]] Notes notes() const;

 private:
  Communicator const* comm_;
  Location location_;
  std::unique_ptr<detail::TextTable> text_;
  optimize::Table const* held_ = nullptr;
  std::vector<std::string> names_;
  Index skipped_ = 0;
};

}  // namespace quadriga::io
