#include "quadriga/core/graph/algorithms/bfs.hpp"

#include <algorithm>
#include <queue>

#include "quadriga/core/graph/algorithms/graph500.hpp"
#include "quadriga/core/graph/storage/generate.hpp"
#include "quadriga/core/graph/storage/roots.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "tests/graph/plain_graph.hpp"

namespace quadriga::graph {
namespace {

using test::context;
using Depths = std::vector<std::int32_t>;

Depths plain_depths(PlainGraph const& plain, Index source) {
  std::map<Index, std::int32_t> reached{{source, 0}};
  for (std::queue<Index> queue({source}); !queue.empty(); queue.pop()) {
    for (auto const& [target, weight] : plain.at(queue.front())) {
      if (reached.try_emplace(target, reached[queue.front()] + 1).second) queue.push(target);
    }
  }
  Depths depths;
  for (auto const& [id, arcs] : plain) depths.push_back(reached.contains(id) ? reached[id] : -1);
  return depths;
}

TEST(Bfs, FollowsArcsForward) {
  Graph const graph = make_graph({{1, 5, 1}, {5, 2, 1}, {2, 4, 1}, {4, 3, 1}}, true);
  Bfs search(context(), graph);
  BfsResult const& result = search.run(0);
  EXPECT_EQ(whole(result.depth), (Depths{0, 2, 4, 3, 1}));
  EXPECT_EQ(whole(result.parent), (std::vector<Vertex>{0, 4, 3, 1, 0}));
  EXPECT_EQ(whole(search.run(3).depth), (Depths{-1, -1, 1, 0, -1}));
  EXPECT_THROW(search.run(5), InputError);
}

std::vector<std::pair<LaunchOptions, std::optional<Direction>>> every_search() {
  std::vector<std::pair<LaunchOptions, std::optional<Direction>>> searches;
  for (LaunchOptions launch : launch_shapes()) {
    searches.emplace_back(launch, std::nullopt);
    searches.emplace_back(launch, Direction::pull);
    for (Balance const balance : balances) {
      launch.balance = balance;
      searches.emplace_back(launch, Direction::push);
    }
  }
  return searches;
}

TEST(Bfs, EveryLaunchGivesTheSameDepthsEachTime) {
  for (bool const directed : {true, false}) {
    Entries entries = random_entries(7, 5000, 9000);
    for (Index leaf = 0; leaf < 3100; ++leaf) entries.push_back({17 + leaf % 2, leaf * 2, 1});
    PlainGraph const plain = plain_graph(entries, directed);
    Depths const expected = plain_depths(plain, 0);
    Graph const graph = make_graph(entries, directed);
    for (auto const& [launch, direction] : every_search()) {
      Bfs search(context(), graph, launch, direction);
      if (context().ranks() == 1) search.run(1);
      BfsResult const& result = search.run(0);
      EXPECT_EQ(whole(result.depth), expected);
      EXPECT_TRUE(verify_bfs(context(), graph, 0, result));
      std::vector<Index> arcs(result.levels.size());
      auto depth = expected.begin();
      for (auto const& [id, out] : plain) {
        if (std::int32_t const level = *depth++; level >= 0) arcs.at(level) += std::ssize(out);
      }
      for (std::size_t i = 0; i < arcs.size(); ++i) {
        Level const& level = result.levels[i];
        EXPECT_EQ(level.arcs, arcs[i]);
        EXPECT_EQ(level.direction, direction.value_or(level.direction));
        EXPECT_EQ(level.launch.grid_size, launch.grid_size.value_or(level.launch.grid_size));
        EXPECT_EQ(level.launch.block_size, launch.block_size.value_or(256));
        EXPECT_EQ(level.launch.balance, launch.balance.value_or(level.launch.balance));
      }
    }
  }
}

TEST(Bfs, AStarWithAMillionLeavesOverflowsNothing) {
  Graph const graph = make_graph(star(1000000), false);
  for (std::optional<Balance> const balance :
       {std::optional<Balance>(), {Balance::thread}, {Balance::block}, {Balance::merge_path}}) {
    Bfs search(context(), graph, {{}, {}, balance}, balance ? std::optional(Direction::push) : std::nullopt);
    for (Vertex const source : {0, 777777}) {
      BfsResult const& result = search.run(source);
      EXPECT_EQ(result.reached, 1000001);
      EXPECT_EQ(result.levels.size(), source == 0 ? 2 : 3);
      EXPECT_TRUE(verify_bfs(context(), graph, source, result));
    }
  }
}

TEST(Bfs, ARepeatedSearchAllocatesNoViews) {
  Graph const graph = make_graph(random_entries(8, 500, 3000), false);
  Bfs search(context(), graph);
  search.run(0);
  Index const before = view_allocations();
  search.run(0);
  EXPECT_EQ(view_allocations(), before);
}

TEST(Bfs, TheVerifierRefusesWrongTrees) {
  // A square 0 1 3 2 with a tail 3 4.
  Graph const graph = make_graph({{0, 1, 1}, {0, 2, 1}, {1, 3, 1}, {2, 3, 1}, {3, 4, 1}}, false);
  auto const passes = [&](Depths const& depths, std::vector<Vertex> const& parents) {
    BfsResult result{slice(upload(depths), graph.out.first, graph.out.rows()),
                     slice(upload(parents), graph.out.first, graph.out.rows()),
                     std::vector<Level>(std::ranges::max(depths) + 1), 0};
    for (std::int32_t const depth : depths) {
      if (depth < 0) continue;
      ++result.levels[depth].frontier;
      ++result.reached;
    }
    return verify_bfs(context(), graph, 0, result);
  };
  EXPECT_TRUE(passes({0, 1, 1, 2, 3}, {0, 0, 0, 2, 3}));
  EXPECT_FALSE(passes({0, 1, 3, 2, 3}, {0, 0, 3, 1, 3})) << "a path that is not the shortest";
  EXPECT_FALSE(passes({0, 1, 1, 2, 2}, {0, 0, 0, 2, 1})) << "a parent that is no neighbour";
  EXPECT_FALSE(passes({0, 1, 1, 2, -1}, {0, 0, 0, 2, -1})) << "a vertex left out";
  EXPECT_FALSE(passes({1, 2, 2, 3, 4}, {0, 0, 0, 2, 3})) << "a source below the top";
}

TEST(Bfs, PullsOnlyWhereTheFrontierIsDense) {
  Graph const graph = build(context(), kronecker(context(), 12));
  Vertex const source = random_roots(context(), graph, 1, Among::vertices_with_arcs, 0).front();
  Bfs search(context(), graph);
  BfsResult const& result = search.run(source);
  EXPECT_TRUE(verify_bfs(context(), graph, source, result));
  EXPECT_EQ(result.levels.front().direction, Direction::push);
  EXPECT_EQ(std::ranges::max(result.levels, {}, &Level::arcs).direction, Direction::pull);
}

TEST(Bfs, ThousandsOfLevels) {
  Index const size = context().ranks() == 1 ? 2500 : 150;  // On several ranks, each level sends messages.
  Graph const graph = make_graph(path(size), false);
  for (LaunchOptions const& launch : std::vector<LaunchOptions>{{}, {3}, {{}, 40, Balance::merge_path}}) {
    Bfs search(context(), graph, launch);
    BfsResult const& result = search.run(0);
    EXPECT_EQ(std::ssize(result.levels), size);
    EXPECT_TRUE(verify_bfs(context(), graph, 0, result));
  }
}

TEST(Graph500, CountsEachReachedEdgeOnce) {
  // A triangle, one more edge, and a vertex that has only a self loop.
  Graph const graph = make_graph({{0, 1, 1}, {1, 2, 1}, {2, 0, 1}, {3, 3, 1}, {4, 5, 1}}, false);
  auto const roots = random_roots(context(), graph, 64, Among::vertices_with_arcs, 0);
  EXPECT_EQ(roots, (std::vector<Vertex>{0, 1, 2, 4, 5}));
  Bfs search(context(), graph);
  Graph500Result const result = graph500(context(), graph, search, roots);
  EXPECT_TRUE(result.valid);
  EXPECT_EQ(result.edges, (std::vector<Index>{3, 3, 3, 1, 1}));
  auto const& seconds = result.seconds;
  double const mean = 5 / ((seconds[0] + seconds[1] + seconds[2]) / 3 + seconds[3] + seconds[4]);
  EXPECT_NEAR(result.harmonic_mean_teps, mean, 1e-12 * mean);
}

}  // namespace
}  // namespace quadriga::graph
