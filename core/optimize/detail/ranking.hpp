#pragma once

#include "quadriga/core/optimize/detail/islands.hpp"
#include "quadriga/core/optimize/detail/merit.hpp"

namespace quadriga::optimize::detail {

/// The place of item `own` among `count` merits, best first. Ties keep their order.
KOKKOS_INLINE_FUNCTION int place_among(Merit const* merits, int count, int own) {
  Merit const merit = merits[own];
  int place = 0;
  int j = 0;
  // Only in the stretch that holds the item itself does each comparison have to ask which side it is on.
  constexpr int stretch = 16;
  for (; j + stretch <= count; j += stretch) {
    Merit const bound = merit + (j + stretch <= own ? 1 : 0);
    for (int k = 0; k < stretch; ++k) place += merits[j + k] < bound ? 1 : 0;
  }
  for (int k = own / stretch * stretch; k < own && k < j; ++k) place += merits[k] == merit ? 1 : 0;
  for (; j < count; ++j) place += merits[j] < merit + (j < own ? 1 : 0) ? 1 : 0;
  return place;
}

/// Ranks the members of each island again and again, on the device and with no allocation. Ties keep their order.
class Ranking {
 public:
  explicit Ranking(Islands const& islands);

  /// Takes a merit for each held member. Afterwards order()[first + place] is the number, within its island, of the
  /// member at that place. Asynchronous.
  void sort(Exec const& exec, Merit const* merits) const;
  [[nodiscard]] int* order() const { return orders_.data(); }

  static constexpr double bytes_per_member = 2 * (sizeof(Merit) + sizeof(int));

 private:
  Islands islands_;
  Vector<Merit> merits_;  ///< Two sets, like `orders_`, which the passes use in turn.
  Vector<int> orders_;
};

}  // namespace quadriga::optimize::detail
