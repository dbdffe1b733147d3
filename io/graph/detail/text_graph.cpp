#include "quadriga/io/graph/detail/text_graph.hpp"

#include <fmt/format.h>

#include "quadriga/io/matrix/entries.hpp"

namespace quadriga::io::detail {
namespace {

std::filesystem::path without_gz(std::filesystem::path path) {
  return lower_case(path.extension().string()) == ".gz" ? path.replace_extension() : path;
}

/// Whether comment lines that start with c lead to a problem line.
bool is_dimacs(TextFile& file) {
  for (; auto const line = file.peek(); file.skip()) {
    std::string const text = lower_case(*line) + ' ';
    if (text.starts_with("p sp ") || text.starts_with("p edge ")) return true;
    if (!text.starts_with("c ") && !text.starts_with("c\t") && !Fields(text).empty()) return false;
  }
  return false;
}

}  // namespace

GraphFormat text_format(std::filesystem::path const& path) {
  TextFile file(path);
  std::string const extension = lower_case(without_gz(path).extension().string());
  if (is_matrix_market(file) || extension == ".mtx") return GraphFormat::matrix_market;
  if (extension == ".graph" || extension == ".metis") return GraphFormat::metis;
  if (extension == ".e") return GraphFormat::ldbc;
  return extension == ".gr" || is_dimacs(file) ? GraphFormat::dimacs : GraphFormat::edges;
}

std::filesystem::path ldbc_vertex_file(std::filesystem::path const& edges) {
  for (char const* extension : {".v", ".v.gz", ".V"}) {
    std::filesystem::path vertices = without_gz(edges).replace_extension(extension);
    if (std::error_code unknown; exists(vertices, unknown)) return vertices;
  }
  throw InputError(fmt::format("{}: its list of vertices, {}, is missing; to do without, use --format edges",
                               edges.string(), without_gz(edges).replace_extension(".v").string()));
}

Index count_field(Fields& fields, std::string_view what) {
  Index const count = fields.integer(what);
  if (count < 0) throw LineError(fmt::format("{} cannot be {}", what, count));
  return count;
}

Index declared_vertex(Fields& fields, Index declared, Index line) {
  Index const vertex = fields.integer("a vertex");
  if (vertex < 1 || vertex > declared) {
    throw LineError(fmt::format("vertex {} is outside the range 1 to {} declared on line {}", vertex, declared, line));
  }
  return vertex;
}

}  // namespace quadriga::io::detail
