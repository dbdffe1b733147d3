// Components, triangles, clustering, labels and cores, against textbook loops.
#include <numeric>
#include <set>

#include "quadriga/core/graph/algorithms/betweenness.hpp"
#include "quadriga/core/graph/algorithms/cdlp.hpp"
#include "quadriga/core/graph/algorithms/components.hpp"
#include "quadriga/core/graph/algorithms/kcore.hpp"
#include "quadriga/core/graph/algorithms/triangles.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "tests/graph/plain_graph.hpp"

namespace quadriga::graph {
namespace {

using test::context;

/// Arcs in one direction and in both, a hub of over 2048 neighbours, a dense corner, and vertices without arcs.
Entries tangle() {
  Entries entries = random_entries(11, 6000, 9000);
  for (auto const& entry : random_entries(12, 70, 2500)) entries.push_back(entry);
  for (Index leaf = 0; leaf < 2200; ++leaf)
    entries.push_back({leaf % 5 == 0 ? 2 * leaf : 3, leaf % 5 == 0 ? 3 : 2 * leaf, 1});
  for (Index lone = 7000; lone < 7003; ++lone) entries.push_back({lone, lone, 1});
  return entries;
}

std::vector<Vertex> plain_components(PlainRows const& rows) {
  std::vector<Vertex> labels(rows.size(), -1);
  for (Vertex first = 0; first < std::ssize(rows); ++first) {
    for (std::vector<Index> stack{first}; !stack.empty();) {
      Index const vertex = stack.back();
      stack.pop_back();
      if (labels[vertex] >= 0) continue;
      labels[vertex] = first;
      for (auto const& [target, weight] : rows[vertex]) stack.push_back(target);
    }
  }
  return labels;
}

TEST(Components, AreThoseOfASearch) {
  std::vector<Index> order(20000);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(1));
  Entries shuffled_path;  // It changes rank at most steps.
  for (auto const& [from, to, weight] : path(20000)) shuffled_path.push_back({order[from], order[to], 1});
  for (Entries const& entries : {tangle(), random_entries(2, 9000, 4000), shuffled_path}) {
    auto const expected = plain_components(plain_rows(entries, false));
    std::map<Vertex, Index> sizes;
    Index largest = 0;
    for (Vertex const label : expected) largest = std::max(largest, ++sizes[label]);
    for (bool const directed : {true, false}) {
      Graph const graph = make_graph(entries, directed);
      Components components(context(), graph);
      components.run();
      ComponentsResult const& result = components.run();
      EXPECT_EQ(whole(result.component), expected);
      EXPECT_EQ(result.count, std::ssize(sizes));
      EXPECT_EQ(result.largest, largest);
      EXPECT_TRUE(sizes.size() == 1 || verify_components(context(), graph, result));
    }
  }
}

TEST(Components, TheVerifierRefusesSplitsAndMergers) {
  Graph const graph = make_graph({{1, 0, 1}, {2, 3, 1}}, true);
  EXPECT_TRUE(verify_components(context(), graph, {own_share<Vertex>(graph, {0, 0, 2, 2}), 2, 2}));
  EXPECT_FALSE(verify_components(context(), graph, {own_share<Vertex>(graph, {0, 0, 0, 0}), 1, 4}));
  EXPECT_FALSE(verify_components(context(), graph, {own_share<Vertex>(graph, {0, 0, 2, 3}), 3, 2}));
}

TEST(Triangles, AndClusteringCountTheArcsAmongNeighbors) {
  Entries const entries = tangle();
  PlainRows const simple = plain_rows(entries, false);
  for (bool const directed : {true, false}) {
    PlainRows const rows = plain_rows(entries, directed);
    std::vector<Index> triangles(rows.size());
    std::vector<double> coefficients(rows.size());
    for (std::size_t vertex = 0; vertex < rows.size(); ++vertex) {
      auto const& around = simple[vertex];
      for (auto const& [a, unused] : around) {
        for (auto const& [b, weight] : simple[a].size() < around.size() ? simple[a] : around) {
          if (!around.contains(b) || !simple[a].contains(b)) continue;
          triangles[vertex] += a < b ? 1 : 0;
          coefficients[vertex] += rows[a].contains(b) ? 1 : 0;
        }
      }
      if (around.size() > 1) coefficients[vertex] /= static_cast<double>(around.size() * (around.size() - 1));
    }
    Graph const graph = make_graph(entries, directed);
    Triangles counter(context(), graph);
    counter.run();
    TrianglesResult const& result = counter.run();
    EXPECT_EQ(whole(result.at_vertex), triangles);
    EXPECT_EQ(3 * result.total, std::accumulate(triangles.begin(), triangles.end(), Index{0}));
    EXPECT_TRUE(verify_triangles(context(), graph, result));
    Clustering clustering(context(), graph);
    EXPECT_EQ(whole(clustering.run()), coefficients);
    EXPECT_TRUE(verify_clustering(context(), graph, clustering.run()));

    std::swap(triangles[3], triangles[4]);
    std::swap(coefficients[3], coefficients[4]);
    EXPECT_FALSE(verify_triangles(context(), graph, {own_share(graph, triangles), result.total}));
    EXPECT_FALSE(verify_clustering(context(), graph, own_share(graph, coefficients)));
  }
}

TEST(Triangles, OfACliqueWhoseRowsOverflowTheTable) {
  Index const size = 1040;
  Entries entries;
  for (Index a = 0; a < size; ++a) {
    for (Index b = 0; b < a; ++b) entries.push_back({a, b, 1});
  }
  Graph const graph = make_graph(entries, false);
  EXPECT_EQ(whole(Triangles(context(), graph).run().at_vertex), std::vector<Index>(size, (size - 1) * (size - 2) / 2));
}

TEST(LabelPropagation, TakesTheLeastOfTheCommonestLabels) {
  Entries const entries = tangle();
  for (bool const directed : {true, false}) {
    PlainRows const rows = plain_rows(entries, directed);
    Graph const graph = make_graph(entries, directed);
    LabelPropagation propagation(context(), graph);
    std::vector<Vertex> labels(rows.size());
    std::iota(labels.begin(), labels.end(), 0);
    for (Index iterations = 0; iterations < 4; ++iterations) {
      EXPECT_EQ(whole(propagation.run(iterations)), labels);
      std::vector<std::map<Vertex, int>> votes(rows.size());
      for (std::size_t vertex = 0; vertex < rows.size(); ++vertex) {
        for (auto const& [target, weight] : rows[vertex]) {
          ++votes[vertex][labels[target]];
          ++votes[target][labels[vertex]];
        }
      }
      for (std::size_t vertex = 0; vertex < rows.size(); ++vertex) {
        int most = 0;
        for (auto const& [label, count] : votes[vertex]) {
          if (count > most) labels[vertex] = label;
          most = std::max(most, count);
        }
      }
    }
    EXPECT_TRUE(verify_labels(context(), graph, 4, own_share(graph, labels)));
    EXPECT_FALSE(verify_labels(context(), graph, 1, own_share(graph, labels)));
  }
}

TEST(Structure, ARepeatedRunAllocatesNoViews) {
  Graph const graph = make_graph(random_entries(13, 400, 900), true);
  auto const allocations = [](auto&& plan, auto... arguments) {
    plan.run(arguments...);
    Index const before = view_allocations();
    plan.run(arguments...);
    return view_allocations() - before;
  };
  EXPECT_EQ(allocations(Components(context(), graph)), 0);
  EXPECT_EQ(allocations(Triangles(context(), graph)), 0);
  EXPECT_EQ(allocations(Clustering(context(), graph)), 0);
  EXPECT_EQ(allocations(LabelPropagation(context(), graph), 2), 0);
  EXPECT_EQ(allocations(KCore(context(), graph)), 0);
  EXPECT_EQ(allocations(Betweenness(context(), graph, {0, 7, 99})), 0);
}

TEST(KCore, IsWhatRemovingTheLeastDegreeGives) {
  Entries const entries = tangle();
  PlainRows rows = plain_rows(entries, false);
  std::set<std::pair<std::int32_t, Index>> left;
  for (Index vertex = 0; vertex < std::ssize(rows); ++vertex) left.emplace(rows[vertex].size(), vertex);
  std::vector<std::int32_t> cores(rows.size());
  for (std::int32_t k = 0; !left.empty();) {
    auto const [degree, vertex] = left.extract(left.begin()).value();
    cores[vertex] = k = std::max(k, degree);
    for (auto const& [other, weight] : rows[vertex]) {
      left.erase({rows[other].size(), other});
      rows[other].erase(vertex);
      left.emplace(rows[other].size(), other);
    }
  }
  Graph const graph = make_graph(entries, true);
  KCore peeler(context(), graph);
  if (context().ranks() == 1) peeler.run();
  KCoreResult result = peeler.run();
  EXPECT_EQ(whole(result.core), cores);
  EXPECT_EQ(result.max_core, std::ranges::max(cores));
  EXPECT_TRUE(verify_kcore(context(), graph, result));
  for (int const change : {1, -2}) {
    cores[900] += change;
    result.core = own_share(graph, cores);
    EXPECT_FALSE(verify_kcore(context(), graph, result));
  }
}

}  // namespace
}  // namespace quadriga::graph
