// METIS: the line "VERTICES EDGES [FORMAT [CONSTRAINTS]]", then one line for each vertex with its neighbours.
// The three digits of FORMAT say whether a line starts with a size, and with weights, and whether edges have weights.
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "quadriga/io/graph/detail/text_graph.hpp"
#include "quadriga/io/text/titles.hpp"

namespace quadriga::io::detail {
namespace {

/// In place of a neighbour, these end a vertex's line.
constexpr Index end_of_line = -1, end_of_blank_line = -2;

struct Header {
  Index line = 0, vertices = 0, edges = 0;
  Index leading = 0;  ///< Numbers before a vertex's neighbours.
  bool weighted = false;
};

Header read_header(TextFile& file) {
  while (file.peek() && is_prose(*file.peek())) file.skip();
  if (!file.peek()) file.fail(file.line_number(), "the file ends without the line 'VERTICES EDGES'");
  Header header;
  file.parse_line([&](Fields& fields) {
    header = {file.line_number(), count_field(fields, "the number of vertices"),
              count_field(fields, "the number of edges")};
    Index const format = fields.empty() ? 0 : count_field(fields, "the format");
    if (format > 111 || format % 10 > 1 || format / 10 % 10 > 1) {
      throw LineError(fmt::format("the format is up to three digits 0 or 1, not {}", format));
    }
    Index const constraints = fields.empty() ? 1 : count_field(fields, "the number of vertex weights");
    fields.finish("vertices, edges, format and the number of vertex weights");
    header.weighted = format % 10 == 1;
    header.leading = format / 100 + format / 10 % 10 * std::clamp<Index>(constraints, 1, Index{1} << 40);
  });
  file.skip();
  return header;
}

/// Gives each entry the vertex of its line, and removes the ends of lines. A blank line is a vertex without neighbours,
/// unless the other lines are as many as the vertices.
void number_lines(Communicator const& comm, TextFile const& file, Header const& header,
                  std::vector<sparse::Entry>& share) {
  Index const filled = std::ranges::count(share, end_of_line, &sparse::Entry::column);
  if (comm.all_reduce(filled, Reduce::sum) == header.vertices) {
    std::erase_if(share, [](sparse::Entry const& entry) { return entry.column == end_of_blank_line; });
  }
  auto const ends_line = [](sparse::Entry const& entry) { return entry.column < 0; };
  Partition const lines = comm.partition(std::ranges::count_if(share, ends_line));
  Index vertex = lines.first(comm.rank()) + 1, last_filled = 0;
  for (sparse::Entry& entry : share) {
    entry.row = vertex;
    if (entry.column == end_of_line) last_filled = vertex;
    if (ends_line(entry)) ++vertex;
  }
  std::erase_if(share, ends_line);
  last_filled = comm.all_reduce(last_filled, Reduce::max);
  if (lines.total() < header.vertices || last_filled > header.vertices) {
    file.fail(header.line,
              fmt::format("{} vertices are declared here, but the file has lines for {}; a blank line is "
                          "a vertex without neighbours",
                          header.vertices, std::max(last_filled, std::min(lines.total(), header.vertices))));
  }
}

/// Compares a sum of hashes over the arcs with the same over their reverses, so that no arc has to move.
bool is_symmetric(Communicator const& comm, std::vector<sparse::Entry> const& share) {
  auto const hash = [](std::uint64_t from, std::uint64_t to) {
    std::uint64_t const bits = (from << 32 | to) * 0x9e3779b97f4a7c15;
    return (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9 >> 7;
  };
  std::uint64_t own = 0, total = 0;
  for (sparse::Entry const& entry : share) own += hash(entry.row, entry.column) - hash(entry.column, entry.row);
  for (std::uint64_t const part : comm.all_gather(own)) total += part;
  return total == 0;
}

}  // namespace

TextGraph read_metis(Communicator const& comm, std::filesystem::path const& path, EntrySink const& sink) {
  TextFile file = comm.agree([&] { return TextFile(path); });
  Header const header = comm.agree([&] { return read_header(file); });
  require_declared_memory(comm, file, header.line, header.edges, {.host = 2 * sizeof(sparse::Entry)});
  auto const parse = [&](Fields& fields, std::vector<sparse::Entry>& entries) {
    bool const blank = fields.empty();
    for (Index i = 0; i < header.leading && !blank; ++i) fields.real("a size or weight of the vertex");
    while (!fields.empty()) {
      entries.push_back({0, declared_vertex(fields, header.vertices, header.line),
                         header.weighted ? fields.real("the edge's weight") : 1});
    }
    entries.push_back({0, blank ? end_of_blank_line : end_of_line, 0});
  };
  auto share = file.parse_body<sparse::Entry>(comm, parse, BlankLines::parse);
  number_lines(comm, file, header, share);

  // Writers differ on whether a self loop counts as one edge or as half of one, and on how often it is listed.
  auto const is_loop = [](sparse::Entry const& entry) { return entry.row == entry.column; };
  Index const loops = comm.all_reduce<Index>(std::ranges::count_if(share, is_loop), Reduce::sum);
  Index const listed = comm.all_reduce<Index>(std::ssize(share), Reduce::sum);
  if (header.edges < (listed - loops) / 2 || header.edges > (listed + loops) / 2 || (listed - loops) % 2 != 0) {
    file.fail(header.line, fmt::format("{} edges are declared here, each to be listed at both ends, but the file "
                                       "lists {} neighbours",
                                       header.edges, listed));
  }
  if (!is_symmetric(comm, share)) {
    file.fail(header.line, "METIS lists each edge at both ends, but below this line some are listed at one end only");
  }
  comm.agree([&] { sink(share, header.weighted, std::ssize(share)); });
  return {header.vertices, header.weighted, true};
}

}  // namespace quadriga::io::detail
