#pragma once

#include "quadriga/core/runtime/kernel.hpp"

namespace quadriga::optimize::detail {

/// Combines a number from each thread of a team. `Reducer` is Kokkos::Sum, Min, Max or Prod. It is a barrier too.
template <template <class, class> class Reducer, class T>
KOKKOS_FORCEINLINE_FUNCTION T over_team([[maybe_unused]] Team const& team, T value) {
  if constexpr (!runs_on_host) {
    team.team_reduce(Reducer<T, Kokkos::HostSpace>(value));
    team.team_barrier();
  }
  return value;
}

}  // namespace quadriga::optimize::detail
