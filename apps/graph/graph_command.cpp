#include "apps/graph/graph_command.hpp"

#include "quadriga/core/sparse/fingerprint.hpp"
#include "quadriga/io/graph/read_graph.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::app {

void GraphCommand::define_input(Options& options) {
  using io::GraphFormat;
  options.required("graph", input_,
                   "An edge list, Matrix Market, METIS, DIMACS, LDBC .e or HDF5 file; gen:kronecker:SCALE; gen:grid:N");
  options.flag("--directed", directed_, "Take the graph as directed, which is the default unless the file says not");
  options.flag("--undirected", undirected_, "Take every arc as an edge in both directions");
  options.choice("--format", format_,
                 {{"auto", std::nullopt},
                  {"edges", GraphFormat::edges},
                  {"mtx", GraphFormat::matrix_market},
                  {"metis", GraphFormat::metis},
                  {"dimacs", GraphFormat::dimacs},
                  {"ldbc", GraphFormat::ldbc},
                  {"hdf5", GraphFormat::hdf5}},
                 "The format of the file, where its content and name mislead");
}

graph::Graph GraphCommand::load(Job& job, Weights weights) const {
  if (directed_ && undirected_) throw InputError("--directed and --undirected exclude each other");
  io::GraphReadOptions options{format_, std::nullopt, weights == Weights::keep, job.options().seed};
  if (directed_ || undirected_) options.directed = directed_;
  graph::EdgeList edges = job.read([&] { return io::read_graph(job.context(), input_, options); });
  graph::Graph graph = job.setup([&] { return graph::build(job.context(), std::move(edges)); });
  job.summary()
      .set("vertices", graph.ids.count())
      .set("edges", graph.edges())
      .set("directed", graph.directed)
      .set("self_loops", graph.self_loops)
      .set("duplicates", graph.duplicates);
  return graph;
}

void SourceCommand::define_source(Options& options) {
  auto const set_source = [this](std::string const& text) {
    source_id_ = io::parse_integer(text);
    if (!source_id_ && io::lower_case(text) != "max-degree") {
      throw InputError("expected a vertex id or max-degree, but found " + io::quote(text));
    }
  };
  options.custom("--source", "ID|max-degree", set_source, "The vertex to start from", "max-degree");
}

graph::Vertex SourceCommand::find_source(Job& job, graph::Graph const& graph) {
  Context const& context = job.context();
  graph::Vertex const source = job.setup([&] {
    if (!source_id_) return graph::max_degree_vertex(context, graph);
    auto const id = to_device(context.exec(), "quadriga::graph::source"_label, std::vector<Index>{*source_id_});
    Index const position = read_item(context.exec(), graph.ids.positions_of(context, id), 0);
    if (position < 0) throw InputError("--source: vertex " + std::to_string(*source_id_) + " is not in " + input());
    return static_cast<graph::Vertex>(position);
  });
  source_id_ = read_item(context.exec(), graph.ids.ids_from(context, source, 1), 0);
  job.summary().set("source", *source_id_);
  return source;
}

Summary describe_graph(Job& job, graph::Graph const& graph) {
  sparse::Fingerprint hash(job.context());
  hash.add(own_ids(job.context(), graph));
  hash.add_lengths(graph.out.offsets);
  hash.add(graph.out.neighbors);
  if (graph.weights) hash.add(*graph.weights);
  Summary problem;
  problem.set("vertices", graph.ids.count()).set("edges", graph.edges()).set("directed", graph.directed);
  problem.set("--seed", std::to_string(job.options().seed)).set("the graph's hash", hash.text());
  return problem;
}

char const* name_of(graph::Balance balance) {
  if (balance == graph::Balance::merge_path) return "merge-path";
  return balance == graph::Balance::thread ? "thread" : "block";
}

void define_launch(Options& options, graph::LaunchOptions& launch) {
  std::vector<std::pair<std::string, std::optional<graph::Balance>>> choices{{"auto", std::nullopt}};
  for (auto const balance : {graph::Balance::thread, graph::Balance::block, graph::Balance::merge_path}) {
    choices.emplace_back(name_of(balance), balance);
  }
  options.choice("--advance", launch.balance, choices,
                 "How a push shares arcs among threads; auto chooses for each level");
  options.integer("--grid-size", launch.grid_size, {1, graph::max_grid_size},
                  "Blocks in each level's launch on each rank; by default, chosen for each level");
  options.integer("--block-size", launch.block_size, {1}, "Threads in a block; on a CPU, a logical size");
}

}  // namespace quadriga::app
