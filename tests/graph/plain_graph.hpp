// A serial graph in standard containers, which every rank holds whole, to compare the distributed one with.
#pragma once

#include <map>
#include <random>
#include <vector>

#include "quadriga/core/graph/build.hpp"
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

}  // namespace quadriga::graph
