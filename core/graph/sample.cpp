// A layer cuts each seed's in-arcs into chunks of up to 32. One pass reads each arc once and keeps a word of verdicts
// for each chunk, a scan places the chunks' kept arcs, and a second pass reads and writes only those.
#include "quadriga/core/graph/sample.hpp"

#include <algorithm>
#include <string>

#include "quadriga/core/graph/detail/source_draws.hpp"
#include "quadriga/core/graph/detail/vertex_set.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/sparse/convert.hpp"
#include "quadriga/core/sparse/router.hpp"

namespace quadriga::graph {
namespace {

using detail::room;

constexpr Index chunk_length = 32;

/// The chunks of one layer.
struct Chunks {
  Vector<Vertex> seeds;
  Vector<Index> offsets;           ///< Of each seed's chunks.
  Vector<std::int32_t> owners;     ///< Each chunk's place in `seeds`.
  Vector<std::uint32_t> verdicts;  ///< A bit for each arc that is kept.
  Vector<Index> places;            ///< Of each chunk's kept arcs in the layer.

  [[nodiscard]] KOKKOS_FUNCTION Vertex seed(Index chunk) const { return seeds(owners(chunk)); }
  [[nodiscard]] KOKKOS_FUNCTION Index skipped(Index chunk) const {
    return (chunk - offsets(owners(chunk))) * chunk_length;
  }
};

void count_chunks(Exec const& exec, Adjacency const& in, Chunks const& chunks) {
  Kokkos::parallel_for(
      "quadriga::graph::count_chunks"_label, range(exec, length(chunks.seeds)),
      KOKKOS_LAMBDA(Index i) { chunks.offsets(i) = ceil_div(in.degree(chunks.seeds(i)), chunk_length); });
}

/// Sets the verdicts, and the places to their counts. Returns how many arcs it scanned.
Index judge_arcs(Exec const& exec, Adjacency const& in, Chunks const& chunks, detail::SourceDraws const& draws,
                 Index fanout) {
  std::uint64_t const bound = static_cast<std::uint64_t>(std::min(fanout, max_vertices)) << 32;
  return detail::sum_over(
      exec, "quadriga::graph::judge_arcs"_label, length(chunks.owners), KOKKOS_LAMBDA(Index chunk) {
        Vertex const seed = chunks.seed(chunk);
        Index const degree = in.degree(seed), skipped = chunks.skipped(chunk);
        auto const count = static_cast<int>(detail::lesser(degree - skipped, Index{chunk_length}));
        std::uint32_t kept = ~0U >> (chunk_length - count);
        if (degree > fanout) {
          Vertex const* const sources = &in.neighbors(in.first_arc(seed) + skipped);
          kept = 0;
          for (int i = 0; i < count; ++i) kept |= (draws(sources[i]) * degree < bound ? 1U : 0U) << i;
        }
        chunks.verdicts(chunk) = kept;
        chunks.places(chunk) = detail::count_bits(kept);
        return count;
      });
}

struct KeptArcs {
  Vector<Vertex> sources, targets;
  Vector<Index> ids;

  [[nodiscard]] KeptArcs part(Index first, Index count) const {
    return {slice(sources, first, count), slice(targets, first, count), slice(ids, first, count)};
  }
};

void write_kept(Exec const& exec, Adjacency const& in, Chunks const& chunks, Vector<Index> const& arc_ids,
                KeptArcs const& kept) {
  Kokkos::parallel_for(
      "quadriga::graph::write_kept_arcs"_label, range(exec, length(chunks.owners)), KOKKOS_LAMBDA(Index chunk) {
        std::uint32_t left = chunks.verdicts(chunk);
        if (left == 0) return;
        Vertex const seed = chunks.seed(chunk);
        Index const first = in.first_arc(seed) + chunks.skipped(chunk);
        for (Index place = chunks.places(chunk); left != 0; left &= left - 1, ++place) {
          Index const arc = first + detail::lowest_bit(left);
          kept.sources(place) = in.neighbors(arc);
          kept.targets(place) = seed;
          kept.ids(place) = arc_ids(arc);
        }
      });
}

void widen(Exec const& exec, Vector<Vertex> const& from, Vector<Index> const& to) {
  Kokkos::parallel_for(
      "quadriga::graph::widen_sources"_label, range(exec, length(from)), KOKKOS_LAMBDA(Index i) { to(i) = from(i); });
}

}  // namespace

class LaborSampler::State {
 public:
  State(Context const& context, Graph const& graph, InArcs const& in, SampleOptions options)
      : context_(&context),
        graph_(&graph),
        in_(&in),
        options_(std::move(options)),
        set_(context.exec(), in.sources),
        router_(context) {}

