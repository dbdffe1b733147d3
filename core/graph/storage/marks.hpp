#pragma once
#include "quadriga/core/device/bits.hpp"
#include "quadriga/core/device/scan.hpp"

namespace quadriga::graph::detail {

/// A bitmap that knows how many marks come before each place, and so numbers the marked places at 3 bits for each.
struct Marks {
  Vector<std::uint32_t> words;
  Vector<Index> before;  ///< The marks in all earlier words, and last their total.

  [[nodiscard]] KOKKOS_FUNCTION bool has(Index place) const { return (words(place / 32) >> place % 32 & 1) != 0; }
  [[nodiscard]] KOKKOS_FUNCTION Index below(Index place) const {
    return before(place / 32) + device::popcount(words(place / 32) & ((1U << place % 32) - 1));
  }
};

inline Marks count_marks(Exec const& exec, Vector<std::uint32_t> const& words) {
  return {words, device::offsets_of(
                     exec, "quadriga::graph::count_marks"_label, length(words),
                     QUADRIGA_LAMBDA(Index i) { return device::popcount(words(i)); })};
}

}  // namespace quadriga::graph::detail
