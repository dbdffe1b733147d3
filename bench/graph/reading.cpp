#include <unistd.h>

#include <charconv>
#include <cstdio>
#include <filesystem>
#include <fstream>

#include "bench/graph/workloads.hpp"
#include "quadriga/core/graph/storage/generate.hpp"
#include "quadriga/core/runtime/host_threads.hpp"
#include "quadriga/core/runtime/stopwatch.hpp"
#include "quadriga/io/graph/read_graph.hpp"

namespace quadriga::bench {
namespace {

/// Two ids and a tab on each line, as SNAP has them.
void write_edge_list(Context const& context, Vector<Index> const& ends, std::filesystem::path const& path) {
  constexpr Index block = Index{1} << 24;
  std::ofstream file(path, std::ios::binary);
  std::vector<std::string> parts(host_threads());
  for (Index first = 0; first < length(ends); first += block) {
    auto const ids = to_host(context.exec(), slice(ends, first, std::min(block, length(ends) - first)));
    on_host_threads(host_threads(), [&](int part) {
      parts[part].clear();
      std::string text = std::move(parts[part]);
      Index const end = even_split(std::ssize(ids), host_threads(), part + 1);
      for (Index i = even_split(std::ssize(ids), host_threads(), part); i < end; ++i) {
        char digits[20];
        text.append(digits, std::to_chars(digits, digits + sizeof(digits), ids[i]).ptr)
            .push_back(i % 2 == 0 ? '\t' : '\n');
      }
      parts[part] = std::move(text);
    });
    for (std::string const& part : parts) file << part;
  }
  if (!file.flush()) throw SystemError(path.string() + " cannot be written");
}

}  // namespace

bool read_and_build(Context const& context, int scale) {
  if (context.ranks() > 1) throw InputError("this benchmark runs on one rank");
  auto const path = std::filesystem::temp_directory_path() / ("quadriga-edges-" + std::to_string(getpid()) + ".txt");
  write_edge_list(context, graph::kronecker(context, scale).ends, path);
  Index const expected = graph::build(context, graph::kronecker(context, scale)).edges();

  double const megabytes = 1e-6 * static_cast<double>(std::filesystem::file_size(path));
  graph::EdgeList edges;
  double const reading = wall_seconds(context, [&] {
    edges = io::read_graph(context, path.string(), {std::nullopt, false});
  });
  std::filesystem::remove(path);
  graph::Graph graph;
  double const building = wall_seconds(context, [&] { graph = graph::build(context, std::move(edges)); });
  bool const right = graph.edges() == expected;
  std::printf("Kronecker %d as %.0f MB of text: read in %.3f s, %.0f MB/s on each of %d threads; built in %.3f s; %s\n",
              scale, megabytes, reading, megabytes / reading / host_threads(), host_threads(), building,
              right ? "verified" : "WRONG");
  return right;
}

}  // namespace quadriga::bench
