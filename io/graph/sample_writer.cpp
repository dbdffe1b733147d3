#include "quadriga/io/graph/sample_writer.hpp"

#include "quadriga/core/runtime/checkpoint.hpp"
#include "quadriga/io/graph/batch_parts.hpp"
#include "quadriga/io/graph/write_results.hpp"

namespace quadriga::io {
namespace {

std::string batch_group(Index batch) { return "batch_" + std::to_string(batch) + "/"; }
std::string layer_group(Index batch, Index layer) {
  return batch_group(batch) + "layer_" + std::to_string(layer) + "/";
}
std::vector<Index> shape_in_rows(Index rows, Index size) {
  return rows == 1 ? std::vector{size} : std::vector{rows, size / rows};
}

/// Of vertices, as their ids.
struct ListedNodes {
  BatchParts parts;
  std::vector<Index> ids;
};

struct ListedLayer {
  ListedNodes added;
  BatchParts parts;
  std::vector<Index> sources, targets, source_index, target_index, arc_ids;
  std::vector<double> weights;
};

}  // namespace

SampleWriter::SampleWriter(ResultFile& file, Context const& context, graph::Graph const& graph,
                           graph::Batches const& batches, Index layers)
    : file_(&file), context_(&context), graph_(&graph), batches_(&batches), layers_(layers) {
  file.set_integer("batches", batches.count());
  file.set_integer("layers", layers);
  if (graph.ids.names() != nullptr) write_vertices(file, context, graph);
}

template <class Visit>
void SampleWriter::for_each_dataset(Index batch, Visit const& visit) const {
  visit(batch_group(batch) + "seeds", 1, Index{});
  if (batches_->edges) {
    visit(batch_group(batch) + "edge_label_index", 2, Index{});
    visit(batch_group(batch) + "edge_label", 1, 0.0);
  }
  for (Index layer = 0; layer < layers_; ++layer) {
    for (char const* const name : {"nodes", "src", "dst", "edge_id"})
      visit(layer_group(batch, layer) + name, 1, Index{});
    visit(layer_group(batch, layer) + "edge_index", 2, Index{});
    visit(layer_group(batch, layer) + "weight", 1, 0.0);
  }
}

template <class T>
void SampleWriter::write(std::string const& name, Index rows, Index size, std::vector<Piece<T>> const& pieces) {
  file_->write_pieces<T>(name, shape_in_rows(rows, size), pieces);
  sizes_.push_back(size);
}

/// The seed edges come first, and then the negatives of each.
void SampleWriter::write_pairs(Index batch) {
  graph::SeedEdges const& edges = *batches_->edges;
  Index const start = batch * edges.size, count = std::min(edges.size, edges.parts.total() - start),
              each = 2 + edges.negatives;
  Index const own = edges.parts.first(context_->rank()), end = edges.parts.first(context_->rank() + 1),
              size = count * (each - 1);
  Index const first = std::clamp(start, own, end), held = std::clamp(start + count, own, end) - first,
              place = held > 0 ? first - start : 0;
  auto const positions = to_host(context_->exec(), slice(edges.positions, (first - own) * each, held * each));
  std::vector<Index> ends[4];
  for (Index i = 0; i < held * each; ++i) {
    if (i % each > 1) ends[1].push_back(positions[i - i % each]);
    ends[i % each == 0 ? 0 : i % each == 1 ? 2 : 3].push_back(positions[i]);
  }
  Index const negative = count + place * edges.negatives;
  write<Index>(batch_group(batch) + "edge_label_index", 2, 2 * size,
               {{place, ends[0]}, {negative, ends[1]}, {size + place, ends[2]}, {size + negative, ends[3]}});
  std::vector<double> const ones(held, 1), zeros(held * edges.negatives);
  write<double>(batch_group(batch) + "edge_label", 1, size, {{place, ones}, {negative, zeros}});
}

void SampleWriter::take(graph::Sample const& sample) {
  Communicator const& comm = context_->comm();
  Exec const& exec = context_->exec();
  auto const ids_of = [&](Vector<graph::Vertex> const& vertices) {
    return to_host(exec, graph_->ids.ids_at(*context_, vertices));
  };
  auto const widened = [&](Vector<std::int32_t> const& indices) {
    auto const narrow = to_host(exec, indices);
    return std::vector<Index>(narrow.begin(), narrow.end());
  };
  auto const offsets = std::span(batches_->offsets).subspan(sample.first, sample.count + 1);
  ListedNodes const seeds{{comm, offsets},
                          ids_of(slice(batches_->seeds, offsets.front(), offsets.back() - offsets.front()))};
  std::vector<ListedLayer> layers;
  for (graph::SampledLayer const& layer : sample.layers) {
    layers.push_back({{{comm, layer.added_offsets}, ids_of(layer.added)},
                      {comm, layer.offsets},
                      ids_of(layer.sources),
                      ids_of(layer.targets),
                      widened(layer.source_index),
                      widened(layer.target_index),
                      to_host(exec, layer.arc_ids),
                      layer.weights ? to_host(exec, *layer.weights) : std::vector<double>(length(layer.sources), 1)});
  }
  for (Index which = 0; which < sample.count; ++which, ++done_) {
    std::vector<Piece<Index>> nodes{seeds.parts.piece(which, seeds.ids)};
    Index count = seeds.parts.totals[which];
    write(batch_group(done_) + "seeds", 1, count, nodes);
    if (batches_->edges) write_pairs(done_);
    for (Index number = 0; number < layers_; ++number) {
      ListedLayer const& layer = layers[number];
      std::string const group = layer_group(done_, number);
      nodes.push_back(layer.added.parts.piece(which, layer.added.ids, count));
      write(group + "nodes", 1, count += layer.added.parts.totals[which], nodes);
      Index const arcs = layer.parts.totals[which];
      write<Index>(group + "src", 1, arcs, {layer.parts.piece(which, layer.sources)});
      write<Index>(group + "dst", 1, arcs, {layer.parts.piece(which, layer.targets)});
      write<Index>(group + "edge_id", 1, arcs, {layer.parts.piece(which, layer.arc_ids)});
      write<Index>(group + "edge_index", 2, 2 * arcs,
                   {layer.parts.piece(which, layer.source_index), layer.parts.piece(which, layer.target_index, arcs)});
      write<double>(group + "weight", 1, arcs, {layer.parts.piece(which, layer.weights)});
    }
  }
}

void SampleWriter::save(CheckpointWriter& writer) {
  file_->flush();
  auto size = sizes_.begin();
  for (Index batch = 0; batch < done_; ++batch) {
    for_each_dataset(batch, [&]<class T>(std::string const& name, Index rows, T /*zero*/) {
      Partition const parts = Partition::even(*size++, context_->ranks());
      std::vector<T> own(parts.count(context_->rank()));
      file_->read_back<T>(name, parts.first(context_->rank()), own);
      writer.write(name, shape_in_rows(rows, parts.total()), parts.first(context_->rank()), std::span<T const>(own));
    });
  }
}

bool SampleWriter::restore(CheckpointReader const& reader, Index done) {
  if (!reader.size(batch_group(0) + "seeds")) return false;
  for (; done_ < done; ++done_) {
    for_each_dataset(done_, [&]<class T>(std::string const& name, Index rows, T /*zero*/) {
      std::optional<Index> const size = reader.size(name);
      if (!size || *size % rows != 0) reader.refuse(name);
      Partition const parts = Partition::even(*size, context_->ranks());
      std::vector<T> const own = reader.read<T>(name, parts.first(context_->rank()), parts.count(context_->rank()));
      write<T>(name, rows, *size, {{parts.first(context_->rank()), own}});
    });
  }
  return true;
}

}  // namespace quadriga::io
