#pragma once

#include "quadriga/core/runtime/exchange.hpp"

namespace quadriga::sparse {

/// Fetches, again and again, the same items of a distributed vector from the ranks that own them.
template <class T>
class Halo {
 public:
  /// `wanted` holds ascending global indices into a vector that is split by `shares`. Collective.
  Halo(Context const& context, Partition const& shares, Vector<Index> const& wanted);

  /// Sends the items of `share` that others want. Kernels launched before finish() overlap the messages. Collective.
  void start(ConstVector<T> const& share);

  /// The wanted items, in order.
  [[nodiscard]] ConstVector<T> finish();

 private:
  Context const* context_;
  Exchange exchange_;
  Index first_;
  Partition incoming_, outgoing_;
  Vector<Index> requested_;  ///< Global indices, grouped by the rank that wants them.
  Vector<T> sent_, received_;
};

}  // namespace quadriga::sparse
