// Atomics, loads and team reductions in plain Kokkos.
#pragma once

#include "quadriga/core/runtime/kernel.hpp"

namespace quadriga::device::backend {

using Word64 = KokkosAtomicWord64;

#define QUADRIGA_ATOMIC(name)                                \
  template <class Word>                                      \
  KOKKOS_INLINE_FUNCTION Word name(Word* place, Word word) { \
    return Kokkos::atomic_##name(place, word);               \
  }
QUADRIGA_ATOMIC(fetch_add)
QUADRIGA_ATOMIC(fetch_min)
QUADRIGA_ATOMIC(fetch_max)
QUADRIGA_ATOMIC(fetch_or)
QUADRIGA_ATOMIC(exchange)
#undef QUADRIGA_ATOMIC

template <class Word>
KOKKOS_INLINE_FUNCTION Word compare_exchange(Word* place, Word expected, Word word) {
  return Kokkos::atomic_compare_exchange(place, expected, word);
}

KOKKOS_INLINE_FUNCTION Word64 fetch_increment(Word64* counter) { return fetch_add(counter, Word64{1}); }

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_once(T const* place) {
  return *place;
}

template <class T>
KOKKOS_INLINE_FUNCTION T load_fresh(T const* place) {
  return *static_cast<T const volatile*>(place);
}

template <class Reducer, class T>
KOKKOS_FORCEINLINE_FUNCTION T team_reduce([[maybe_unused]] Team const& team, T value) {
  if constexpr (!runs_on_host) {
    team.team_reduce(Reducer(value));
    team.team_barrier();  // In Kokkos 3.4, the next reduction could overwrite this one's result before all have it.
  }
  return value;
}

}  // namespace quadriga::device::backend
