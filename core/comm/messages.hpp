#pragma once

#include <vector>

#include "quadriga/core/comm/exchange.hpp"

namespace quadriga::graph::detail {

/// `count` elements for one rank, and none for the others.
inline Partition only_for(int rank, int ranks, Index count) {
  std::vector<Index> counts(ranks);
  counts[rank] = count;
  return Partition::from_counts(counts);
}

/// Sends each element to the rank that owns key(element), and returns what arrives. For verifiers, which work on the host.
/// Collective.
template <class T, class Key>
std::vector<T> send_to_owners(Context const& context, Partition const& owners, std::vector<T> elements, Key const& key) {
  if (context.ranks() == 1) return elements;
  std::vector<std::vector<T>> by_rank(context.ranks());
  for (T const& element : elements) by_rank[owners.owner(key(element))].push_back(element);
  std::vector<Index> counts;
  elements.clear();
  for (auto const& part : by_rank) {
    counts.push_back(std::ssize(part));
    elements.insert(elements.end(), part.begin(), part.end());
  }
  auto const sent = to_device(context.exec(), "quadriga::graph::checked_elements"_label, elements);
  return to_host(context.exec(), deliver(context, sent, Partition::from_counts(counts)));
}

}  // namespace quadriga::graph::detail
