// The memory of limited-memory BFGS (Liu and Nocedal, Math. Programming 45, 1989), for one team.
#pragma once

#include "quadriga/core/optimize/methods/team.hpp"

namespace quadriga::optimize::detail {

/// Every thread has its own copy of this, and they all stay the same. Vectors are shared out by share_out().
template <int Most>
struct Curvature {
  int kept = 0, newest = 0;
  double scale = 1;  ///< Of the inverse Hessian that the pairs correct.
  double inverse_products[Most];

  /// Room for `capacity` pairs of a step and the change of the gradient over it, of `n` numbers each.
  struct Pairs {
    double* data;
    int n, capacity;

    [[nodiscard]] KOKKOS_INLINE_FUNCTION double* step(int pair) const { return data + Index{2} * pair * n; }
    [[nodiscard]] KOKKOS_INLINE_FUNCTION double* change(int pair) const { return step(pair) + n; }
  };

  /// Learns from the move from `old_x` to `x`. Where the function curves downwards, it lengthens the next step instead.
  KOKKOS_INLINE_FUNCTION void learn(Team const& team, Pairs const& pairs, double const* old_x, double const* x,
                                    double const* old_gradient, double const* gradient) {
    double const product =
        team_sum(team, pairs.n, [&](int i) { return (x[i] - old_x[i]) * (gradient[i] - old_gradient[i]); });
    if (!(product > 0)) {
      scale *= 2;
      return;
    }
    newest = kept == 0 || newest + 1 == pairs.capacity ? 0 : newest + 1;
    kept += kept < pairs.capacity ? 1 : 0;
    double *const step = pairs.step(newest), *const change = pairs.change(newest);
    share_out(team, pairs.n, [&](int i) {
      step[i] = x[i] - old_x[i];
      change[i] = gradient[i] - old_gradient[i];
    });
    inverse_products[newest] = 1 / product;
    scale = product / team_sum(team, pairs.n, [&](int i) { return change[i] * change[i]; });
  }

  /// Sets `direction` to the quasi-Newton step.
  KOKKOS_INLINE_FUNCTION void steer(Team const& team, Pairs const& pairs, double const* gradient,
                                    double* direction) const {
    auto const pair_of = [&](int age) { return newest >= age ? newest - age : newest - age + pairs.capacity; };
    double shares[Most];
    share_out(team, pairs.n, [&](int i) { direction[i] = -gradient[i]; });
    for (int age = 0; age < kept; ++age) {
      double const *const step = pairs.step(pair_of(age)), *const change = pairs.change(pair_of(age));
      double const share =
          inverse_products[pair_of(age)] * team_sum(team, pairs.n, [&](int i) { return step[i] * direction[i]; });
      share_out(team, pairs.n, [&](int i) { direction[i] -= share * change[i]; });
      shares[age] = share;
    }
    double const factor = scale;
    share_out(team, pairs.n, [&](int i) { direction[i] *= factor; });
    for (int age = kept - 1; age >= 0; --age) {
      double const *const step = pairs.step(pair_of(age)), *const change = pairs.change(pair_of(age));
      double const share = shares[age] - inverse_products[pair_of(age)] *
                                             team_sum(team, pairs.n, [&](int i) { return change[i] * direction[i]; });
      share_out(team, pairs.n, [&](int i) { direction[i] += share * step[i]; });
    }
  }
};

/// 0 if `move` would push `place` out of its range.
KOKKOS_INLINE_FUNCTION double unless_blocked(double move, double place, double lower, double upper) {
  return (move < 0 && place <= lower) || (move > 0 && place >= upper) ? 0 : move;
}

}  // namespace quadriga::optimize::detail
