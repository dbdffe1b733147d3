// The two shapes of kernel that work outside the Legendre stage takes.
#pragma once

#include <string>

#include "quadriga/core/runtime/kernel.hpp"
#include "quadriga/core/runtime/kernel_lambda.hpp"

namespace quadriga::sphere::detail {

/// Calls visit(row, column) for each cell of a rectangle, with neighbouring columns on neighbouring threads.
/// Asynchronous.
template <class Visit>
void for_each_cell(std::string const& label, Exec const& exec, Index rows, Index columns, Visit const& visit) {
  constexpr int threads = 256, tile = 4 * threads;
  if (rows == 0 || columns == 0) return;
  int const width = static_cast<int>(columns), tiles = static_cast<int>(ceil_div(columns, tile));
  Kokkos::parallel_for(
      label, teams(exec, rows * tiles, threads), QUADRIGA_LAMBDA(Team const& team) {
        int const row = team.league_rank() / tiles, first = team.league_rank() % tiles * tile;
        int const end = first + tile < width ? first + tile : width;
        for (int column = first + team.team_rank(); column < end; column += team_size(threads)) visit(row, column);
      });
}

template <class Term>
struct AddTerm {
  KOKKOS_INLINE_FUNCTION void operator()(Index i, double& sum) const { sum += term(i); }
  Term term;
};

/// The sum of term(i) over this rank's [0, count). Waits for the device.
template <class Term>
double sum_of(std::string const& label, Exec const& exec, Index count, Term const& term) {
  double total = 0;
  Kokkos::parallel_reduce(label, range(exec, count), AddTerm<Term>{term}, total);
  return total;
}

}  // namespace quadriga::sphere::detail
