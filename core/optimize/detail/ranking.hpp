#pragma once

#include "quadriga/core/runtime/vector.hpp"

namespace quadriga::optimize::detail {

template <class T>
struct alignas(2 * sizeof(T)) Ranked {
  T merit;  ///< Never NaN.
  std::int32_t index;
};

/// Sorts the same number of merits again and again, on the device and with no allocation. Ties keep their order.
template <class T>
class Ranking {
 public:
  explicit Ranking(Index count);

  /// Where to put the merits.
  [[nodiscard]] Vector<T> const& merits() const { return merits_; }

  /// Returns them with their indices, best first. Asynchronous.
  [[nodiscard]] ConstVector<Ranked<T>> sort(Exec const& exec) const;

 private:
  Vector<T> merits_;
  Vector<Ranked<T>> sorted_, spare_;
};

}  // namespace quadriga::optimize::detail
