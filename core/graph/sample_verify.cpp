// Samples again with the definition's own loops. Only the random numbers are shared with the sampler.
#include <algorithm>

#include "quadriga/core/graph/detail/source_draws.hpp"
#include "quadriga/core/graph/sample.hpp"
#include "quadriga/core/sparse/router.hpp"

namespace quadriga::graph {
namespace {

/// Sends each item to the rank that owns its key.
std::vector<Index> send_to_owners(Context const& context, Partition const& owners, std::vector<Index> const& keys,
                                  std::vector<Index> const& items) {
  Exec const& exec = context.exec();
  sparse::Router router(context);
  router.plan(to_device(exec, "quadriga::graph::checked_keys"_label, keys), owners.offsets());
  return to_host(exec, router.send(to_device(exec, "quadriga::graph::checked_items"_label, items)));
}

/// `arcs` holds each source above its target.
bool ids_name_arcs(Context const& context, Graph const& graph, std::vector<Index> const& ids,
                   std::vector<Index> const& arcs) {
  auto const own_arc_ids = send_to_owners(context, graph.arcs, ids, ids);
  auto const own_arcs = send_to_owners(context, graph.arcs, ids, arcs);
  auto const offsets = to_host(context.exec(), graph.out.offsets);
  auto const targets = to_host(context.exec(), graph.out.neighbors);
  for (std::size_t i = 0; i < own_arcs.size(); ++i) {
    Index const arc = own_arc_ids[i] - graph.arcs.first(context.rank());
    auto const source = static_cast<Vertex>(own_arcs[i] >> 32);
    if (!graph.out.owns(source)) return false;
    Index const row = source - graph.out.first;
    if (arc < offsets[row] || arc >= offsets[row + 1] || targets[arc] != (own_arcs[i] & max_vertices)) return false;
  }
  return true;
}

}  // namespace

bool verify_sample(Context const& context, Graph const& graph, InArcs const& in, Batches const& batches,
                   SampleOptions const& options, Sample const& sample) {
  Exec const& exec = context.exec();
  auto const offsets = to_host(exec, in.sources.offsets);
  auto const neighbors = to_host(exec, in.sources.neighbors);
  std::vector<Index> expected, expected_offsets{0}, source_counts(options.fanouts.size());
  for (Index batch = 0; batch < batches.count(); ++batch) {
    auto const own = to_host(exec, batches.own(batch));
    std::vector<Index> seeds(own.begin(), own.end());
    for (Index layer = 0; layer < std::ssize(options.fanouts); ++layer) {
      detail::SourceDraws const draws(options, batch, layer);
      std::vector<Index> sources;
      for (Index const seed : seeds) {
        Index const first = offsets[seed - graph.out.first], end = offsets[seed - graph.out.first + 1];
        // With 64 bits of mantissa, rounding the chance cannot move it past a draw.
        long double const chance = static_cast<long double>(options.fanouts[layer]) / (end - first);
        for (Index arc = first; arc < end; ++arc) {
          if (draws(neighbors[arc]) * 0x1p-32L >= chance) continue;
          sources.push_back(neighbors[arc]);
          expected.push_back(sources.back() << 32 | seed);
        }
      }
      expected_offsets.push_back(std::ssize(expected));
      seeds = send_to_owners(context, graph.vertices, sources, sources);
      std::sort(seeds.begin(), seeds.end());
      seeds.erase(std::unique(seeds.begin(), seeds.end()), seeds.end());
      source_counts[layer] += std::ssize(seeds);
    }
  }
  context.comm().all_reduce(std::span<Index>(source_counts), Reduce::sum);

  auto const sources = to_host(exec, sample.sources), targets = to_host(exec, sample.targets);
  std::vector<Index> found(sources.size());
  for (std::size_t i = 0; i < found.size(); ++i) found[i] = Index{sources[i]} << 32 | targets[i];
  bool const named = ids_name_arcs(context, graph, to_host(exec, sample.arc_ids), found);
  bool const counted =
      std::equal(source_counts.begin(), source_counts.end(), sample.layers.begin(), sample.layers.end(),
                 [](Index count, LayerSize const& size) { return count == size.sources; });
  return context.comm().all(named && counted && found == expected && sample.offsets == expected_offsets);
}

}  // namespace quadriga::graph
