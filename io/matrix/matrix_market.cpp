// The Matrix Market exchange format (Boisvert, Pozo and Remington, NISTIR 5935, 1996).
#include <fmt/format.h>

#include <cmath>

#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/io/matrix/entries.hpp"

namespace quadriga::io {
namespace {

struct Header {
  Entries entries;
  Index declared = 0;  ///< Entries in the file.
  Index size_line = 0;
};

/// The words of a banner that follow "%%MatrixMarket", if `line` is one.
std::optional<std::string> banner_words(std::string const& line) {
  std::string const lower = lower_case(line);
  std::string_view const name = "matrixmarket";
  std::size_t const start = lower.find_first_not_of(" \t%");
  if (start == std::string::npos || lower.find('%') > start || lower.compare(start, name.size(), name) != 0) {
    return std::nullopt;
  }
  return lower.substr(std::min(lower.size(), lower.find_first_not_of(" \t,;", start + name.size())));
}

void parse_banner(std::string const& words, Entries& entries) {
  Fields fields(words);
  auto const word = [&](char const* what, std::vector<std::string_view> const& choices) {
    std::string_view const found = fields.text(what);
    if (std::ranges::find(choices, found) != choices.end()) return found;
    throw LineError(
        fmt::format("the banner's {} is {}; it must be {}", what, quote(found), fmt::join(choices, " or ")));
  };
  word("object", {"matrix"});
  entries.dense = word("format", {"coordinate", "array"}) == "array";
  std::string_view const field = word("field", {"real", "double", "integer", "unsigned-integer", "pattern", "complex"});
  if (field == "complex") throw LineError("the matrix is complex, and only real ones are supported");
  entries.has_values = field != "pattern";
  if (entries.dense && !entries.has_values) throw LineError("an array cannot be a pattern");
  std::string_view const symmetry = word("symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"});
  if (symmetry != "general") entries.symmetry = symmetry == "skew-symmetric" ? Symmetry::skew : Symmetry::symmetric;
}

/// The row at which column `column` of an array starts: with symmetry, only the lower triangle is stored.
Index first_stored_row(Symmetry symmetry, Index column) {
  if (symmetry == Symmetry::general) return 0;
  return symmetry == Symmetry::skew ? column + 1 : column;
}

void parse_sizes(Fields& fields, Header& header) {
  Entries& entries = header.entries;
  entries.rows = fields.integer("the number of rows");
  entries.columns = fields.integer("the number of columns");
  if (!entries.dense) header.declared = fields.integer("the number of entries");
  fields.finish(entries.dense ? "rows and columns" : "rows, columns and entries");
  if (entries.rows < 0 || entries.columns < 0 || header.declared < 0) throw LineError("a size is negative");
  if (entries.symmetry != Symmetry::general && entries.rows != entries.columns) {
    throw LineError(fmt::format("a {} x {} matrix cannot have symmetry", entries.rows, entries.columns));
  }
  if (!entries.dense) return;
  if (__builtin_mul_overflow(entries.rows, entries.columns, &header.declared)) {
    throw LineError(fmt::format("a {} x {} array has more than 2^63 entries", entries.rows, entries.columns));
  }
  if (entries.symmetry != Symmetry::general) {
    header.declared = (header.declared - entries.rows) / 2 + (entries.symmetry == Symmetry::skew ? 0 : entries.rows);
  }
}

Header read_header(TextFile& file) {
  Header header;
  if (!is_matrix_market(file)) {
    std::optional<std::string> const line = file.peek();
    file.fail(file.line_number(), "expected a banner such as '%%MatrixMarket matrix coordinate real general', but " +
                                      (line ? "found " + quote(*line) : "the file is empty"));
  }
  file.parse_line([&](Fields&) { parse_banner(*banner_words(*file.peek()), header.entries); });
  while (file.peek() && Fields(*file.peek()).empty()) file.skip();
  header.size_line = file.line_number();
  file.parse_line([&](Fields& fields) { parse_sizes(fields, header); });
  file.skip();
  return header;
}

void parse_coordinate(Fields& fields, Header const& header, std::vector<sparse::Entry>& found) {
  Entries const& entries = header.entries;
  auto const index = [&](char const* what, char const* axis, Index extent) {
    Index const value = fields.integer(what);
    if (value >= 1 && value <= extent) return value - 1;
    throw LineError(fmt::format("{} {} is outside the {} x {} matrix declared on line {}{}", axis, value, entries.rows,
                                entries.columns, header.size_line, value == 0 ? "; indices start at 1" : ""));
  };
  Index const row = index("a row index", "row", entries.rows);
  Index const column = index("a column index", "column", entries.columns);
  double const value = entries.has_values ? fields.real("the entry's value") : 1;
  fields.finish(entries.has_values ? "row, column and value" : "row and column");
  if (entries.symmetry == Symmetry::skew && row == column && value != 0) {
    throw LineError("a skew-symmetric matrix has only zeros on its diagonal");
  }
  found.push_back({row, column, value});
}

/// Gives an array's values, which run down the columns, their indices. The first is number `position` in the file.
void place_values(Entries& entries, Index position) {
  if (entries.share.empty()) return;
  auto const top = [&](Index column) { return first_stored_row(entries.symmetry, column); };
  Index column = 0;
  for (; position >= entries.rows - top(column); ++column) position -= entries.rows - top(column);
  Index row = top(column) + position;
  for (sparse::Entry& entry : entries.share) {
    if (row == entries.rows) row = top(++column);
    entry.row = row++;
    entry.column = column;
  }
}

}  // namespace

bool is_matrix_market(TextFile& file) {
  while (file.peek() && file.peek()->find_first_not_of(" \t,;") == std::string::npos) file.skip();
  return banner_words(file.peek().value_or("")).has_value();
}

Entries read_matrix_market(Context const& context, std::filesystem::path const& path) {
  Communicator const& comm = comm_of(context);
  TextFile file = comm.agree([&] { return TextFile(path); });
  Header const header = comm.agree([&] { return read_header(file); });
  require_memory(context, {.host = 2.0 * sizeof(sparse::Entry) * double(header.declared) / comm.size()},
                 fmt::format("{}:{}: reading {} entries", path.string(), header.size_line, header.declared));

  Entries entries = header.entries;
  entries.share = file.parse_body<sparse::Entry>(comm, [&](Fields& fields, std::vector<sparse::Entry>& found) {
    if (!header.entries.dense) return parse_coordinate(fields, header, found);
    found.push_back({0, 0, fields.real("an entry's value")});
    fields.finish("one value");
  });
  Partition const shares = comm.partition(std::ssize(entries.share));
  if (shares.total() != header.declared) {
    file.fail(header.size_line,
              fmt::format("{} entries are declared, but the file has {}", header.declared, shares.total()));
  }
  if (entries.dense) place_values(entries, shares.first(comm.rank()));
  return entries;
}

}  // namespace quadriga::io
