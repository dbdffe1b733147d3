// Lists of edges and of vertices, as SNAP, KONECT, LDBC and spreadsheets write them.
#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "quadriga/io/graph/detail/heading.hpp"
#include "quadriga/io/graph/detail/text_graph.hpp"

namespace quadriga::io::detail {
namespace {

struct Columns {
  int source = 0, target = 1;
  int weight = -1;  ///< -1 if there is none.
};

/// Source, target and weight come first, unless a header row puts them elsewhere.
Columns choose_columns(Heading const& heading) {
  Columns const named{heading.source_column(), heading.target_column(), heading.column({"weight", "weights"})};
  if (named.source < 0 || named.target < 0) return {0, 1, heading.columns > 2 ? 2 : -1};
  if (heading.columns == 2) return {named.source, named.target};
  if (named.weight >= 0 || std::max(named.source, named.target) > 2) return named;
  int const other = 3 - named.source - named.target;
  bool const numbers_rows = other == heading.column({"", "id", "index", "unnamed: 0"});
  return {named.source, named.target, numbers_rows ? -1 : other};
}

/// KONECT's first line is "% sym unweighted", with sym, asym or bip and then the kind of weights.
std::string konect_kind(std::string const& comment) {
  std::istringstream line(lower_case(comment));
  char mark = 0;
  std::string kind;
  line >> mark >> kind;
  return mark == '%' ? kind : "";
}

/// An id that is not written as plain digits.
Index unusual_id(Fields& fields, std::string_view what) {
  std::string_view const text = fields.text(what);
  std::optional<Index> const parsed = parse_integer(text);
  if (!parsed) throw LineError(fmt::format("expected {}, a whole number below 2^63, but found {}", what, quote(text)));
  if (text.size() > 4 && text.size() < 8 && text.ends_with(".000") && *parsed != 0) {
    throw LineError(fmt::format("{} could be {} or {}000; write ids without a point", quote(text), *parsed, *parsed));
  }
  Index const id = *parsed;
  if (id < 0) throw LineError(fmt::format("{} is {}, but ids run from 0 to 2^63 - 1", what, id));
  return id;
}

inline Index id_field(Fields& fields, std::string_view what, std::function<void(Index)> const& check) {
  Index id = 0;
  if (!fields.take_digits(id)) id = unusual_id(fields, what);
  if (check) check(id);
  return id;
}

}  // namespace

TextGraph read_edge_list(Communicator const& comm, std::filesystem::path const& path, EdgeListRules const& rules,
                         EntrySink const& sink) {
  TextFile file = comm.agree([&] { return TextFile(path); });
  Heading const heading = comm.agree([&] { return read_heading(file, 2); });
  std::string const kind = konect_kind(heading.first_comment);
  if (kind == "bip" && !rules.take_bipartite) {
    throw InputError(path.string() +
                     ": a bipartite KONECT file numbers each side from 1, so one id would name two vertices; renumber "
                     "one side, or use --format edges to read it as it is");
  }
  if (heading.columns == 0 && !rules.allow_empty) {
    throw InputError(path.string() + ": holds no edges; expected lines with two vertex ids");
  }

  Columns const columns = choose_columns(heading);
  int const last = std::max({columns.source, columns.target, columns.weight});
  std::string const expected = fmt::format("source and target, as on line {}", file.line_number());
  auto const require_no_empty_cell = comm.agree([&] { return EmptyCellCheck(file, heading, last); });
  auto const parse = [&](Fields& fields, std::vector<sparse::Entry>& entries) {
    sparse::Entry entry{0, 0, 1};
    for (int column = 0; column <= last; ++column) {
      if (column == last) require_no_empty_cell(fields);
      if (column == columns.source) {
        entry.row = id_field(fields, "the source's id", rules.check_end);
      } else if (column == columns.target) {
        entry.column = id_field(fields, "the target's id", rules.check_end);
      } else if (column == columns.weight) {
        entry.value = fields.real("a weight");
      } else {
        fields.text("another column");
      }
    }
    if (heading.columns == 2) fields.finish(expected);
    entries.push_back(entry);
  };
  file.stream_body<sparse::Entry>(
      comm, parse, [&](auto const& run, Index expected_count) { sink(run, columns.weight >= 0, expected_count); });
  return {std::nullopt, columns.weight >= 0, kind == "sym"};
}

std::vector<Index> read_id_list(Communicator const& comm, std::filesystem::path const& path,
                                std::function<void(Index)> const& check) {
  TextFile file = comm.agree([&] { return TextFile(path); });
  Heading const heading = comm.agree([&] { return read_heading(file, 1); });
  // Of several columns, a header has to name the one with the ids, or leave the other one unnamed.
  int column = heading.column({"id", "vertex", "vertex_id", "node", "node_id", "seed", "seeds"});
  if (column < 0 && heading.columns == 2 && heading.column({""}) == 0) column = 1;
  bool const among_others = heading.columns > 1 && std::ssize(heading.names) == heading.columns && column >= 0;
  auto const require_no_empty_cell =
      comm.agree([&] { return EmptyCellCheck(file, heading, among_others ? column : 0); });
  return file.parse_body<Index>(comm, [&](Fields& fields, std::vector<Index>& ids) {
    for (int before = 0; among_others && before < column; ++before) fields.text("another column");
    require_no_empty_cell(fields);
    ids.push_back(id_field(fields, "a vertex id", check));
    if (!among_others) fields.finish("one vertex id");
  });
}

}  // namespace quadriga::io::detail
