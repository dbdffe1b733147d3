#include "quadriga/core/graph/sample.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "quadriga/core/graph/generate.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "tests/graph/plain_graph.hpp"

namespace quadriga::graph {
namespace {

using test::context;
using Seeds = std::vector<std::vector<Vertex>>;

Batches batches_of(Graph const& graph, std::vector<Index> const& listed, BatchOptions const& options = {}) {
  return make_batches(context(), graph, upload(test::share_of(listed)), options);
}

Seeds seeds_of(Batches const& batches) {
  Seeds seeds;
  for (Index batch = 0; batch < batches.count(); ++batch) seeds.push_back(whole(batches.own(batch)));
  return seeds;
}

template <class T>
Vector<T> layer_of(Sample const& sample, Vector<T> const& items, Index which) {
  return slice(items, sample.offsets[which], sample.offsets[which + 1] - sample.offsets[which]);
}

TEST(Batches, FollowTheListAndCountARepeatOnce) {
  Graph const graph = build(context(), grid(context(), 4));
  EXPECT_EQ(seeds_of(batches_of(graph, {8, 8})), (Seeds{{8}}));
  EXPECT_EQ(seeds_of(batches_of(graph, {9, 2, 9, 15, 0, 2, 7}, {2})), (Seeds{{2, 9}, {0, 15}, {7}}));
  EXPECT_EQ(seeds_of(batches_of(graph, {}, {2})), (Seeds{{}}));
  EXPECT_EQ(seeds_of(make_batches(context(), graph, std::nullopt, {13})).back(), (std::vector<Vertex>{13, 14, 15}));
}

TEST(Batches, AShuffleKeepsEverySeedAndTheSizes) {
  Graph const graph = build(context(), grid(context(), 10));
  auto const shuffled = [&](unsigned seed) {
    return seeds_of(make_batches(context(), graph, std::nullopt, {30, true, seed}));
  };
  std::set<Vertex> all;
  std::vector<std::size_t> sizes;
  for (auto const& batch : shuffled(0)) {
    all.insert(batch.begin(), batch.end());
    sizes.push_back(batch.size());
  }
  EXPECT_EQ(all.size(), 100);
  EXPECT_EQ(sizes, (std::vector<std::size_t>{30, 30, 30, 10}));
  EXPECT_NE(shuffled(0), shuffled(1));
}

TEST(Labor, SeedsWithoutInArcsAndNoSeedsGiveNoArcs) {
  Graph const graph = make_graph({{0, 1, 1}, {2, 1, 1}}, true);
  InArcs const in = in_arcs(context(), graph);
  LaborSampler sampler(context(), graph, in, {});
  for (auto const& listed : {std::vector<Index>{0, 2}, std::vector<Index>{}}) {
    Sample const& sample = sampler.run(batches_of(graph, listed));
    EXPECT_EQ(length(sample.sources), 0);
    EXPECT_EQ(sample.layers[0].arcs + sample.layers[0].sources + sample.layers[1].arcs, 0);
  }
  EXPECT_EQ(whole(sampler.run(batches_of(graph, {1})).sources), (std::vector<Vertex>{0, 2}));
}

TEST(Labor, IsTheSameOnOneRankAndPassesItsVerifier) {
  Context const alone(MPI_COMM_SELF);
  Graph const graph = build(context(), kronecker(context(), 11)), single = build(alone, kronecker(alone, 11));
  InArcs const in = in_arcs(context(), graph), single_in = in_arcs(alone, single);
  BatchOptions const batching{700, true, 3};
  Batches const batches = make_batches(context(), graph, std::nullopt, batching);
  for (bool const dependency : {false, true}) {
    SampleOptions options{{5, 1, 40}, dependency, 11};
    LaborSampler sampler(context(), graph, in, options), single_sampler(alone, single, single_in, options);
    Sample const& sample = sampler.run(batches);
    Sample const& expected = single_sampler.run(make_batches(alone, single, std::nullopt, batching));
    for (Index which = 0; which < batches.count() * 3; ++which) {
      EXPECT_EQ(whole(layer_of(sample, sample.arc_ids, which)),
                to_host(alone.exec(), layer_of(expected, expected.arc_ids, which)));
    }
    EXPECT_TRUE(verify_sample(context(), graph, in, batches, options, sample));
    Index const before = view_allocations();
    sampler.run(batches);
    EXPECT_EQ(view_allocations(), before);
    ++options.seed;
    EXPECT_FALSE(verify_sample(context(), graph, in, batches, options, sample));
  }
}

/// Sources 0 to 199 all point at vertex 200, and the first 50 at vertex 201 too. Vertex 200 points at 202.
Graph two_fans() {
  Entries entries{{200, 202, 1}};
  for (Index source = 0; source < 250; ++source) entries.push_back({source % 200, 200 + source / 200, 1});
  return make_graph(entries, true);
}

TEST(Labor, KeepsEachArcWithItsChanceAndSharesDraws) {
  Graph const graph = two_fans();
  InArcs const in = in_arcs(context(), graph);
  Batches const batches = batches_of(graph, {200, 201});
  int const trials = 100;
  std::vector<int> kept(200);
  double arcs = 0, sources = 0;
  for (unsigned seed = 0; seed < trials; ++seed) {
    LaborSampler sampler(context(), graph, in, {{20}, false, seed});
    Sample const& sample = sampler.run(batches);
    for (Vertex const source : to_host(exec(), sample.sources)) ++kept[source];
    arcs += static_cast<double>(sample.layers[0].arcs) / trials;
    sources += static_cast<double>(sample.layers[0].sources) / trials;
  }
  test::comm().all_reduce(std::span<int>(kept), Reduce::sum);
  // The chances are 0.1 and 0.4. Independent draws would give 38 sources. All bounds are about five deviations.
  EXPECT_NEAR(arcs, 40, 3.2);
  EXPECT_NEAR(sources, 50 * 0.4 + 150 * 0.1, 2.5);
  for (int source = 0; source < 200; ++source) EXPECT_NEAR(kept[source], source < 50 ? 50 : 10, source < 50 ? 34 : 16);
}

TEST(Labor, LayerDependencyReusesTheDraws) {
  // Vertex 200 is a seed of the first layer, and through 202 of the second.
  Graph const graph = two_fans();
  InArcs const in = in_arcs(context(), graph);
  for (bool const dependency : {true, false}) {
    LaborSampler sampler(context(), graph, in, {{20, 20}, dependency, 0});
    Sample const& sample = sampler.run(batches_of(graph, {200, 202}));
    auto first = whole(layer_of(sample, sample.sources, 0));
    EXPECT_EQ(first.back(), 200);
    first.pop_back();
    EXPECT_EQ(first == whole(layer_of(sample, sample.sources, 1)), dependency);
  }
}

}  // namespace
}  // namespace quadriga::graph
