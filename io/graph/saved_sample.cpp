#include "quadriga/io/graph/saved_sample.hpp"

#include <algorithm>
#include <numeric>

#include "quadriga/core/comm/exchange.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/io/files/checkpoint.hpp"

namespace quadriga::io {
namespace {

struct SavedArc {
  Index slot, id;  ///< A slot is one layer of one batch.
  graph::Vertex source, target;
  double weight;
};

std::vector<SavedArc> read_arcs(Hdf5Object const& group, Index first, Index count, Index slots, Index vertices) {
  auto const slot = group.dataset("slot").read<Index>(first, count),
             id = group.dataset("arc").read<Index>(first, count);
  auto const source = group.dataset("source").read<graph::Vertex>(first, count);
  auto const target = group.dataset("target").read<graph::Vertex>(first, count);
  auto const weight =
      group.contains("weight") ? group.dataset("weight").read<double>(first, count) : std::vector<double>(count);
  std::vector<SavedArc> arcs(count);
  for (Index i = 0; i < count; ++i) {
    if (slot[i] >= slots || std::max(source[i], target[i]) >= vertices ||
        std::min<Index>({slot[i], source[i], target[i]}) < 0) {
      refuse_as_damaged(group.location(), "slot, source or target");
    }
    arcs[i] = {slot[i], id[i], source[i], target[i], weight[i]};
  }
  return arcs;
}

/// One member of the arcs, in the order of their slots and otherwise as they come.
template <class T>
Vector<T> by_slot(Exec const& exec, std::vector<SavedArc> const& arcs, std::vector<Index> places, T SavedArc::*member) {
  std::vector<T> values(arcs.size());
  for (SavedArc const& arc : arcs) values[places[arc.slot]++] = arc.*member;
  return to_device(exec, "quadriga::graph::saved_sample"_label, values);
}

}  // namespace

void save_sample(ResultFile& file, Context const& context, graph::Sample const& sample) {
  std::vector<Index> slots, sizes;
  for (Index slot = 0; slot + 1 < std::ssize(sample.offsets); ++slot) slots.resize(sample.offsets[slot + 1], slot);
  file.write_shares("slot", slots);
  file.write_shares("source", to_host(context.exec(), sample.sources));
  file.write_shares("target", to_host(context.exec(), sample.targets));
  file.write_shares("arc", to_host(context.exec(), sample.arc_ids));
  if (sample.weights) file.write_shares("weight", to_host(context.exec(), *sample.weights));
  for (graph::LayerSize const& size : sample.layers) sizes.insert(sizes.end(), {size.sources, size.arcs, size.scanned});
  file.write_whole("layers", {std::ssize(sample.layers), 3}, sizes);
  file.set_integer("done", sample.batches());
}

graph::Sample read_saved_sample(Context const& context, Hdf5Object const& group, graph::Graph const& graph,
                                Index layers, Index batches) {
  Communicator const& comm = context.comm();
  graph::Sample sample;
  Partition const shares = comm.agree([&] {
    Index const done = saved_count(group, "done", batches);
    sample.offsets.assign(done * layers + 1, 0);
    auto const sizes = group.dataset("layers").read<Index>(0, 3 * layers);
    for (Index i = 0; i < layers; ++i) sample.layers.push_back({sizes[3 * i], sizes[3 * i + 1], sizes[3 * i + 2]});
    return Partition::even(group.dataset("slot").size(), comm.size());
  });
  Index const own = shares.count(comm.rank());
  double const bytes = 2.0 * sizeof(SavedArc) * double(own);
  require_memory(context, {bytes, bytes}, "the sample in " + group.location().str());
  auto arcs = comm.agree([&] {
    return read_arcs(group, shares.first(comm.rank()), own, std::ssize(sample.offsets) - 1, graph.ids.count());
  });

  // The file has the writers' shares in turn, and so within a slot the arcs arrive in the order of their targets.
  arcs = send_to_owners(context, graph.vertices, std::move(arcs), [](SavedArc const& arc) { return arc.target; });
  for (SavedArc const& arc : arcs) ++sample.offsets[arc.slot + 1];
  std::partial_sum(sample.offsets.begin(), sample.offsets.end(), sample.offsets.begin());
  sample.sources = by_slot(context.exec(), arcs, sample.offsets, &SavedArc::source);
  sample.targets = by_slot(context.exec(), arcs, sample.offsets, &SavedArc::target);
  sample.arc_ids = by_slot(context.exec(), arcs, sample.offsets, &SavedArc::id);
  if (group.contains("weight")) sample.weights = by_slot(context.exec(), arcs, sample.offsets, &SavedArc::weight);
  return sample;
}

}  // namespace quadriga::io
