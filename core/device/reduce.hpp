// Reductions on one rank: over a team, and over a range of indices. For a warp's, see warp.hpp.
#pragma once

#include <string>

#include "quadriga/core/device/backends/select.hpp"

namespace quadriga::device {

/// Combines a number from each thread of a team, and gives all the same bits. It is a barrier too. `Reducer` is
/// Kokkos::Sum, Min, Max or Prod. On a GPU the team has a multiple of 32 threads, and on a CPU one.
template <template <class, class> class Reducer, class T>
KOKKOS_FORCEINLINE_FUNCTION T team_reduce(Team const& team, T value) {
  return backend::team_reduce<Reducer<T, Kokkos::HostSpace>>(team, value);
}

namespace detail {

// Named functors, so that a term may be a QUADRIGA_LAMBDA.

template <class T, class Term>
struct AddTerm {
  KOKKOS_INLINE_FUNCTION void operator()(Index i, T& sum) const { sum += term(i); }
  Term term;
};

template <class T, class Term>
struct KeepLargest {
  KOKKOS_INLINE_FUNCTION void operator()(Index i, T& most) const { most = greater<T>(most, term(i)); }
  Term term;
};

}  // namespace detail

/// The sum of term(i) over [0, count). Waits for the device.
template <class T = Index, class Term>
T sum_over(Exec const& exec, std::string const& label, Index count, Term const& term) {
  T total = 0;
  Kokkos::parallel_reduce(label, range(exec, count), detail::AddTerm<T, Term>{term}, total);
  return total;
}

/// The largest term(i) over [0, count) that is not NaN, or the lowest T if there is none. Waits for the device.
template <class T = Index, class Term>
T max_over(Exec const& exec, std::string const& label, Index count, Term const& term) {
  T largest = Kokkos::reduction_identity<T>::max();
  if (count == 0) return largest;
  Kokkos::parallel_reduce(label, range(exec, count), detail::KeepLargest<T, Term>{term}, Kokkos::Max<T>(largest));
  return largest;
}

}  // namespace quadriga::device
