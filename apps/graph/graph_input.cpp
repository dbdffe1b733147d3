#include "apps/graph/graph_input.hpp"

#include <set>

#include "quadriga/core/graph/storage/derived.hpp"
#include "quadriga/io/graph/read_graph.hpp"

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

std::vector<std::string> GraphInput::files() const { return io::graph_files(name_, options_.format); }

void GraphInput::define(Options& options) {
  if (is_kept_) return;
  using io::GraphFormat;
  options.required("graph", name_,
                   "An edge list; a GraphML, GML, Pajek, Matrix Market, METIS, DIMACS, LDBC, NumPy or HDF5 file; "
                   "gen:kronecker:SCALE; gen:grid:N");
  options.flag("--directed", directed_, "Take the graph as directed, which is the default unless the file says not");
  options.flag("--undirected", undirected_, "Take every arc as an edge in both directions");
  options.choice("--format", options_.format,
                 {{"auto", std::nullopt},
                  {"edges", GraphFormat::edges},
                  {"mtx", GraphFormat::matrix_market},
                  {"metis", GraphFormat::metis},
                  {"dimacs", GraphFormat::dimacs},
                  {"ldbc", GraphFormat::ldbc},
                  {"hdf5", GraphFormat::hdf5},
                  {"graphml", GraphFormat::graphml},
                  {"gml", GraphFormat::gml},
                  {"pajek", GraphFormat::pajek},
                  {"adjacency-list", GraphFormat::adjacency_list},
                  {"adjacency-matrix", GraphFormat::adjacency_matrix},
                  {"edge-index", GraphFormat::edge_index},
                  {"npy", std::nullopt},
                  {"npz", std::nullopt}},
                 "The format of the file; by default it is recognised from its content and name");
  options.text("--source-column", "NAME|N", options_.columns.source, "The column of an edge list that has the sources");
  options.text("--target-column", "NAME|N", options_.columns.target, "The column that has the targets");
  options.text("--weight-column", "NAME|N|none", options_.columns.weight,
               "The column or attribute that has the weights");
  options.flag("--bipartite", options_.bipartite,
               "The two columns' ids are different vertices, such as users and films");
  options.choice("--ids", options_.ids,
                 {{"auto", std::nullopt}, {"numbers", io::IdKind::numbers}, {"names", io::IdKind::names}},
                 "What the file calls its vertices by");
  options.choice("--header", options_.header, {{"auto", std::nullopt}, {"yes", true}, {"no", false}},
                 "Whether the first row of a table of names is a header");
  options.integer("--vertices", options_.vertices, {1, graph::max_vertices},
                  "The ids from 0 to N - 1 all exist, with edges or without");
  options.flag("--keep-self-loops", options_.keep_self_loops, "Keep the edges from a vertex to itself");
  using graph::Duplicates;
  options.choice("--duplicates", duplicates_,
                 {{"auto", std::nullopt}, {"min", Duplicates::min}, {"max", Duplicates::max}, {"sum", Duplicates::sum}},
                 "The weight of a repeated edge; auto is min for lengths and sum for flows");
}

void GraphInput::read(Job& job, bool weights, io::HeldEdges const* held) {
  if (directed_ && undirected_) throw InputError("--directed and --undirected exclude each other");
  options_.weights = weights;
  options_.seed = job.options().seed;
  if (directed_ || undirected_) options_.directed = directed_;
  edges_ = job.read([&] { return io::read_graph(job.context(), name_, options_, &report_, held); });
}

graph::EdgeList GraphInput::survey(Job& job) {
  read(job, true);
  return std::exchange(edges_, {});
}

void GraphInput::keep(Job& job, io::HeldEdges const* held) {
  read(job, true, held);
  is_kept_ = true;
  has_one_graph_ =
      load(job, {io::WeightUse::lengths}).front().duplicates == 0 && edges_.listing != graph::Listing::edges_twice;
  if (has_one_graph_ || duplicates_) edges_ = {};
}

std::vector<graph::Graph> GraphInput::load(Job& job, std::vector<Weights> const& uses) {
  Context const& context = job.context();
  auto const rule_for = [&](io::WeightUse use) {
    return has_one_graph_ ? built_.begin()->first : duplicates_.value_or(io::duplicates_for(name_, use));
  };
  std::set<graph::Duplicates> rules;
  for (Weights const& use : uses) {
    if (use) rules.insert(rule_for(*use));
  }
  if (!is_kept_) read(job, !rules.empty());
  for (std::string const& note : report_.notes) job.note(note);
  if (rules.empty()) rules.insert(is_kept_ ? built_.begin()->first : graph::Duplicates::min);
  for (graph::Duplicates const rule : rules) {
    if (built_.contains(rule)) continue;
    edges_.duplicates = rule;
    bool const is_last = !is_kept_ && rule == *rules.rbegin();
    built_.emplace(rule, job.setup([&] {
      return graph::build(context, is_last ? std::exchange(edges_, {}) : graph::copy_of(context, edges_));
    }));
  }
  graph::Graph const& first = built_.at(*rules.begin());
  describe(job, first);
  std::vector<graph::Graph> graphs;
  graphs.reserve(uses.size());
  for (Weights const& use : uses) graphs.push_back(use ? built_.at(rule_for(*use)) : graph::without_weights(first));
  if (!is_kept_) built_.clear();
  return graphs;
}

void GraphInput::describe(Job& job, graph::Graph const& graph) {
  if (graph.uneven_edges > 0) {
    job.note(name_ + ": " + std::to_string(graph.uneven_edges) +
             " edges are listed in both directions with different weights; the lesser weight is used, and --duplicates "
             "chooses another rule");
  }
  if (report_.assumed_directed && graph.edges() > graph.kept_loops && !has_mutual_arcs_)
    has_mutual_arcs_ = job.setup([&] { return graph::has_mutual_arcs(job.context(), graph); });
  if (!has_mutual_arcs_.value_or(true)) {
    job.note(name_ +
             ": lists each pair of vertices in one direction only, and is read as directed; if its edges go both ways, "
             "give --undirected");
  }
  job.summary()
      .set("vertices", graph.ids.count())
      .set("edges", graph.edges())
      .set("directed", graph.directed)
      .set("self_loops", graph.self_loops)
      .set("duplicates", graph.duplicates);
  if (report_.source.number > 0) job.summary().set("columns", describe_columns(report_));
  if (report_.target_offset) job.summary().set("target_offset", *report_.target_offset);
  if (options_.keep_self_loops) job.summary().set("kept_self_loops", graph.kept_loops);
}

}  // namespace quadriga::app
