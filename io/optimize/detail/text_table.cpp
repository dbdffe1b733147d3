#include "quadriga/io/optimize/detail/text_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace quadriga::io::detail {
namespace {

TableRules rules_for(std::vector<std::string> const& expected) {
  auto const knows = [&expected](std::string const& name) {
    return std::ranges::any_of(expected, [&](std::string const& one) { return lower_case(one) == lower_case(name); });
  };
  return {.knows = knows, .needs_header = true};
}

}  // namespace

TextTable::TextTable(std::filesystem::path const& path, std::vector<std::string> const& expected)
    : file_(path), table_(file_, rules_for(expected)) {
  if (names().empty()) {
    std::vector<std::string> shown;
    for (std::size_t i = 0; i < expected.size() && i < 10; ++i) shown.push_back(quote(expected[i]));
    table_.fail(
        fmt::format("no header row names a column that the model uses{}{}; put the names on a line above the numbers",
                    shown.empty() ? "" : ", such as ", fmt::join(shown, " or ")));
  }
  if (!table_.has_rows()) file_.fail(table_.heading().header.number, "no row of numbers follows this header");
}

std::vector<std::vector<double>> TextTable::read(std::vector<int> const& columns, MemoryShare const& memory) {
  std::vector<std::vector<double>> values(columns.size());
  Index rows = 0;
  table_.for_each_row([&](Cells const& cells) {
    if (++rows >= 1 << 20 && std::has_single_bit(static_cast<std::uint64_t>(rows))) {
      memory.require({.host = 16.0 * double(rows) * double(columns.size())}, file_.path().string() + ": reading it");
    }
    for (std::size_t k = 0; k < columns.size(); ++k) values[k].push_back(table_.real(cells, columns[k]));
  });
  return values;
}

}  // namespace quadriga::io::detail
