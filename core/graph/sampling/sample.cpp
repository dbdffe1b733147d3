// A layer cuts each seed's in-arcs into chunks of up to 32. One pass reads each arc once and keeps a word of verdicts
// for each chunk, a scan places the chunks' kept arcs, and a second pass reads and writes only those.
#include "quadriga/core/graph/sampling/sample.hpp"

#include <algorithm>
#include <string>

#include "quadriga/core/comm/router.hpp"
#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/device/scan.hpp"
#include "quadriga/core/graph/sampling/inclusion.hpp"
#include "quadriga/core/graph/sampling/saved_sample.hpp"
#include "quadriga/core/graph/sampling/source_draws.hpp"
#include "quadriga/core/graph/sampling/vertex_set.hpp"
#include "quadriga/core/runtime/checkpoint.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/sparse/convert.hpp"

namespace quadriga::graph {
namespace {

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

/// The arcs of one chunk.
struct Chunk {
  Index index, first, degree;
  int count;

  [[nodiscard]] KOKKOS_FUNCTION std::uint32_t all() const { return ~0U >> (chunk_length - count); }
};

/// Sets the verdicts to verdict(chunk), and the places to their counts. Returns how many arcs it scanned.
template <class Verdict>
Index judge_arcs(Exec const& exec, Adjacency const& in, Chunks const& chunks, Verdict const& verdict) {
  return device::sum_over(
      exec, "quadriga::graph::judge_arcs"_label, length(chunks.owners), KOKKOS_LAMBDA(Index index) {
        Vertex const seed = chunks.seed(index);
        Index const degree = in.degree(seed), skipped = chunks.skipped(index);
        auto const count = static_cast<int>(lesser(degree - skipped, Index{chunk_length}));
        std::uint32_t const kept = verdict(Chunk{index, in.first_arc(seed) + skipped, degree, count});
        chunks.verdicts(index) = kept;
        chunks.places(index) = device::popcount(kept);
        return count;
      });
}

/// LABOR-0 without weights, in whole numbers.
struct EvenVerdict {
  Vertex const* sources;
  detail::SourceDraws draws;
  Index fanout;

  KOKKOS_FUNCTION std::uint32_t operator()(Chunk const& chunk) const {
    if (chunk.degree <= fanout) return chunk.all();
    std::uint64_t const bound = static_cast<std::uint64_t>(fanout) << 32;
    std::uint32_t kept = 0;
    for (int i = 0; i < chunk.count; ++i)
      kept |= (draws(sources[chunk.first + i]) * chunk.degree < bound ? 1U : 0U) << i;
    return kept;
  }
};

struct ChanceVerdict {
  Vertex const* sources;
  detail::SourceDraws draws;
  detail::ArcChances probabilities;
  std::int32_t const* owners;

  KOKKOS_FUNCTION std::uint32_t operator()(Chunk const& chunk) const {
    std::uint32_t kept = 0;
    for (int i = 0; i < chunk.count; ++i) {
      double const drawn = static_cast<double>(draws(sources[chunk.first + i])) * 0x1p-32;
      kept |= (drawn < probabilities.probability(owners[chunk.index], chunk.first + i) ? 1U : 0U) << i;
    }
    return kept;
  }
};

struct ChosenVerdict {
  std::uint32_t const* chosen;
  Index kept_whole;  ///< Up to this degree no choice was made.

