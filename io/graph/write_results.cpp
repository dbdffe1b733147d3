#include "quadriga/io/graph/write_results.hpp"

#include <limits>

namespace quadriga::io {
namespace {

void write_vertex_ids(ResultFile& file, Context const& context, graph::Graph const& graph) {
  file.write_shares("vertex_id", to_host(context.exec(), own_ids(context, graph)));
  file.set_integer("directed", graph.directed ? 1 : 0);
}

std::vector<Index> ids_on_host(Context const& context, graph::Graph const& graph,
                               Vector<graph::Vertex> const& vertices) {
  return to_host(context.exec(), graph.ids.ids_at(context, vertices));
}

/// Each rank leaves out its last offset, which is the next rank's first.
template <class Offset>
void write_offsets(ResultFile& file, Context const& context, graph::Graph const& graph, Vector<Index> const& own) {
  std::vector<Offset> offsets;
  for (Index const offset : to_host(context.exec(), own)) {
    offsets.push_back(static_cast<Offset>(graph.arcs.first(context.rank()) + offset));
  }
  if (context.rank() + 1 < context.ranks()) offsets.pop_back();
  file.write_shares("indptr", offsets);
}

}  // namespace

template <class T>
void write_values(ResultFile& file, Context const& context, graph::Graph const& graph, std::string const& name,
                  Vector<T> const& values) {
  write_vertex_ids(file, context, graph);
  file.write_shares(name, to_host(context.exec(), values));
}

template void write_values(ResultFile&, Context const&, graph::Graph const&, std::string const&,
                           Vector<std::int32_t> const&);
template void write_values(ResultFile&, Context const&, graph::Graph const&, std::string const&, Vector<Index> const&);
template void write_values(ResultFile&, Context const&, graph::Graph const&, std::string const&, Vector<double> const&);

void write_labels(ResultFile& file, Context const& context, graph::Graph const& graph, std::string const& name,
                  Vector<graph::Vertex> const& labels) {
  write_values(file, context, graph, name, graph.ids.ids_at(context, labels));
}

void write_vertex_list(ResultFile& file, Context const& context, graph::Graph const& graph, std::string const& name,
                       std::vector<graph::Vertex> const& vertices) {
  auto const own = std::span(vertices).first(context.rank() == 0 ? vertices.size() : 0);
  file.write_shares(
      name, ids_on_host(context, graph, to_device(context.exec(), "quadriga::graph::listed_vertices"_label, own)));
}

void write_bfs(ResultFile& file, Context const& context, graph::Graph const& graph, graph::BfsResult const& result) {
  write_values(file, context, graph, "depth", result.depth);
  file.write_shares("parent", ids_on_host(context, graph, result.parent));
}

template <class Row>
void write_graph(ResultFile& file, Context const& context, graph::Graph const& graph,
                 graph::Conversion<Row> const& conversion) {
  bool const coo = conversion.layout() == graph::Layout::coo;
  write_vertex_ids(file, context, graph);
  file.set_integers("shape", {graph.ids.count(), graph.ids.count()});
  file.set_text("format", coo ? "coo" : "csr");
  if (coo) {
    file.write_shares("row", to_host(context.exec(), conversion.rows()));
  } else if (graph.arcs.total() <= std::numeric_limits<Row>::max()) {
    write_offsets<Row>(file, context, graph, conversion.offsets());
  } else {
    write_offsets<Index>(file, context, graph, conversion.offsets());
  }
  auto const columns = to_host(context.exec(), graph.out.neighbors);
  file.write_shares(coo ? "col" : "indices", std::vector<Row>(columns.begin(), columns.end()));
  if (graph.weights) file.write_shares("data", to_host(context.exec(), *graph.weights));
}

template void write_graph(ResultFile&, Context const&, graph::Graph const&, graph::Conversion<std::int32_t> const&);
template void write_graph(ResultFile&, Context const&, graph::Graph const&, graph::Conversion<Index> const&);

void write_sample(ResultFile& file, Context const& context, graph::Graph const& graph, graph::Batches const& batches,
                  graph::Sample const& sample) {
  auto const seeds = ids_on_host(context, graph, batches.seeds);
  auto const sources = ids_on_host(context, graph, sample.sources);
  auto const targets = ids_on_host(context, graph, sample.targets);
  auto const arc_ids = to_host(context.exec(), sample.arc_ids);
  auto const weights =
      sample.weights ? to_host(context.exec(), *sample.weights) : std::vector<double>(arc_ids.size(), 1);
  auto const part = [](auto const& all, std::vector<Index> const& offsets, Index which) {
    return std::vector(all.begin() + offsets[which], all.begin() + offsets[which + 1]);
  };
  Index const layers = std::ssize(sample.layers);
  file.set_integer("batches", batches.count());
  file.set_integer("layers", layers);
  for (Index batch = 0; batch < batches.count(); ++batch) {
    file.write_shares("batch_" + std::to_string(batch) + "/seeds", part(seeds, batches.offsets, batch));
    for (Index layer = 0; layer < layers; ++layer) {
      std::string const group = "batch_" + std::to_string(batch) + "/layer_" + std::to_string(layer) + "/";
      Index const which = batch * layers + layer;
      file.write_shares(group + "src", part(sources, sample.offsets, which));
      file.write_shares(group + "dst", part(targets, sample.offsets, which));
      file.write_shares(group + "edge_id", part(arc_ids, sample.offsets, which));
      file.write_shares(group + "weight", part(weights, sample.offsets, which));
    }
  }
}

}  // namespace quadriga::io
