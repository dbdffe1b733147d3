// The shape of kernel that most work outside the Legendre sums takes.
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

}  // namespace quadriga::sphere::detail
