// DIMACS: comments that start with c, the line "p sp VERTICES ARCS", and a line "a FROM TO LENGTH" for each arc.
// The undirected kind has "p edge VERTICES EDGES" and lines "e FROM TO".
#include <fmt/format.h>

#include "quadriga/io/graph/detail/text_graph.hpp"
#include "quadriga/io/text/titles.hpp"

namespace quadriga::io::detail {
namespace {

struct Problem {
  Index line = 0, vertices = 0, entries = 0;
  bool undirected = false;
};

bool marks_comment(std::string_view mark) { return mark.starts_with('c') || mark.starts_with('C'); }

/// Whether a line above the arcs is a comment or a title.
bool is_preamble(std::string const& line) {
  std::vector<std::string> const words = words_in(line);
  bool const is_arc = words.size() > 1 && (words[0] == "a" || words[0] == "e") && parse_real(words[1]);
  return words.empty() || (is_prose(line) && words[0] != "p" && !is_arc);
}

Problem read_problem(TextFile& file) {
  while (file.peek() && is_preamble(*file.peek())) file.skip();
  if (!file.peek()) file.fail(file.line_number(), "the file ends without the line 'p sp VERTICES ARCS'");
  Problem problem;
  file.parse_line([&](Fields& fields) {
    std::string_view const mark = fields.text("a letter");
    if (mark != "p" && mark != "P") {
      throw LineError("expected the line 'p sp VERTICES ARCS' first, but this one starts with " + quote(mark));
    }
    std::string const kind = lower_case(fields.text("the kind of problem"));
    if (kind != "sp" && kind != "edge") throw LineError("the kind of problem is sp or edge, not " + quote(kind));
    problem = {file.line_number(), count_field(fields, "the number of vertices"),
               count_field(fields, "the number of arcs"), kind == "edge"};
    fields.finish("p, the kind of problem and two counts");
  });
  file.skip();
  skip_column_names(file);
  return problem;
}

}  // namespace

TextGraph read_dimacs(Communicator const& comm, std::filesystem::path const& path, EntrySink const& sink) {
  TextFile file = comm.agree([&] { return TextFile(path); });
  Problem const problem = comm.agree([&] { return read_problem(file); });
  require_declared_memory(comm, file, problem.line, problem.entries, {.device = 16});
  std::string const mark = problem.undirected ? "e" : "a";
  auto const parse = [&](Fields& fields, std::vector<sparse::Entry>& entries) {
    std::string_view const found = fields.text("a letter");
    if (marks_comment(found)) return;
    if (found != mark && lower_case(found) != mark) {
      throw LineError(fmt::format("expected a line that starts with {} or c, but found {}", mark, quote(found)));
    }
    entries.push_back({declared_vertex(fields, problem.vertices, problem.line),
                       declared_vertex(fields, problem.vertices, problem.line),
                       problem.undirected ? 1 : fields.real("a length")});
    fields.finish(problem.undirected ? "e and two vertices" : "a, two vertices and a length");
  };
  Index own = 0;
  file.stream_body<sparse::Entry>(comm, parse, [&](auto const& run, Index expected) {
    own += std::ssize(run);
    sink(run, !problem.undirected, expected);
  });
  if (Index const found = comm.all_reduce(own, Reduce::sum); found != problem.entries) {
    file.fail(problem.line, fmt::format("{} arcs are declared here, but the file has {}", problem.entries, found));
  }
  return {problem.vertices, !problem.undirected, problem.undirected};
}

}  // namespace quadriga::io::detail
