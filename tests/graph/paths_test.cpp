// Shortest paths, betweenness and PageRank, against textbook loops.
#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include "quadriga/core/graph/algorithms/betweenness.hpp"
#include "quadriga/core/graph/algorithms/pagerank.hpp"
#include "quadriga/core/graph/algorithms/sssp.hpp"
#include "quadriga/core/graph/storage/generate.hpp"
#include "quadriga/core/graph/storage/roots.hpp"
#include "quadriga/core/runtime/checkpoint.hpp"
#include "tests/graph/plain_graph.hpp"

namespace quadriga::graph {
namespace {

using test::context;
constexpr double infinite = std::numeric_limits<double>::infinity();

/// With a hub, and with weights of 0.
Entries weighted_entries(unsigned seed, Index vertices, Index count, std::function<double(double)> const& weigh) {
  Entries entries = random_entries(seed, vertices, count);
  for (Index leaf = 0; leaf < vertices; leaf += 3) entries.push_back({leaf, 1, static_cast<double>(leaf % 80)});
  for (auto& entry : entries) entry.value = entry.value <= -19 || entry.value == 0 ? 0 : weigh(entry.value + 20);
  return entries;
}

std::vector<double> dijkstra(PlainRows const& rows, Index source) {
  std::vector<double> distances(rows.size(), infinite);
  for (std::set<std::pair<double, Index>> queue{{0, source}}; !queue.empty();) {
    auto const [distance, vertex] = queue.extract(queue.begin()).value();
    if (distance >= distances[vertex]) continue;
    distances[vertex] = distance;
    for (auto const& [target, weight] : rows[vertex]) queue.emplace(distance + weight, target);
  }
  return distances;
}

TEST(Sssp, IsDijkstrasToTheLastBit) {
  for (bool const directed : {true, false}) {
    // The second kind of weights spans 200 powers of ten.
    Entries const entries = weighted_entries(
        3, 4000, 30000, [&](double value) { return directed ? value / 7 : std::pow(10, 2 * value - 100); });
    Graph const graph = make_graph(entries, directed);
    auto const expected = dijkstra(plain_rows(entries, directed), 2);
    for (LaunchOptions const& launch : std::vector<LaunchOptions>{{}, {7, 33, Balance::thread}}) {
      Sssp search(context(), graph, launch);
      if (context().ranks() == 1) search.run(900);
      SsspResult const& result = search.run(2);
      EXPECT_EQ(whole(result.distance), expected);
      EXPECT_EQ(result.reached, std::ssize(expected) - std::ranges::count(expected, infinite));
      EXPECT_TRUE(verify_sssp(context(), graph, 2, result));
    }
  }
}

TEST(Sssp, VisitsFewArcsTwiceInALargeGraph) {
  Graph const graph = build(context(), kronecker(context(), runs_on_host ? 15 : 20, {0, true}));
  Vertex const source = random_roots(context(), graph, 1, Among::vertices_with_arcs, 0).front();
  Sssp search(context(), graph);
  SsspResult const& result = search.run(source);
  EXPECT_TRUE(verify_sssp(context(), graph, source, result));
  EXPECT_LT(result.visited_arcs, 3 * graph.arcs.total());
}

TEST(Sssp, NamesANegativeWeight) {
  Graph const graph = make_graph({{10, 20, 1}, {20, 30, 2}, {30, 40, -2.5}}, true);
  EXPECT_THAT(test::input_error([&] { Sssp(context(), graph); }),
              testing::HasSubstr("from 30 to 40 has the negative weight -2.5"));
}

TEST(Sssp, TheVerifierRefusesWrongDistances) {
  Graph const graph = make_graph({{0, 1, 5}, {1, 2, 0}, {2, 1, 0}, {0, 2, 7}}, true);
  auto const passes = [&](std::vector<double> const& distances) {
    return verify_sssp(context(), graph, 0, {own_share(graph, distances), 3, std::ranges::max(distances)});
  };
  EXPECT_TRUE(passes({0, 5, 5}));
  EXPECT_FALSE(passes({0, 5, 7}));
  EXPECT_FALSE(passes({0, 4, 4})) << "a cycle of length 0 that vouches for itself";
}

/// From the definition: v is on a shortest path from s to t if the distances add up.
std::vector<double> plain_betweenness(PlainRows rows, std::vector<Vertex> const& sources, double scale) {
  std::size_t const size = rows.size();
  std::vector<std::vector<double>> distances, paths(size, std::vector<double>(size));
  for (auto& row : rows) {
    for (auto& arc : row) arc.second = 1;
  }
  for (std::size_t s = 0; s < size; ++s) {
    auto const& distance = distances.emplace_back(dijkstra(rows, static_cast<Index>(s)));
    std::vector<Index> order(size);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](Index v) { return distance[v]; });
    paths[s][s] = 1;
    for (Index const v : order) {
      for (auto const& [t, one] : rows[v]) paths[s][t] += distance[t] == distance[v] + 1 ? paths[s][v] : 0;
    }
  }
  std::vector<double> centrality(size);
  for (std::size_t const s : sources) {
    for (std::size_t v = 0; v < size; ++v) {
      for (std::size_t t = 0; t < size; ++t) {
        if (v == s || v == t || paths[s][t] == 0 || distances[s][v] + distances[v][t] != distances[s][t]) continue;
        centrality[v] += scale * paths[s][v] * paths[v][t] / paths[s][t];
      }
    }
  }
  return centrality;
}

