// The Cholesky factorisation of CMA-ES, by one team, inside a launch that is replayed.
//
// KokkosBatched has no dense Cholesky: 3.4 has none at all, and 4.7 only one for banded matrices on a single thread.
// Its TeamLU would give the factor for twice the arithmetic and twice the barriers; on one CPU core, bench-libraries
// found it 2 to 6 times slower at orders 16 to 256.
#pragma once

#include "quadriga/core/optimize/methods/team.hpp"

namespace quadriga::optimize::detail {

/// Sets the lower triangle of `factor` from that of the n x n `matrix`, unless it is too nearly singular. Both are
/// stored by columns of `rows` elements, a multiple of `abreast`, and `work` has room for n + 1 such columns. The
/// columns are scaled only at the end, so that each needs one barrier.
KOKKOS_INLINE_FUNCTION bool team_cholesky(Team const& team, int n, int rows, double const* matrix, double* work,
                                          double* factor) {
  double* const inverses = work + rows * n;
  share_out(team, rows * n, [&](int e) { work[e] = matrix[e]; });
  team.team_barrier();
  for (int j = 0; j < n; ++j) {
    share_out(team, rows / abreast - j / abreast, [&](int block) {
      int const first = (j / abreast + block) * abreast;
      double sums[abreast] = {};
      for (int k = 0; k < j; ++k) {
        double const multiple = work[k * rows + j] * inverses[k];
        QUADRIGA_INDEPENDENT
        for (int i = 0; i < abreast; ++i) sums[i] += work[k * rows + first + i] * multiple;
      }
      double const diagonal = block == 0 ? work[j * rows + j] : 0;
      for (int i = 0; i < abreast; ++i)
        work[j * rows + first + i] = first + i < j ? 0 : work[j * rows + first + i] - sums[i];
      if (block == 0) inverses[j] = work[j * rows + j] > 1e-15 * diagonal ? 1 / work[j * rows + j] : 0;
    });
    team.team_barrier();
  }
  if (team_max(team, n, [&](int j) { return inverses[j] > 0 ? 0 : 1; }) > 0) return false;
  share_out(team, rows * n, [&](int e) {
    if (e % rows >= e / rows) factor[e] = work[e] * math::sqrt(inverses[e / rows]);
  });
  return true;
}

}  // namespace quadriga::optimize::detail
