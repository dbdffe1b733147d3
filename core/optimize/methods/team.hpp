// Loops and reductions of one team. Every thread calls them, and gets the same bits. On a GPU, a team has a
// multiple of 32 threads.
#pragma once

#include "quadriga/core/device/hints.hpp"
#include "quadriga/core/device/reduce.hpp"

namespace quadriga::optimize::detail {

/// Neighbouring elements that one thread works on together, so that a CPU can use its vector units.
inline constexpr int abreast = runs_on_host ? 4 : 1;

/// Calls `use(i)` for this thread's elements of [0, count). No call may write what another reads.
template <class Use>
KOKKOS_FORCEINLINE_FUNCTION void share_out(Team const& team, int count, Use const& use) {
  if constexpr (runs_on_host) {
    for (int i = 0; i < count; ++i) use(i);
  } else {
    for (int i = team.team_rank(); i < count; i += team.team_size()) use(i);
  }
}

/// The sum of term(i) over [0, count), with each element on the thread that share_out() gives it to.
template <class Term>
KOKKOS_FORCEINLINE_FUNCTION double team_sum(Team const& team, int count, Term const& term) {
  double sum = 0;
  if constexpr (runs_on_host) {
    constexpr int width = 2 * abreast;
    double sums[width] = {};
    int i = 0;
    for (; i + width <= count; i += width) {
      QUADRIGA_INDEPENDENT
      for (int k = 0; k < width; ++k) sums[k] += term(i + k);
    }
    for (; i < count; ++i) sum += term(i);
    for (int k = 0; k < abreast; ++k) sum += sums[k] + sums[k + abreast];
  } else {
    share_out(team, count, [&](int i) { sum += term(i); });
  }
  return device::team_reduce<Kokkos::Sum>(team, sum);
}

/// The largest of 0 and term(i).
template <class Term>
KOKKOS_FORCEINLINE_FUNCTION double team_max(Team const& team, int count, Term const& term) {
  double most = 0;
  share_out(team, count, [&](int i) {
    double const value = term(i);
    most = value > most ? value : most;
  });
  return device::team_reduce<Kokkos::Max>(team, most);
}

/// What the first level of scratch memory holds: under 48 KiB on a GPU, and under 32 KiB on a CPU.
inline constexpr Index most_fast_numbers = runs_on_host ? 4000 : 5600;

/// `count` teams, each with `numbers` doubles of scratch memory, which scratch_numbers() then gives.
inline Teams<> teams_with_scratch(Exec const& exec, Index count, int threads, Index numbers) {
  return teams(exec, count, threads)
      .set_scratch_size(numbers <= most_fast_numbers ? 0 : 1, Kokkos::PerTeam(Scratch<double>::shmem_size(numbers)));
}

KOKKOS_INLINE_FUNCTION double* scratch_numbers(Team const& team, Index numbers) {
  return Scratch<double>(team.team_scratch(numbers <= most_fast_numbers ? 0 : 1), numbers).data();
}

}  // namespace quadriga::optimize::detail