  KOKKOS_FUNCTION std::uint32_t operator()(Chunk const& chunk) const {
    return chunk.degree <= kept_whole ? chunk.all() : chosen[chunk.index];
  }
};

/// Floyd's algorithm, with a seed's verdicts as the set of the arcs that it has chosen.
void choose_neighbors(Exec const& exec, Adjacency const& in, Chunks const& chunks, detail::SourceDraws const& draws,
                      Index fanout) {
  zero(exec, chunks.verdicts);
  device::for_each(
      exec, "quadriga::graph::choose_neighbors"_label, length(chunks.seeds), QUADRIGA_LAMBDA(Index i) {
        Index const degree = in.degree(chunks.seeds(i));
        if (degree <= fanout) return;
        std::uint32_t* const chosen = &chunks.verdicts(chunks.offsets(i));
        for (Index count = degree - fanout + 1; count <= degree; ++count) {
          auto arc = static_cast<std::int32_t>(draws.below(chunks.seeds(i), count));
          if (device::has_bit(chosen, arc)) arc = static_cast<std::int32_t>(count - 1);
          chosen[arc / 32] |= 1U << arc % 32;
        }
      });
}

/// Keeps each seed's arcs with the least keys E / weight, where E is exponential, which is the same as drawing them one
/// by one in proportion to weight (Efraimidis and Spirakis, 2006). `keys` has room for every in-arc.
void choose_by_weight(Exec const& exec, Adjacency const& in, Chunks const& chunks, detail::SourceDraws const& draws,
                      double const* weights, Index fanout, Vector<double> const& keys) {
  zero(exec, chunks.verdicts);
  device::for_rows(
      exec, "quadriga::graph::choose_by_weight"_label, length(chunks.seeds),
      KOKKOS_LAMBDA(Index i) { return in.degree(chunks.seeds(i)); },
      QUADRIGA_LAMBDA(Index i, device::Warp const& warp) {
        Vertex const seed = chunks.seeds(i);
        Index const degree = in.degree(seed), first = in.first_arc(seed);
        double* const own = keys.data() + first;
        // Logarithms, since a quotient could overflow. They lie within 800 of 0.
        double low = -800, high = 800;
        for (Index arc = warp.lane(); arc < degree; arc += warp.width()) {
          double const weight = weights[first + arc];
          own[arc] = weight > 0 ? math::log(-math::log(draws.fraction(seed, arc))) - math::log(weight) : 2 * high;
        }
        // Bisection finds a bound with just `fanout` keys below it, if there are more.
        for (double bound = high;; bound = (low + high) / 2) {
          Index below = 0;
          for (Index arc = warp.lane(); arc < degree; arc += warp.width()) below += own[arc] <= bound ? 1 : 0;
          below = warp.sum(below);
          (below < fanout ? low : high) = bound;
          if (below == fanout || (low + high) / 2 == low || (low + high) / 2 == high) break;
        }
        std::uint32_t* const chosen = chunks.verdicts.data() + chunks.offsets(i);
        for (Index arc = warp.lane(); arc < degree; arc += warp.width()) {
          if (own[arc] <= high) device::set_bit(chosen, static_cast<std::int32_t>(arc));
        }
      });
}

struct KeptArcs {
  Vector<Vertex> sources, targets;
  Vector<Index> ids;
  Vector<double> weights;  ///< Empty if all are 1.