  Sample const& run(Batches const& batches, Progress const& progress) {
    Index const layers = std::ssize(options_.fanouts);
    sample_.offsets.assign(1, 0);
    sample_.layers.assign(layers, {});
    for (Index batch = 0; batch < batches.count(); ++batch) {
      Vector<Vertex> seeds = batches.own(batch);
      for (Index layer = 0; layer < layers; ++layer) {
        seeds = distinct(sample_layer(seeds, batch, layer));
        sample_.layers[layer].sources += length(seeds);
      }
      if (progress) progress(batch + 1, batches.count());
    }
    for (LayerSize& size : sample_.layers) {
      for (Index* count : {&size.sources, &size.arcs, &size.scanned}) {
        *count = context_->comm().all_reduce(*count, Reduce::sum);
      }
    }
    KeptArcs const all = kept_.part(0, sample_.offsets.back());
    sample_.sources = all.sources;
    sample_.targets = all.targets;
    sample_.arc_ids = all.ids;
    return sample_;
  }

 private:
  /// Appends the layer's arcs to the sample, and returns their sources.
  Vector<Vertex> sample_layer(Vector<Vertex> const& seeds, Index batch, Index layer) {
    Exec const& exec = context_->exec();
    Adjacency const& in = in_->sources;
    Chunks chunks{seeds, {}, {}, {}, {}};
    chunks.offsets = room(chunk_offsets_, "quadriga::graph::chunk_offsets"_label, length(seeds) + 1);
    count_chunks(exec, in, chunks);
    sparse::exclusive_scan(exec, chunks.offsets, workspace_);
    Index const count = read_item(exec, chunks.offsets, length(seeds));
    chunks.owners = room(owners_, "quadriga::graph::chunk_owners"_label, count);
    chunks.verdicts = room(verdicts_, "quadriga::graph::chunk_verdicts"_label, count);
    chunks.places = room(places_, "quadriga::graph::chunk_places"_label, count + 1);
    sparse::csr_to_coo(exec, chunks.offsets, chunks.owners, 0, workspace_);

    LayerSize& size = sample_.layers[layer];
    size.scanned += judge_arcs(exec, in, chunks, {options_, batch, layer}, options_.fanouts[layer]);
    sparse::exclusive_scan(exec, chunks.places, workspace_);
    KeptArcs const kept = append(read_item(exec, chunks.places, count));
    size.arcs += length(kept.sources);
    write_kept(exec, in, chunks, in_->ids, kept);
    return kept.sources;
  }

  /// Makes room for `count` more arcs in the sample.
  KeptArcs append(Index count) {
    Index const used = sample_.offsets.back(), capacity = length(kept_.ids);
    Index const larger = used + count > capacity ? std::max(used + count, 2 * capacity) : 0;
    if (context_->comm().any(larger > 0)) {
      require_memory(*context_, {.device = 16 * static_cast<double>(larger)}, "the sample");
    }
    if (larger > 0) {
      KeptArcs const old = kept_.part(0, used);
      kept_ = {allocate<Vertex>("quadriga::graph::sample_sources"_label, larger),
               allocate<Vertex>("quadriga::graph::sample_targets"_label, larger),
               allocate<Index>("quadriga::graph::sample_arc_ids"_label, larger)};
      copy(context_->exec(), kept_.sources, old.sources);
      copy(context_->exec(), kept_.targets, old.targets);
      copy(context_->exec(), kept_.ids, old.ids);
      context_->exec().fence();
    }
    sample_.offsets.push_back(used + count);
    return kept_.part(used, count);
  }

  /// Of all ranks' `vertices`, the distinct ones that this rank owns, ascending.
  Vector<Vertex> distinct(Vector<Vertex> const& vertices) {
    Exec const& exec = context_->exec();
    if (context_->ranks() == 1) {
      set_.insert(exec, vertices);
    } else {
      auto const keys = room(outgoing_, "quadriga::graph::outgoing_sources"_label, length(vertices));
      widen(exec, vertices, keys);
      router_.plan(keys, graph_->vertices.offsets());
      set_.insert(exec, router_.send(keys, incoming_));
    }
    return set_.take(exec, seeds_, workspace_);
  }

  Context const* context_;
  Graph const* graph_;
  InArcs const* in_;
  SampleOptions options_;
  detail::VertexSet set_;
  sparse::Router router_;
  sparse::Workspace workspace_;
  Vector<Index> chunk_offsets_, places_, outgoing_, incoming_;
  Vector<std::int32_t> owners_;
  Vector<std::uint32_t> verdicts_;
  Vector<Vertex> seeds_;
  KeptArcs kept_;
  Sample sample_;
};

LaborSampler::LaborSampler(Context const& context, Graph const& graph, InArcs const& in, SampleOptions const& options)
    : state_(std::make_unique<State>(context, graph, in, options)) {
  for (Index const fanout : options.fanouts) {
    if (fanout < 1) throw InputError("a fanout is at least 1, not " + std::to_string(fanout));
  }
}

LaborSampler::LaborSampler(LaborSampler&&) noexcept = default;
LaborSampler::~LaborSampler() = default;

Sample const& LaborSampler::run(Batches const& batches, Progress const& progress) {
  Region const region("quadriga::graph::sample"_label);
  return state_->run(batches, progress);
}

}  // namespace quadriga::graph
