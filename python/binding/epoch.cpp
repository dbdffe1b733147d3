#include "python/binding/epoch.hpp"

#include "python/binding/arrays.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/search.hpp"
#include "quadriga/io/graph/batch_parts.hpp"

namespace quadriga::python {
namespace {

/// The batches of a group share their launches and their allocations. It lives until the caller has dropped them all.
constexpr Index largest_group = 32;

struct BatchRuns {
  Index count;
  Index offsets[largest_group], shifts[largest_group];
};

/// Copies this rank's part of each batch to where that batch starts, after the parts of the ranks before it.
template <class To, class From>
void spread(Exec const& exec, Vector<From> const& from, io::BatchParts const& parts, std::vector<Index> const& starts,
            Vector<To> const& to) {
  BatchRuns runs{std::ssize(starts), {}, {}};
  for (Index b = 0; b < runs.count; ++b) {
    runs.offsets[b] = parts.offsets[b];
    runs.shifts[b] = starts[b] + parts.before[b] - parts.offsets[b];
  }
  device::for_each(
      exec, "quadriga::python::spread_batches"_label, parts.offsets.back(),
      QUADRIGA_LAMBDA(Index i) { to(i + runs.shifts[device::last_at_most(runs.offsets, runs.count, i)]) = from(i); });
}

/// Of this rank's seed edges from `first` up to `end`. In a batch, the seed edges come before their negatives.
void list_pairs(Exec const& exec, graph::SeedEdges const& edges, Index own_first, IndexRange group, IndexRange own,
                Vector<Index> const& pairs, Vector<double> const& labels) {
  Vector<std::int32_t> const positions = edges.positions;
  Index const size = edges.size, each = 1 + edges.negatives;
  device::for_each(
      exec, "quadriga::python::list_pairs"_label, (own.end - own.first) * each, QUADRIGA_LAMBDA(Index i) {
        Index const edge = own.first + i / each, k = i % each, start = edge / size * size;
        Index const count = lesser(size, group.end - start), before = (start - group.first) * each;
        Index const place = k == 0 ? edge - start : count + (edge - start) * (each - 1) + k - 1;
        Index const ends = (edge - own_first) * (each + 1);
        pairs(2 * before + place) = positions(ends);
        pairs(2 * before + count * each + place) = positions(ends + 1 + k);
        labels(before + place) = k == 0 ? 1 : 0;
      });
}

class EpochTask final : public Task {
 public:
  EpochTask(Context const& context, graph::Graph graph, graph::InArcs in, graph::Batches batches,
            graph::SampleOptions const& options)
      : graph_(std::move(graph)),
        in_(std::move(in)),
        batches_(std::move(batches)),
        sampler_(context, graph_, in_, options) {}

  std::vector<std::string> define(std::string const& /*step*/, app::Options& /*options*/) override { return {}; }

  /// The first groups are small, so that the first batch comes soon.
  void run(std::string const& /*step*/, Call& call) override {
    graph::Sample const& sample = sampler_.sample(batches_, done_, std::min(2 + 4 * done_, largest_group));
    Index const width = 2 + 2 * std::ssize(sample.layers);
    Array const& table = call.answer.arrays["sizes"] = new_host_array(Element::int64, {sample.count, width});
    auto* const sizes = static_cast<Index*>(table.data);
    give_nodes(call, sample, sizes, width);
    give_arcs(call, sample, sizes, width);
    for (Index b = 0; b < sample.count; ++b) sizes[b * width + 1] = 0;
    if (batches_.edges) give_pairs(call, sample, sizes, width);
    done_ += sample.count;
  }

 private:
  template <class T>
  static Vector<T> room(Call const& call, Index count) {
    return call.context.ranks() == 1 ? allocate<T>("quadriga::python::batches"_label, count)
                                     : zeros<T>(call.exec, "quadriga::python::batches"_label, count);
  }

  template <class T>
  static Vector<T> const& merged(Call const& call, Vector<T> const& vector) {
    merge_ranks(call.context, {vector.data(), element_for<T>(), {length(vector)}});
    return vector;
  }