  [[nodiscard]] KeptArcs part(Index first, Index count) const {
    return {slice(sources, first, count), slice(targets, first, count), slice(ids, first, count),
            length(weights) > 0 ? slice(weights, first, count) : weights};
  }
};

void write_kept(Exec const& exec, Adjacency const& in, Chunks const& chunks, Vector<Index> const& arc_ids,
                detail::ArcChances const& probabilities, KeptArcs const& kept) {
  Kokkos::parallel_for(
      "quadriga::graph::write_kept_arcs"_label, range(exec, length(chunks.owners)), KOKKOS_LAMBDA(Index chunk) {
        std::uint32_t left = chunks.verdicts(chunk);
        if (left == 0) return;
        Vertex const seed = chunks.seed(chunk);
        Index const first = in.first_arc(seed) + chunks.skipped(chunk);
        for (Index place = chunks.places(chunk); left != 0; left &= left - 1, ++place) {
          Index const arc = first + device::lowest_bit(left);
          kept.sources(place) = in.neighbors(arc);
          kept.targets(place) = seed;
          kept.ids(place) = arc_ids(arc);
          if (length(kept.weights) > 0)
            kept.weights(place) = probabilities.weight_over_probability(chunks.owners(chunk), arc);
        }
      });
}

void scale_to_mean_one(Exec const& exec, Chunks const& chunks, Vector<double> const& weights) {
  auto const first_kept = KOKKOS_LAMBDA(Index seed) { return chunks.places(chunks.offsets(seed)); };
  device::for_rows(
      exec, "quadriga::graph::scale_kept_weights"_label, length(chunks.seeds),
      KOKKOS_LAMBDA(Index seed) { return first_kept(seed + 1) - first_kept(seed); },
      QUADRIGA_LAMBDA(Index seed, device::Warp const& warp) {
        Index const first = first_kept(seed), end = first_kept(seed + 1);
        double mean = 0;
        for (Index i = first + warp.lane(); i < end; i += warp.width())
          mean += weights(i) / static_cast<double>(end - first);
        mean = warp.sum(mean);
        for (Index i = first + warp.lane(); i < end && mean > 0; i += warp.width()) weights(i) /= mean;
      });
}

SampleOptions checked_options(Context const& context, Graph const& graph, SampleOptions options) {
  for (Index const fanout : options.fanouts) {
    if (fanout < 1) throw InputError("a fanout is at least 1, not " + std::to_string(fanout));
  }
  if (options.importance < until_converged) throw InputError("the number of importance iterations cannot be negative");
  if (options.importance != 0 && options.method != SampleMethod::labor) {
    throw InputError("importance iterations are part of LABOR, and neighbour sampling has none");
  }
  options.weighted = options.weighted && graph.weights;
  if (options.weighted) require_no_negative_weight(context, graph, "sampling");
  return options;
}

void widen(Exec const& exec, Vector<Vertex> const& from, Vector<Index> const& to) {
  Kokkos::parallel_for(
      "quadriga::graph::widen_sources"_label, range(exec, length(from)), KOKKOS_LAMBDA(Index i) { to(i) = from(i); });
}

}  // namespace

class Sampler::State {
 public:
  State(Context const& context, Graph const& graph, InArcs const& in, SampleOptions const& options)
      : context_(&context),
        graph_(&graph),
        in_(&in),
        options_(checked_options(context, graph, options)),
        set_(context.exec(), in.sources.first, in.sources.rows()),
        router_(context) {
    if (options_.method == SampleMethod::labor && has_weights()) probabilities_.emplace(context, graph, in, options_);
  }

  Sample const& run(Batches const& batches, RunControl const& control) {
    if (!control.restore([&](CheckpointReader& reader) { restore(reader, batches); })) {
      sample_.offsets.assign(1, 0);
      sample_.layers.assign(options_.fanouts.size(), {});
    }
    control.drive([&](Pause const& interrupt) { return advance(batches, control.progress, interrupt); },
                  [&](CheckpointWriter& writer) { detail::save_sample(*context_, writer, sample_); });
    return sample_;
  }

  void restore(CheckpointReader const& reader, Batches const& batches) {
    if (reader.size("weight").has_value() != has_weights()) reader.refuse("weight");
    sample_ = detail::read_sample(*context_, reader, *graph_, std::ssize(options_.fanouts), batches.count());
    kept_ = {sample_.sources, sample_.targets, sample_.arc_ids, sample_.weights.value_or(Vector<double>())};
  }

