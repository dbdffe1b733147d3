#include "apps/graph/graph_command.hpp"

#include "quadriga/io/graph/read_graph.hpp"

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

}  // namespace quadriga::app