TEST(Betweenness, IsItsDefinitionFromAllSourcesOrSome) {
  Entries const entries = weighted_entries(5, 150, 400, std::identity());
  for (bool const directed : {true, false}) {
    Graph const graph = make_graph(entries, directed);
    for (Index const count : {graph.ids.count(), Index{11}}) {
      auto const sources = random_roots(context(), graph, count, Among::all_vertices, 4);
      EXPECT_EQ(std::ssize(std::set(sources.begin(), sources.end())), count);
      double const others = (directed ? 1 : 0.5) * static_cast<double>(graph.ids.count() - 1);
      auto expected = plain_betweenness(plain_rows(entries, directed), sources, others);
      for (Index vertex = 0; vertex < graph.ids.count(); ++vertex) {
        expected[vertex] /= static_cast<double>(count - std::ranges::count(sources, vertex));
      }
      Betweenness betweenness(context(), graph, sources);
      expect_near(whole(betweenness.run().centrality), expected, 1e-12);
      EXPECT_TRUE(verify_betweenness(context(), graph, sources, betweenness.run().centrality));
      std::swap(expected[1], expected[2]);
      EXPECT_FALSE(verify_betweenness(context(), graph, sources, own_share(graph, expected)));
    }
  }
}

TEST(Betweenness, ResumesFromSavedSums) {
  // On a path the first source has a dependency of 1 at the middle, and so has the last.
  Graph const graph = make_graph(path(3), false);
  Betweenness betweenness(context(), graph, {0, 2});
  auto const resume = [&](Index done) {
    MemoryCheckpoint saved(context().comm());
    saved.save([&](CheckpointWriter& writer) {
      writer.write_whole<double>("sums", {3}, {0, 5, 0});
      writer.write_integer("done", done);
    });
    return betweenness.run({.checkpoints = &saved});
  };
  BetweennessResult const result = resume(1);
  EXPECT_EQ(result.done, 2);
  EXPECT_EQ(whole(result.centrality), (std::vector<double>{0, 3, 0}));
  EXPECT_THROW(resume(3), InputError);
}

TEST(Betweenness, CountsMorePathsThanADoubleHolds) {
  // Layers of 16 vertices, each joined to all of the next, give 2^1120 paths. A lone path runs beside them.
  Index const width = 16, layers = context().ranks() == 1 || runs_on_host ? 280 : 40, lone = 1 + width * layers,
              end = lone + layers;
  Entries entries;
  for (Index layer = 0; layer <= layers; ++layer) {
    entries.push_back({layer == 0 ? 0 : lone + layer - 1, lone + layer, 1});
    for (Index pair = 0; pair < width * width; ++pair) {
      entries.push_back({layer == 0 ? 0 : 1 + (layer - 1) * width + pair / width,
                         layer == layers ? end : 1 + layer * width + pair % width, 1});
    }
  }
  Graph const graph = make_graph(entries, true);
  std::vector<double> expected(end + 1);
  for (Index layer = 0; layer < layers; ++layer) {
    auto const later = static_cast<double>(layers - 1 - layer), scale = static_cast<double>(end);
    std::fill_n(expected.begin() + 1 + layer * width, width, scale * (later + 1.0 / width));
    expected[lone + layer] = scale * later;
  }
  Betweenness betweenness(context(), graph, {0});
  auto const centrality = betweenness.run().centrality;
  expect_near(whole(centrality), expected, 1e-12);
  EXPECT_TRUE(verify_betweenness(context(), graph, {0}, centrality));
}

std::vector<double> plain_pagerank(PlainRows const& rows, PageRankOptions const& options, Index iterations) {
  auto const size = static_cast<double>(rows.size());
  std::vector<double> scores(rows.size(), 1 / size);
  for (Index done = 0; done < iterations; ++done) {
    std::vector<double> next(rows.size());
    for (std::size_t vertex = 0; vertex < rows.size(); ++vertex) {
      double total = 0;
      for (auto const& [target, weight] : rows[vertex]) total += options.weighted ? weight : 1;
      for (auto const& [target, weight] : rows[vertex]) {
        if (total > 0) next[target] += options.damping * scores[vertex] * (options.weighted ? weight : 1) / total;
      }
    }
    double const left = 1 - std::accumulate(next.begin(), next.end(), 0.0);
    for (std::size_t vertex = 0; vertex < rows.size(); ++vertex) scores[vertex] = next[vertex] + left / size;
  }
  return scores;
}

TEST(PageRank, IsThePowerIteration) {
  Entries entries = weighted_entries(6, 3000, 12000, std::identity());
  for (Index lone = 3000; lone < 3300; ++lone) entries.push_back({lone, lone, 1});
  for (bool const directed : {true, false}) {
    Graph const graph = make_graph(entries, directed);
    for (PageRankOptions const& options :
         std::vector<PageRankOptions>{{0.5, 1e-6}, {0.85, 1, 4, true}, {0}, {1, 0, 0}}) {
      PageRank ranker(context(), graph, options);
      ranker.run();
      PageRankResult result = ranker.run();
      EXPECT_TRUE(result.converged);
      EXPECT_EQ(result.iterations, options.iterations.value_or(result.iterations));
      EXPECT_LE(result.change, options.tolerance);
      auto expected = plain_pagerank(plain_rows(entries, directed), options, result.iterations);
      expect_near(whole(result.score), expected, 1e-14);
      EXPECT_TRUE(verify_pagerank(context(), graph, options, result));
      expected[7] += 1e-9;
      result.score = own_share(graph, expected);
      EXPECT_FALSE(verify_pagerank(context(), graph, options, result));
    }
  }
}

}  // namespace
}  // namespace quadriga::graph
