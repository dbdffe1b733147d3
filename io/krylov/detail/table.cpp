#include "quadriga/io/krylov/detail/table.hpp"

#include <fmt/format.h>

#include <atomic>

#include "quadriga/io/text/titles.hpp"

namespace quadriga::io::detail {
namespace {

/// How many numbers a line holds, or 0 if it holds anything else.
Index count_numbers(std::string const& line) {
  Index count = 0;
  try {
    for (Fields fields(line); !fields.empty(); ++count) {
      if (!parse_real(fields.text("a value"))) return 0;
    }
  } catch (LineError const&) {
    return 0;
  }
  return count;
}

/// Whether two fields could be the whole part and the decimals of one number.
bool reads_as_decimal(Fields fields) {
  std::string_view const whole = fields.text("a value"), decimals = fields.text("a value");
  return whole.find_first_of(".eE") == std::string_view::npos && decimals.find('.') == std::string_view::npos &&
         decimals.find_first_of("+-") != 0;
}

struct TableHead {
  std::string header;  ///< Its last line that is not blank, which may be a spoilt first row.
  Index width = 0;
  bool numbered = false;
  bool may_be_decimal_commas = false;
};

TableHead read_head(TextFile& file) {
  TableHead head;
  for (; file.peek() && (head.width = count_numbers(*file.peek())) == 0; file.skip()) {
    if (!Fields(*file.peek()).empty()) head.header = *file.peek();
  }
  head.numbered = head.width > 1 && starts_unnamed(head.header);
  head.may_be_decimal_commas =
      head.width == 2 && file.peek()->find(',') != std::string::npos && head.header.find(',') == std::string::npos;
  return head;
}

}  // namespace

Entries read_table(Communicator const& comm, TextFile& file, Index size) {
  TableHead const head = comm.agree([&] { return read_head(file); });
  if (head.width == 0) {
    throw InputError(fmt::format(
        "{}: no line holds only real numbers with decimal points{}; complex vectors need Matrix Market or HDF5",
        file.path().string(), head.header.empty() ? "" : ", and the last is " + quote(head.header)));
  }
  Index const skipped = head.numbered ? 1 : 0, columns = head.width - skipped;
  std::string const expected = head.width == 1
                                   ? "one value, with a decimal point"
                                   : fmt::format("{} values, as on line {}", head.width, file.line_number());
  std::atomic<bool> surely_two = !head.may_be_decimal_commas;
  Entries entries;
  entries.share = file.parse_body<sparse::Entry>(comm, [&](Fields& fields, std::vector<sparse::Entry>& found) {
    if (!surely_two && !reads_as_decimal(fields)) surely_two = true;
    for (Index column = 0; column < head.width; ++column) {
      double const value = fields.real("a value");
      if (column >= skipped) found.push_back({0, column - skipped, value});
    }
    fields.finish(expected);
  });
  if (!comm.any(surely_two)) {
    file.fail(
        file.line_number(),
        "this could be two columns or one with decimal commas; use decimal points, or name both columns in a header");
  }

  Partition const shares = comm.partition(std::ssize(entries.share) / columns);
  if (shares.total() != size && !(shares.total() == 1 && columns == size)) {
    file.fail(
        file.line_number(),
        fmt::format("{} {} start here{}, but the matrix needs {}", shares.total(), columns == 1 ? "values" : "rows",
                    head.header.empty() ? "" : ", after the header " + quote(head.header), size));
  }
  for (Index k = 0; k < std::ssize(entries.share); ++k) entries.share[k].row = shares.first(comm.rank()) + k / columns;
  entries.rows = shares.total();
  entries.columns = columns;
  return entries;
}

}  // namespace quadriga::io::detail
