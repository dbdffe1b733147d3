#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "quadriga/core/graph/storage/generate.hpp"
#include "tests/graph/plain_graph.hpp"

namespace quadriga::graph {
namespace {

using test::context;

TEST(Build, MatchesAPlainGraphForDenseAndSparseIds) {
  unsigned seed = 0;
  for (Index const spacing : {Index{1}, Index{1000003}, Index{1} << 54}) {
    for (bool const directed : {true, false}) {
      for (Index const count : {1, 3, 4000}) {
        Entries const entries = random_entries(++seed, 300, count, spacing);
        Graph const graph = make_graph(entries, directed);
        EXPECT_EQ(plain_graph(graph), plain_graph(entries, directed)) << "seed " << seed;
        EXPECT_EQ(graph.self_loops, std::ranges::count_if(entries, [](auto const& e) { return e.row == e.column; }));
        EXPECT_EQ(graph.edges() + graph.self_loops + graph.duplicates, count);
      }
    }
  }
}

TEST(Build, LooksUpIdsUpToTheLargest) {
  Index const largest = std::numeric_limits<Index>::max();
  Graph const graph = make_graph({{900, 5, 1}, {largest, Index{1} << 40, 1}}, true);
  auto const positions =
      graph.ids.positions_of(context(), upload<Index>({largest, 4, 5, 901, Index{1} << 40, -3, 900}));
  EXPECT_EQ(to_host(exec(), positions), (std::vector<Index>{3, -1, 0, -1, 2, -1, 1}));
  EXPECT_EQ(to_host(exec(), graph.ids.ids_at(context(), upload<Vertex>({3, -1, 0}))),
            (std::vector<Index>{largest, -1, 5}));
}

TEST(Build, AListWithBothDirectionsHasEachEdgeOnce) {
  Graph const graph = make_graph({{1, 2, 3}, {2, 1, 2}, {2, 3, 1}, {3, 2, 1}}, false);
  EXPECT_EQ(graph.edges(), 2);
  EXPECT_EQ(plain_graph(graph), (PlainGraph{{1, {{2, 2}}}, {2, {{1, 2}, {3, 1}}}, {3, {{2, 1}}}}));
}

TEST(Build, RefusesUnsoundEntriesOnEveryRank) {
  auto const refusal = [](std::vector<Index> ends, std::vector<double> weights, std::optional<VertexIds> const& ids) {
    if (context().rank() != 0) {
      ends = {};
      weights = {};
    }
    return test::input_error([&] { std::ignore = build(context(), {upload(ends), upload(weights), ids}); });
  };
  EXPECT_THAT(refusal({1, 2, 3}, {1}, {}), testing::HasSubstr("two ends for each entry"));
  EXPECT_THAT(refusal({1, 2}, {1, 1}, {}), testing::HasSubstr("one weight for each"));
  EXPECT_THAT(refusal({1, -2, 0, 1, 0, 2}, {1, 1, std::nan("")}, {}), testing::HasSubstr("fails in 2 of the entries"));
  EXPECT_THAT(refusal({0, 3}, {1}, VertexIds::consecutive(context(), 10, 3)), testing::HasSubstr("from 0 to 2 "));
}

TEST(Build, ReleasesTheEntries) {
  EdgeList edges = grid(context(), 5);
  auto const ends = edges.ends;
  EXPECT_EQ(build(context(), std::move(edges)).edges(), 40);
  EXPECT_EQ(ends.use_count(), 1);
}

TEST(Build, RanksGetLikeSharesOfSkewedArcs) {
  Graph const graph = make_graph(random_entries(1, 20000, 100000), false);
  // An even split of the vertices would give the first of four ranks 2.4 times its share. Sampling errs by a few
  // percent.
  EXPECT_LT(graph.out.arcs(), 1.3 * static_cast<double>(graph.arcs.total()) / context().ranks());
}

TEST(Build, InArcsAreTheArcsByTarget) {
  Entries entries = random_entries(2, 200, 3000);
  Graph const graph = make_graph(entries, true);
  InArcs const in = in_arcs(context(), graph);
  for (auto& entry : entries) entry = {entry.column, entry.row, 1};
  Graph reversed = graph;
  reversed.out = in.sources;
  reversed.weights.reset();
  EXPECT_EQ(plain_graph(reversed), plain_graph(entries, true));
  reversed.out = in_adjacency(context(), graph);
  EXPECT_EQ(plain_graph(reversed), plain_graph(entries, true));
  auto ids = whole(in.ids);
  std::ranges::sort(ids);
  std::vector<Index> all(graph.edges());
  std::iota(all.begin(), all.end(), 0);
  EXPECT_EQ(ids, all);
}

TEST(Build, MaxDegreeTakesTheSmallestIdOnATie) {
  EXPECT_EQ(max_degree_vertex(context(), make_graph({{9, 0, 1}, {9, 1, 1}, {4, 0, 1}, {4, 9, 1}, {0, 1, 1}}, true)), 2);
}

TEST(Generate, GridJoinsFourNeighbours) {
  for (Index const side : {1, 2, 7}) {
    Entries entries{{0, 0, 1}};
    for (Index vertex = 0; vertex < side * side; ++vertex) {
      if (vertex % side + 1 < side) entries.push_back({vertex, vertex + 1, 1});
      if (vertex / side + 1 < side) entries.push_back({vertex, vertex + side, 1});
    }
    EXPECT_EQ(plain_graph(build(context(), grid(context(), side))), plain_graph(entries, false));
  }
}

TEST(Generate, KroneckerHasTheStatisticsOfGraph500) {
  int const scale = 11;
  EdgeList const edges = kronecker(context(), scale, {3, true});
  auto const ends = whole(edges.ends);
  double const entries = 16 << scale;
  EXPECT_EQ(ends.size(), 2 * entries);
  std::vector<Index> degrees(1 << scale);
  for (Index const end : ends) ++degrees.at(end);
  // These counts are close to Poisson, and may be off by five standard deviations.
  auto const expect_count = [](double found, double mean) { EXPECT_NEAR(found, mean, 5 * std::sqrt(mean)); };
  expect_count(std::ranges::max(degrees), 2 * entries * std::pow(0.57 + 0.19, scale));
  expect_count(build(context(), EdgeList(edges)).self_loops, entries * std::pow(0.57 + 0.05, scale));
  // Without scrambling, 76% of the ends would be in the lower half.
  EXPECT_NEAR(std::accumulate(degrees.begin(), degrees.begin() + (1 << scale) / 2, 0.0) / (2 * entries), 0.5, 0.15);
  auto const weights = whole(*edges.weights);
  EXPECT_NEAR(std::accumulate(weights.begin(), weights.end(), 0.0) / entries, 0.5, 5 / std::sqrt(12 * entries));
}

TEST(Generate, KroneckerDependsOnTheSeedAndNotOnTheRanks) {
  Context const alone(MPI_COMM_SELF);
  auto const shared = whole(kronecker(context(), 6, {5}).ends);
  EXPECT_EQ(shared, to_host(alone.exec(), kronecker(alone, 6, {5}).ends));
  EXPECT_NE(shared, whole(kronecker(context(), 6, {0}).ends));
}

}  // namespace
}  // namespace quadriga::graph
