#pragma once

#include <vector>

#include "quadriga/core/runtime/exchange.hpp"

namespace quadriga::graph::detail {

/// `count` items for one rank, and none for the others.
inline Partition only_for(int rank, int ranks, Index count) {
  std::vector<Index> counts(ranks);
  counts[rank] = count;
  return Partition::from_counts(counts);
}

/// Sends each item to the rank that owns key(item), and returns what arrives. For verifiers, which work on the host.
/// Collective.
template <class T, class Key>
std::vector<T> send_to_owners(Context const& context, Partition const& owners, std::vector<T> items, Key const& key) {
  if (context.ranks() == 1) return items;
  std::vector<std::vector<T>> by_rank(context.ranks());
  for (T const& item : items) by_rank[owners.owner(key(item))].push_back(item);
  std::vector<Index> counts;
  items.clear();
  for (auto const& part : by_rank) {
    counts.push_back(std::ssize(part));
    items.insert(items.end(), part.begin(), part.end());
  }
  auto const sent = to_device(context.exec(), "quadriga::graph::checked_items"_label, items);
  return to_host(context.exec(), deliver(context, sent, Partition::from_counts(counts)));
}

}  // namespace quadriga::graph::detail
