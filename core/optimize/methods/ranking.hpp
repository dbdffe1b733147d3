#pragma once

#include "quadriga/core/optimize/driver/fitness.hpp"
#include "quadriga/core/optimize/driver/islands.hpp"

namespace quadriga::optimize::detail {

/// The place of element `own` among `count` fitnesses, best first. Ties keep their order.
KOKKOS_INLINE_FUNCTION int place_among(Fitness const* fitnesses, int count, int own) {
  Fitness const fitness = fitnesses[own];
  int place = 0;
  int j = 0;
  // Only in the chunk that holds the element itself does each comparison have to ask which side it is on.
  constexpr int chunk = 16;
  for (; j + chunk <= count; j += chunk) {
    Fitness const bound = fitness + (j + chunk <= own ? 1 : 0);
    for (int k = 0; k < chunk; ++k) place += fitnesses[j + k] < bound ? 1 : 0;
  }
  for (int k = own / chunk * chunk; k < own && k < j; ++k) place += fitnesses[k] == fitness ? 1 : 0;
  for (; j < count; ++j) place += fitnesses[j] < fitness + (j < own ? 1 : 0) ? 1 : 0;
  return place;
}

/// Ranks the members of each island again and again, on the device and with no allocation. Ties keep their order.
class Ranking {
 public:
  explicit Ranking(Islands const& islands);

  /// Takes a fitness for each held member. Afterwards order()[first + place] is the number, within its island, of the
  /// member at that place. Asynchronous.
  void sort(Exec const& exec, Fitness const* fitnesses) const;
  [[nodiscard]] int* order() const { return orders_.data(); }

  static constexpr double bytes_per_member = 2 * (sizeof(Fitness) + sizeof(int));

 private:
  Islands islands_;
  Vector<Fitness> fitnesses_;  ///< Two sets, like `orders_`, which the passes use in turn.
  Vector<int> orders_;
};

}  // namespace quadriga::optimize::detail
