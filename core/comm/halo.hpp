#pragma once

#include "quadriga/core/comm/exchange.hpp"

namespace quadriga::sparse {

/// Fetches, again and again, the same elements of a distributed vector from the ranks that own them.
template <class T>
class Halo {
 public:
  /// `wanted` holds ascending global indices into a vector that is split by `shares`. Collective.
  Halo(Context const& context, Partition const& shares, Vector<Index> const& wanted);

  /// Sends the elements of `share` that others want. Kernels launched before finish() overlap the messages. Collective.
  void start(ConstVector<T> const& share);

  /// The wanted elements, in order.
  [[nodiscard]] ConstVector<T> finish();

  /// The other direction. contributions() gives a zero for each wanted element, and add_to_owners() adds what they have
  /// become to those elements of the owners' `share`. Collective.
  [[nodiscard]] Vector<T> contributions();
  void add_to_owners(Vector<T> const& share);

 private:
  Context const* context_;
  Exchange exchange_;
  Index first_;
  Partition incoming_, outgoing_;
  Vector<Index> requested_;  ///< Global indices, grouped by the rank that wants them.
  Vector<T> sent_, received_;
};

}  // namespace quadriga::sparse
