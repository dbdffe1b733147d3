#include "quadriga/core/graph/sampling/saved_sample.hpp"

#include <algorithm>
#include <numeric>

#include "quadriga/core/comm/exchange.hpp"
#include "quadriga/core/runtime/checkpoint.hpp"
#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::graph::detail {
namespace {

struct SavedArc {
  Index slot, id;  ///< A slot is one layer of one batch.
  Vertex source, target;
  double weight;
};

std::vector<SavedArc> read_saved_arcs(CheckpointReader const& reader, Index first, Index count, Index slots,
                                      Index vertices) {
  auto const slot = reader.read<Index>("slot", first, count), id = reader.read<Index>("arc", first, count);
  auto const source = reader.read<Vertex>("source", first, count), target = reader.read<Vertex>("target", first, count);
  auto const weight = reader.size("weight") ? reader.read<double>("weight", first, count) : std::vector<double>();
  return reader.comm().agree([&] {
    std::vector<SavedArc> arcs(count);
    for (Index i = 0; i < count; ++i) {
      if (slot[i] >= slots || std::max(source[i], target[i]) >= vertices ||
          std::min<Index>({slot[i], source[i], target[i]}) < 0) {
        reader.refuse("slot, source or target");
      }
      arcs[i] = {slot[i], id[i], source[i], target[i], weight.empty() ? 0 : weight[i]};
    }
    return arcs;
  });
}

/// One member of the arcs, in the order of their slots and otherwise as they come.
template <class T>
Vector<T> by_slot(Exec const& exec, std::vector<SavedArc> const& arcs, std::vector<Index> places, T SavedArc::*member) {
  std::vector<T> values(arcs.size());
  for (SavedArc const& arc : arcs) values[places[arc.slot]++] = arc.*member;
  return to_device(exec, "quadriga::graph::saved_sample"_label, values);
}

}  // namespace

void save_sample(Context const& context, CheckpointWriter& writer, Sample const& sample) {
  std::vector<Index> slots, sizes;
  for (Index slot = 0; slot + 1 < std::ssize(sample.offsets); ++slot) slots.resize(sample.offsets[slot + 1], slot);
  writer.write_parts("slot", slots);
  writer.write_parts("source", to_host(context.exec(), sample.sources));
  writer.write_parts("target", to_host(context.exec(), sample.targets));
  writer.write_parts("arc", to_host(context.exec(), sample.arc_ids));
  if (sample.weights) writer.write_parts("weight", to_host(context.exec(), *sample.weights));
  for (LayerSize const& size : sample.layers) sizes.insert(sizes.end(), {size.sources, size.arcs, size.scanned});
  writer.write_whole("layers", {std::ssize(sample.layers), 3}, sizes);
  writer.write_integer("done", sample.batches());
}

Sample read_sample(Context const& context, CheckpointReader const& reader, Graph const& graph, Index layers,
                   Index batches) {
  Sample sample;
  Index const slots = reader.read_count("done", batches) * layers;
  sample.offsets.assign(slots + 1, 0);
  auto const sizes = reader.read<Index>("layers", 0, 3 * layers);
  for (Index i = 0; i < layers; ++i) sample.layers.push_back({sizes[3 * i], sizes[3 * i + 1], sizes[3 * i + 2]});
  Partition const parts = Partition::even(reader.size("slot").value_or(0), context.ranks());
  Index const own = parts.count(context.rank());
  double const bytes = 2.0 * sizeof(SavedArc) * double(own);
  require_memory(context, {bytes, bytes}, "the saved sample");
  auto arcs = read_saved_arcs(reader, parts.first(context.rank()), own, slots, graph.ids.count());

  // The arrays have the writers' parts in turn, and so within a slot the arcs arrive in the order of their targets.
  arcs = send_to_owners(context, graph.vertices, std::move(arcs), [](SavedArc const& arc) { return arc.target; });
  for (SavedArc const& arc : arcs) ++sample.offsets[arc.slot + 1];
  std::partial_sum(sample.offsets.begin(), sample.offsets.end(), sample.offsets.begin());
  sample.sources = by_slot(context.exec(), arcs, sample.offsets, &SavedArc::source);
  sample.targets = by_slot(context.exec(), arcs, sample.offsets, &SavedArc::target);
  sample.arc_ids = by_slot(context.exec(), arcs, sample.offsets, &SavedArc::id);
  if (reader.size("weight")) sample.weights = by_slot(context.exec(), arcs, sample.offsets, &SavedArc::weight);
  return sample;
}

}  // namespace quadriga::graph::detail
