// Lists of vertices: seeds, and the .v file of LDBC.
#include <fmt/format.h>

#include <algorithm>

#include "quadriga/io/graph/detail/text_graph.hpp"
#include "quadriga/io/text/column_names.hpp"
#include "quadriga/io/text/table.hpp"

namespace quadriga::io::detail {
namespace {

/// Whether a name says no more than that its column has vertices.
bool names_vertices(std::string const& name) {
  std::vector<std::string> const words = name_words(name);
  auto const is_plain = [](std::string const& word) {
    return is_among(word, "id ids vertex vertices node nodes seed seeds nid vid nodeid vertexid");
  };
  auto const is_index = [&](std::string const& word) { return is_plain(word) || is_among(word, "index idx n"); };
  return std::ranges::any_of(words, is_plain) && std::ranges::all_of(words, is_index);
}

bool is_id_list_name(std::string const& name) { return names_vertices(name) || column_kind(name) != ColumnKind::other; }

bool holds_truths(Table const& table, int column) { return cell_truth(table.sample()[0][column]).has_value(); }

/// The one that is named for vertices, or else the only one that could hold ids or a mask.
int id_column(Table const& table) {
  if (table.width() == 1) return 0;
  std::vector<int> named, usable;
  for (int column = 0; column < table.width(); ++column) {
    std::string const name = table.is_named(column) ? table.names()[column] : "?";
    ColumnKind const kind = table.is_named(column) ? column_kind(name) : ColumnKind::other;
    ColumnSample const& sample = table.sample(column);
    bool const is_whole = sample.numbers > 0 && sample.whole_numbers == sample.numbers && !sample.is_text();
    bool const marks_rows =
        table.is_named(column) && holds_truths(table, column) &&
        std::ranges::any_of(name_words(name), [](auto& word) { return is_among(word, "mask seed"); });
    if (names_vertices(name) || marks_rows) named.push_back(column);
    if ((kind == ColumnKind::id || kind == ColumnKind::other) && (is_whole || holds_truths(table, column))) {
      usable.push_back(column);
    }
  }
  auto const is_label = [&](int column) { return table.sample(column).is_text() && !holds_truths(table, column); };
  if (!std::ranges::all_of(named, is_label)) std::erase_if(named, is_label);
  std::vector<int> const& found = named.empty() ? usable : named;
  if (found.size() == 1) return found[0];
  table.file().fail(table.heading().first_row,
                    fmt::format("expected one vertex id a line, but there are the columns {}; name that of the ids "
                                "'id' in a header, or choose it with --seeds-column",
                                table.labels()));
}

}  // namespace

IdList read_id_list(Communicator const& comm, std::filesystem::path const& path, std::string const& column,
                    std::function<void(Index)> const& check) {
  TextFile file = comm.agree([&] { return TextFile(path); });
  Table const table = comm.agree([&] { return Table(file, {.knows = is_id_list_name, .most_titles = 10}); });
  if (table.sample().empty()) {
    if (table.width() > 0 && std::ranges::none_of(table.names(), is_id_list_name)) {
      table.fail("holds no vertex ids, which are whole numbers, but only " + quote(table.heading().header.text));
    }
    return {{}, false, table.notes()};
  }
  int const chosen = comm.agree([&] {
    table.require_named_rows();
    int const found = column.empty() ? id_column(table) : table.find(column, "--seeds-column");
    table.require_no_lost_id(found);
    return found;
  });
  bool const is_boolean = holds_truths(table, chosen);
  auto ids = table.parse_rows<Index>(comm, [&](Cells const& cells, std::vector<Index>& found) {
    std::optional<bool> const truth = is_boolean ? cell_truth(cells[chosen]) : std::nullopt;
    if (is_boolean && !truth) throw LineError("expected true or false, but found " + quote(cells[chosen]));
    found.push_back(truth ? Index{*truth} : id_in(cells[chosen], table.separator(), "a vertex id"));
    if (check) check(found.back());
  });
  IdList list{std::move(ids), is_boolean, table.notes()};
  bool const is_plain = table.is_named(chosen) && names_vertices(table.names()[chosen]);
  if (column.empty() && !is_plain && (table.width() > 1 || table.is_named(0))) {
    list.notes.push_back(
        fmt::format("{}: the vertices are taken from the column {}", path.string(), table.label(chosen)));
  }
  return list;
}

}  // namespace quadriga::io::detail