  void give_nodes(Call& call, graph::Sample const& sample, Index* sizes, Index width) const {
    Communicator const& comm = call.context.comm();
    auto const offsets = std::span(batches_.offsets).subspan(sample.first, sample.count + 1);
    std::vector<io::BatchParts> parts{{comm, offsets}};
    for (graph::SampledLayer const& layer : sample.layers) parts.emplace_back(comm, layer.added_offsets);
    std::vector<std::vector<Index>> starts(parts.size());
    Index total = 0;
    for (Index b = 0; b < sample.count; ++b) {
      for (Index k = 0, first = total; k < std::ssize(parts); ++k) {
        starts[k].push_back(total);
        sizes[b * width + 2 * k] = (total += parts[k].totals[b]) - first;
      }
    }
    auto const nodes = room<graph::Vertex>(call, total);
    spread(call.exec, slice(batches_.seeds, offsets.front(), offsets.back() - offsets.front()), parts[0], starts[0],
           nodes);
    for (std::size_t k = 1; k < parts.size(); ++k)
      spread(call.exec, sample.layers[k - 1].added, parts[k], starts[k], nodes);
    call.answer.arrays["nodes"] = to_array(call, graph_.ids.ids_at(call.context, merged(call, nodes)));
  }

  static void give_arcs(Call& call, graph::Sample const& sample, Index* sizes, Index width) {
    std::vector<io::BatchParts> parts;
    for (graph::SampledLayer const& layer : sample.layers) parts.emplace_back(call.context.comm(), layer.offsets);
    std::vector<std::vector<Index>> starts(parts.size());
    Index total = 0;
    for (Index b = 0; b < sample.count; ++b) {
      for (Index k = 0; k < std::ssize(parts); ++k) {
        starts[k].push_back(total);
        total += sizes[b * width + 3 + 2 * k] = parts[k].totals[b];
      }
    }
    bool const weighted = sample.layers.front().weights.has_value();
    auto const arcs = room<Index>(call, 3 * total);
    auto const weights = weighted ? room<double>(call, total) : Vector<double>();
    for (std::size_t k = 0; k < parts.size(); ++k) {
      graph::SampledLayer const& layer = sample.layers[k];
      auto const row = [&](Index number) {
        std::vector<Index> places = starts[k];
        for (Index b = 0; b < sample.count; ++b) places[b] = 3 * places[b] + number * parts[k].totals[b];
        return places;
      };
      spread(call.exec, layer.source_index, parts[k], row(0), arcs);
      spread(call.exec, layer.target_index, parts[k], row(1), arcs);
      spread(call.exec, layer.arc_ids, parts[k], row(2), arcs);
      if (weighted) spread(call.exec, *layer.weights, parts[k], starts[k], weights);
    }
    call.answer.arrays["arcs"] = to_array(call, merged(call, arcs));
    if (weighted) call.answer.arrays["weights"] = to_array(call, merged(call, weights));
  }

  void give_pairs(Call& call, graph::Sample const& sample, Index* sizes, Index width) const {
    graph::SeedEdges const& edges = *batches_.edges;
    auto const start = [&](Index batch) { return batch < batches_.count() ? batch * edges.size : edges.parts.total(); };
    IndexRange const group{start(sample.first), start(sample.first + sample.count)};
    Index const each = 1 + edges.negatives, total = (group.end - group.first) * each;
    for (Index b = 0; b < sample.count; ++b)
      sizes[b * width + 1] = (start(sample.first + b + 1) - start(sample.first + b)) * each;
    Index const first = edges.parts.first(call.context.rank()), end = edges.parts.first(call.context.rank() + 1);
    auto const pairs = room<Index>(call, 2 * total);
    auto const labels = room<double>(call, total);
    list_pairs(call.exec, edges, first, group, {std::clamp(group.first, first, end), std::clamp(group.end, first, end)},
               pairs, labels);
    call.answer.arrays["pairs"] = to_array(call, merged(call, pairs));
    call.answer.arrays["labels"] = to_array(call, merged(call, labels));
  }

  graph::Graph graph_;
  graph::InArcs in_;
  graph::Batches batches_;
  graph::Sampler sampler_;
  Index done_ = 0;
};

}  // namespace

std::shared_ptr<Task> make_epoch(std::shared_ptr<Ranks> const& ranks, graph::Graph const& graph,
                                 graph::InArcs const& in, graph::Batches const& batches,
                                 graph::SampleOptions const& options) {
  auto task = std::make_shared<EpochTask>(ranks->context, graph, in, batches, options);
  task->ranks = ranks;
  return task;
}

}  // namespace quadriga::python
