#include "apps/graph/graph_command.hpp"

#include "quadriga/core/comm/fingerprint.hpp"
#include "quadriga/io/graph/read_graph.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::app {
namespace {

/// Each column by its name, or else by its number.
Summary describe_columns(io::GraphReport const& report) {
  Summary columns;
  for (auto const& [role, column] :
       {std::pair{"source", report.source}, {"target", report.target}, {"weight", report.weight}}) {
    if (column.number == 0) {
      columns.set(role, std::numeric_limits<double>::quiet_NaN());
    } else {
      column.name.empty() ? columns.set(role, column.number) : columns.set(role, column.name);
    }
  }
  return columns;
}

}  // namespace

std::vector<std::string> GraphCommand::inputs() const { return io::graph_files(input_, format_); }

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
                 "The format of the file; by default it is recognised from its content and name");
  options.text("--source-column", "NAME|N", columns_.source, "The column of an edge list that has the sources");
  options.text("--target-column", "NAME|N", columns_.target, "The column that has the targets");
  options.text("--weight-column", "NAME|N|none", columns_.weight, "The column that has the weights");
  options.flag("--bipartite", bipartite_, "The two columns' ids are different vertices, such as users and films");
  using graph::Duplicates;
  options.choice("--duplicates", duplicates_,
                 {{"auto", std::nullopt}, {"min", Duplicates::min}, {"max", Duplicates::max}, {"sum", Duplicates::sum}},
                 "The weight of a repeated edge; auto is min for lengths and sum for flows");
}

graph::Graph GraphCommand::load(Job& job, std::optional<io::WeightUse> weights) const {
  if (directed_ && undirected_) throw InputError("--directed and --undirected exclude each other");
  io::GraphReadOptions options{format_,
                               std::nullopt,
                               weights.has_value(),
                               job.options().seed,
                               columns_,
                               bipartite_,
                               weights.value_or(io::WeightUse::lengths)};
  if (directed_ || undirected_) options.directed = directed_;
  io::GraphReport report;
  graph::EdgeList edges = job.read([&] { return io::read_graph(job.context(), input_, options, &report); });
  for (std::string const& note : report.notes) job.note(note);
  if (weights) edges.duplicates = duplicates_.value_or(edges.duplicates);
  graph::Graph graph = job.setup([&] { return graph::build(job.context(), std::move(edges)); });
  if (graph.uneven_edges > 0) {
    job.note(input_ + ": " + std::to_string(graph.uneven_edges) +
             " edges are listed in both directions with different weights; the lesser weight is used, and --duplicates "
             "chooses another rule");
  }
  job.summary()
      .set("vertices", graph.ids.count())
      .set("edges", graph.edges())
      .set("directed", graph.directed)
      .set("self_loops", graph.self_loops)
      .set("duplicates", graph.duplicates);
  if (report.source.number > 0) job.summary().set("columns", describe_columns(report));
  if (report.target_offset) job.summary().set("target_offset", *report.target_offset);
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
    Index const position = read_element(context.exec(), graph.ids.positions_of(context, id), 0);
    if (position < 0) throw InputError("--source: vertex " + std::to_string(*source_id_) + " is not in " + input());
    return static_cast<graph::Vertex>(position);
  });
  source_id_ = read_element(context.exec(), graph.ids.ids_from(context, source, 1), 0);
  job.summary().set("source", *source_id_);
  return source;
}

Summary describe_graph(Job& job, graph::Graph const& graph) {
  Fingerprint hash(job.context());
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
                 "How the frontier's arcs are balanced over threads; auto chooses for each level");
  options.integer("--grid-size", launch.grid_size, {1, graph::max_grid_size},
                  "Blocks in each level's launch on each rank; by default, chosen for each level");
  options.integer(
      "--block-size", launch.block_size, {1},
      "Threads in a block, rounded up to whole warps; on a CPU, the vertices that a thread takes at a time");
}

}  // namespace quadriga::app
