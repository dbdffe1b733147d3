#include "quadriga/core/graph/bfs.hpp"

#include <algorithm>
#include <queue>
#include <set>

#include "quadriga/core/graph/advance.hpp"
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

Entries star(Index leaves) {
  Entries entries;
  for (Index leaf = 1; leaf <= leaves; ++leaf) entries.push_back({0, leaf, 1});
  return entries;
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

TEST(Bfs, EveryLaunchGivesTheSameDepthsEachTime) {
  for (bool const directed : {true, false}) {
    Entries entries = random_entries(7, 5000, 9000);
    for (Index leaf = 0; leaf < 3100; ++leaf) entries.push_back({17 + leaf % 2, leaf * 2, 1});
    PlainGraph const plain = plain_graph(entries, directed);
    Depths const expected = plain_depths(plain, 0);
    Graph const graph = make_graph(entries, directed);
    for (LaunchOptions const& launch :
         std::vector<LaunchOptions>{{}, {1, {}}, {7, {}}, {100000, {}}, {1, 1}, {7, 33}, {{}, 100}, {3, 1024}}) {
      Bfs search(context(), graph, launch);
      search.run(1);
      BfsResult const& result = search.run(0);
      EXPECT_EQ(whole(result.depth), expected);
      EXPECT_TRUE(verify_bfs(context(), graph, 0, result));
      std::vector<Index> arcs(result.levels.size());
      auto depth = expected.begin();
      for (auto const& [id, out] : plain) {
        if (std::int32_t const level = *depth++; level >= 0) arcs.at(level) += std::ssize(out);
      }
      for (std::size_t i = 0; i < arcs.size(); ++i) {
        EXPECT_EQ(result.levels[i].arcs, arcs[i]);
        EXPECT_EQ(result.levels[i].launch.grid_size, launch.grid_size.value_or(result.levels[i].launch.grid_size));
      }
    }
  }
}

TEST(Bfs, AStarWithAMillionLeavesOverflowsNothing) {
  Graph const graph = make_graph(star(1000000), false);
  Bfs search(context(), graph);
  for (Vertex const source : {0, 777777}) {
    BfsResult const& result = search.run(source);
    EXPECT_EQ(result.reached, 1000001);
    EXPECT_EQ(result.levels.size(), source == 0 ? 2 : 3);
    EXPECT_TRUE(verify_bfs(context(), graph, source, result));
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

TEST(Advance, RefusesALaunchPastTheLimit) {
  std::string const message = test::input_error([] { require_launch({{}, Index{1} << 40}); });
  EXPECT_NE(message.find(runs_on_host ? "2147483647" : "1024"), std::string::npos) << message;
}

/// Claims a vertex up to `claims` times, and counts in `hits` how often it was asked.
struct CountVisits {
  Vector<int> hits;
  int claims = 1;

  [[nodiscard]] KOKKOS_FUNCTION static bool wants(Vertex /*target*/) { return true; }
  [[nodiscard]] KOKKOS_FUNCTION static Index message(Vertex /*source*/, Index arc) { return arc; }
  [[nodiscard]] KOKKOS_FUNCTION bool claim(Vertex target, Index /*message*/) const {
    return Kokkos::atomic_fetch_add(&hits(target), 1) < claims;
  }
};

TEST(Advance, AVisitorThatClaimsTwiceIsAnErrorAndNoOverflow) {
  Entries complete;
  for (Index pair = 0; pair < 400; ++pair) complete.push_back({pair / 20, pair % 20, 1});
  Graph const graph = make_graph(complete, true);
  CountVisits const visitor{zeros<int>(exec(), "quadriga::test::hits", 20), 1000};
  Advance advance(context(), graph);
  Frontier first(context(), graph), second(context(), graph);
  first.assign(0);
  advance(first, second, visitor);
  EXPECT_EQ(second.size(), 19);
  EXPECT_EQ(second.arcs(), 19 * 19);
  EXPECT_EQ(test::comm().all_reduce(length(second.own()), Reduce::sum), 19);
  EXPECT_THROW(advance(second, first, visitor), std::logic_error);
}

// A CPU build runs SerialBlocks everywhere else, so this is what tests the team form there.
TEST(Advance, TeamsVisitEveryArcOnce) {
  Entries entries = random_entries(9, 3000, 8000);
  for (auto const& entry : star(2500)) entries.push_back(entry);
  Graph const graph = make_graph(entries, true);
  Index const rows = graph.out.rows(), vertices = graph.ids.count();
  auto const offsets = to_host(exec(), graph.out.offsets);
  std::vector<Vertex> own;
  std::vector<detail::Piece> further;
  for (Index row = 0; row < rows; ++row) {
    own.push_back(static_cast<Vertex>(graph.out.first + row));
    for (int piece = 1; piece * detail::piece_length < offsets[row + 1] - offsets[row]; ++piece) {
      further.push_back({own.back(), piece});
    }
  }
  auto const room = [&] { return allocate<Index>("quadriga::test::outbox", vertices); };
  detail::Step const step{{graph.out, upload(own), upload(further), {}},
                          {graph.out, upload(own), upload(further), upload<detail::QueueCounts>({{}})},
                          {room(), room()},
                          rows,
                          rows + std::ssize(further)};
  using Blocks = detail::TeamBlocks<CountVisits>;
  Blocks const blocks{step, {zeros<int>(exec(), "quadriga::test::hits", vertices)}};
  int const threads = runs_on_host ? std::min(exec().concurrency(), 2) : 48;
  Blocks::Policy policy(exec(), 5, threads);
  policy.set_scratch_size(0, Kokkos::PerTeam(Blocks::scratch_bytes(threads)));
  Kokkos::parallel_for("quadriga::test::advance", policy, blocks);

  std::vector<int> hits(vertices);
  std::set<Vertex> owned_targets;
  for (Vertex const target : to_host(exec(), graph.out.neighbors)) {
    ++hits[target];
    if (graph.out.owns(target)) owned_targets.insert(target);
  }
  EXPECT_EQ(to_host(exec(), blocks.visitor.hits), hits);
  detail::QueueCounts const counts = read_item(exec(), step.to.counts, 0);
  auto found = to_host(exec(), slice(step.to.vertices, 0, counts.size()));
  std::ranges::sort(found);
  EXPECT_TRUE(std::ranges::equal(found, owned_targets));
  EXPECT_EQ(counts.vertices + counts.messages, vertices - std::ranges::count(hits, 0));
}

}  // namespace
}  // namespace quadriga::graph
