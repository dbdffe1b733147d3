// A serial graph in standard containers, which every rank holds whole, to compare the distributed one with.
#pragma once

#include <algorithm>
#include <map>
#include <random>
#include <vector>

#include "quadriga/core/graph/storage/build.hpp"
#include "quadriga/core/graph/traversal/launch.hpp"
#include "quadriga/core/sparse/entry.hpp"
#include "tests/support/harness.hpp"

namespace quadriga::graph {

using Entries = std::vector<sparse::Entry>;

/// The weight of each arc, by the ids of its source and its target. Every vertex is a key.
using PlainGraph = std::map<Index, std::map<Index, double>>;

inline Exec const& exec() { return test::context().exec(); }

template <class T>
Vector<T> upload(std::vector<T> const& host) {
  return to_device(exec(), "quadriga::test::input", host);
}

/// All ranks' shares of a distributed array.
template <class T>
std::vector<T> whole(Vector<T> const& share) {
  return test::gather(to_host(exec(), share));
}

inline PlainGraph plain_graph(Entries const& entries, bool directed) {
  PlainGraph plain;
  auto const add = [&](Index from, Index to, double weight) {
    auto& arcs = plain[from];
    if (from != to && (!arcs.contains(to) || weight < arcs[to])) arcs[to] = weight;
  };
  for (auto const& [from, to, weight] : entries) {
    plain.try_emplace(to);
    add(from, to, weight);
    if (!directed) add(to, from, weight);
  }
  return plain;
}

/// The same form, read out of a distributed graph.
inline PlainGraph plain_graph(Graph const& graph) {
  auto const offsets = to_host(exec(), graph.out.offsets);
  std::vector<Index> own_degrees;
  for (Index row = 0; row < graph.out.rows(); ++row) own_degrees.push_back(offsets[row + 1] - offsets[row]);
  auto const degrees = test::gather(own_degrees);
  auto const ids = whole(own_ids(test::context(), graph));
  auto const targets = whole(graph.out.neighbors);
  auto const weights = graph.weights ? whole(*graph.weights) : std::vector<double>(targets.size(), 1);
  PlainGraph plain;
  for (std::size_t vertex = 0, arc = 0; vertex < ids.size(); ++vertex) {
    auto& arcs = plain[ids[vertex]];
    for (Index i = 0; i < degrees[vertex]; ++i, ++arc) arcs[ids[targets[arc]]] = weights[arc];
  }
  return plain;
}

inline Graph make_graph(Entries const& entries, bool directed) {
  std::vector<Index> ends;
  std::vector<double> weights;
  for (auto const& [from, to, weight] : test::share_of(entries)) {
    ends.insert(ends.end(), {from, to});
    weights.push_back(weight);
  }
  return build(test::context(), {upload(ends), upload(weights), std::nullopt, Listing::arcs, directed});
}

/// Entries among multiples of `spacing`, with hubs, self loops and duplicates.
inline Entries random_entries(unsigned seed, Index vertices, Index count, Index spacing = 1) {
  std::mt19937_64 random(seed);
  auto const vertex = [&] { return static_cast<Index>(random() % (1 + random() % vertices)) * spacing; };
  Entries entries(count);
  for (auto& entry : entries) entry = {vertex(), vertex(), static_cast<double>(random() % 100) - 20};
  return entries;
}

inline Entries star(Index leaves) {
  Entries entries;
  for (Index leaf = 1; leaf <= leaves; ++leaf) entries.push_back({0, leaf, 1});
  return entries;
}

inline Entries path(Index vertices) {
  Entries entries;
  for (Index vertex = 1; vertex < vertices; ++vertex) entries.push_back({vertex - 1, vertex, 1});
  return entries;
}

/// By position, as the distributed graph numbers its vertices.
using PlainRows = std::vector<std::map<Index, double>>;

inline PlainRows plain_rows(Entries const& entries, bool directed) {
  PlainGraph const plain = plain_graph(entries, directed);
  std::map<Index, Index> positions;
  for (auto const& [id, arcs] : plain) positions.emplace(id, positions.size());
  PlainRows rows(plain.size());
  for (auto const& [id, arcs] : plain) {
    for (auto const& [target, weight] : arcs) rows[positions[id]][positions[target]] = weight;
  }
  return rows;
}

/// This rank's share of a value for each vertex.
template <class T>
Vector<T> own_share(Graph const& graph, std::vector<T> const& values) {
  return slice(upload(values), graph.out.first, graph.out.rows());
}

/// `tolerance` is relative, or absolute for numbers below 1.
inline void expect_near(std::vector<double> const& found, std::vector<double> const& expected, double tolerance) {
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    ASSERT_NEAR(found[i], expected[i], tolerance * std::max(expected[i], 1.0)) << "item " << i;
  }
}

inline constexpr Balance balances[] = {Balance::thread, Balance::block, Balance::merge_path};

/// Grids that are too small and too large, and blocks that are no whole number of warps.
inline std::vector<LaunchOptions> launch_shapes() {
  if (test::comm().size() > 1) return {{}, {7, 33}};
  return {{}, {1, {}}, {7, {}}, {100000, {}}, {1, 1}, {7, 33}, {{}, 100}, {3, 1024}};
}

}  // namespace quadriga::graph