  bool advance(Batches const& batches, Progress const& progress, Pause const& pause) {
    Index const layers = std::ssize(options_.fanouts), first = sample_.batches();
    if (context_->rank() != 0) sample_.layers.assign(layers, {});  // The sums so far are to count once.
    for (Index batch = first; batch < batches.count() && !(batch > first && pause()); ++batch) {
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
    if (has_weights()) sample_.weights = all.weights;
    return sample_.batches() == batches.count();
  }

 private:
  [[nodiscard]] bool has_weights() const { return options_.weighted || options_.importance != 0; }

  /// Appends the layer's arcs to the sample, and returns their sources.
  Vector<Vertex> sample_layer(Vector<Vertex> const& seeds, Index batch, Index layer) {
    Exec const& exec = context_->exec();
    Adjacency const& in = in_->sources;
    Chunks chunks{seeds, {}, {}, {}, {}};
    chunks.offsets = device::ensure(chunk_offsets_, "quadriga::graph::chunk_offsets"_label, length(seeds) + 1);
    count_chunks(exec, in, chunks);
    device::exclusive_scan(exec, chunks.offsets, workspace_);
    Index const count = read_element(exec, chunks.offsets, length(seeds));
    chunks.owners = device::ensure(owners_, "quadriga::graph::chunk_owners"_label, count);
    chunks.verdicts = device::ensure(verdicts_, "quadriga::graph::chunk_verdicts"_label, count);
    chunks.places = device::ensure(places_, "quadriga::graph::chunk_places"_label, count + 1);
    sparse::csr_to_coo(exec, chunks.offsets, chunks.owners, 0, workspace_);

    LayerSize& size = sample_.layers[layer];
    detail::SourceDraws const draws(options_, batch, layer);
    Index const fanout = std::min(options_.fanouts[layer], max_vertices);
    detail::ArcChances probabilities{options_.weighted ? in_->weights->data() : nullptr};
    if (probabilities_) {
      probabilities = probabilities_->solve(seeds, fanout);
      size.scanned +=
          judge_arcs(exec, in, chunks, ChanceVerdict{in.neighbors.data(), draws, probabilities, chunks.owners.data()});
    } else if (options_.method == SampleMethod::labor) {
      size.scanned += judge_arcs(exec, in, chunks, EvenVerdict{in.neighbors.data(), draws, fanout});
    } else if (options_.weighted) {
      choose_by_weight(exec, in, chunks, draws, probabilities.weights, fanout,
                       device::ensure(keys_, "quadriga::graph::neighbor_keys"_label, in.arcs()));
      size.scanned += judge_arcs(exec, in, chunks, ChosenVerdict{chunks.verdicts.data(), 0});
    } else {
      choose_neighbors(exec, in, chunks, draws, fanout);
      size.scanned += judge_arcs(exec, in, chunks, ChosenVerdict{chunks.verdicts.data(), fanout});
    }
    device::exclusive_scan(exec, chunks.places, workspace_);
    KeptArcs const kept = append(read_element(exec, chunks.places, count));
    size.arcs += length(kept.sources);
    write_kept(exec, in, chunks, in_->ids, probabilities, kept);
    if (has_weights()) scale_to_mean_one(exec, chunks, kept.weights);
    return kept.sources;
  }

  /// Makes room for `count` more arcs in the sample.
  KeptArcs append(Index count) {
    Index const used = sample_.offsets.back(), capacity = length(kept_.ids);
    Index const larger = used + count > capacity ? std::max(used + count, 2 * capacity) : 0;
    if (context_->comm().any(larger > 0)) {
      require_memory(*context_, {.device = (has_weights() ? 24 : 16) * static_cast<double>(larger)}, "the sample");
    }
    if (larger > 0) {
      KeptArcs const old = kept_.part(0, used);
      kept_ = {allocate<Vertex>("quadriga::graph::sample_sources"_label, larger),
               allocate<Vertex>("quadriga::graph::sample_targets"_label, larger),
               allocate<Index>("quadriga::graph::sample_arc_ids"_label, larger),
               allocate<double>("quadriga::graph::sample_weights"_label, has_weights() ? larger : 0)};
      copy(context_->exec(), kept_.sources, old.sources);
      copy(context_->exec(), kept_.targets, old.targets);
      copy(context_->exec(), kept_.ids, old.ids);
      copy(context_->exec(), kept_.weights, old.weights);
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
      auto const keys = device::ensure(outgoing_, "quadriga::graph::outgoing_sources"_label, length(vertices));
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
  Router router_;
  std::optional<detail::InclusionProbabilities> probabilities_;
  device::Workspace workspace_;
  Vector<Index> chunk_offsets_, places_, outgoing_, incoming_;
  Vector<std::int32_t> owners_;
  Vector<std::uint32_t> verdicts_;
  Vector<double> keys_;
  Vector<Vertex> seeds_;
  KeptArcs kept_;
  Sample sample_;
};

Sampler::Sampler(Context const& context, Graph const& graph, InArcs const& in, SampleOptions const& options)
    : state_(std::make_unique<State>(context, graph, in, options)) {}
Sampler::Sampler(Sampler&&) noexcept = default;
Sampler::~Sampler() = default;

Sample const& Sampler::run(Batches const& batches, RunControl const& control) {
  Region const region("quadriga::graph::sample"_label);
  return state_->run(batches, control);
}

Epoch sample_epoch(Context const& context, Graph const& graph, SampleOptions const& options,
                   BatchOptions const& batching, std::optional<Vector<Index>> const& seeds, RunControl const& control) {
  Batches const batches = make_batches(context, graph, seeds, batching);
  InArcs const in = in_arcs(context, graph);
  return {batches, Sampler(context, graph, in, options).run(batches, control)};
}

}  // namespace quadriga::graph
