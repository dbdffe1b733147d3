// What the kernels of CMA-ES share, and the steps of an iteration. All are asynchronous.
#pragma once

#include "quadriga/core/optimize/driver/evaluator.hpp"
#include "quadriga/core/optimize/methods/cmaes_constants.hpp"
#include "quadriga/core/optimize/methods/ranking.hpp"

namespace quadriga::optimize::detail::cmaes {

inline constexpr int largest_full_covariance = 256;
inline constexpr int samples_in_chunk = runs_on_host ? 1024 : 8192;

/// The scalars of one island.
struct Spread {
  double sigma;
  double quartiles;  ///< The distance between those of the last values.
  Fitness lowest_median;
  Index lowest_at, level_for;  ///< The last is the iterations in a row with hardly any difference in fitness.
  Index converged;             ///< The distribution then stays as it is.
};

/// The sizes of one island's arrays.
struct Shape {
  int n, rows;  ///< `rows` is n, padded. Matrices are stored by columns, and only their lower triangle counts.
  bool full;
  int samples;  ///< Padded.
  int chunks;   ///< In which a large population is summed, or 0.

  [[nodiscard]] KOKKOS_INLINE_FUNCTION int matrix() const { return full ? rows * n : rows; }
  /// The mean, two paths, the covariance and its factor.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index state() const { return Index{3} * rows + Index{2} * matrix(); }
  /// Ranges of variables, each of which is sampled by itself. A full covariance has one.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION int panels() const { return (n - 1) / largest_full_covariance + 1; }
  /// Weighted sums over the samples: of y, of z, and of y y^T.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index sums() const { return Index{2} * n + (full ? n * (n + 1) / 2 : n); }
  /// Rows of `samples`: y = factor z, the weights for the mean and the covariance, and two measures for each panel.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index draws() const { return (Index{n} + 2 + 2 * panels()) * samples; }
  /// The rows of z, which is drawn in single precision.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index normals() const { return Index{n} * samples; }
};

template <class T>
struct Strategy {
  Step<T> step;
  Shape shape;
  CmaesConstants constants;
  int const* variables;  ///< Those that are not fixed.
  double const* weights;
  Points<T> points;
  Fitness *fitnesses, *penalised;
  int* order;
  Spread* spreads;
  double *states, *all_sums, *all_draws;
  float* all_normals;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION double* mean(int island) const { return states + island * shape.state(); }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double* covariance(int island) const { return mean(island) + 3 * shape.rows; }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double* factor(int island) const { return covariance(island) + shape.matrix(); }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double variance(int island, int i) const {
    return covariance(island)[shape.full ? i * shape.rows + i : i];
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION float* z(int island, int i) const {
    return all_normals + island * shape.normals() + Index{i} * shape.samples;
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double* y(int island, int i) const {
    return all_draws + island * shape.draws() + Index{i} * shape.samples;
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double* mean_weights(int island) const { return y(island, shape.n); }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double* covariance_weights(int island) const { return y(island, shape.n + 1); }
  /// The squares of the lengths of z, and the penalties for lying outside the box. Panel 0 gets the sums over all.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double* squares(int island, int panel = 0) const {
    return y(island, shape.n + 2 + 2 * panel);
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double* penalties(int island, int panel = 0) const {
    return squares(island, panel) + shape.samples;
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION T const* migrant(int island) const {
    return step.migrant(island, step.islands.first(island + 1) - 1);
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double scaled(T const* point, int i) const {
    Side<T> const side = step.box[variables[i]];
    return side.half_width > 0 ? (double(point[variables[i]]) - side.middle) / side.half_width : 0;
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Fitness with_penalty(int island, int sample) const {
    Fitness const fitness = fitnesses[step.islands.first(island) + sample];
    double const penalty = penalties(island)[sample];
    return penalty > 0 && fitness < first_infeasible ? fitness_of(math::fmin(value_of(fitness) + penalty, 1e308))
                                                     : fitness;
  }

  /// A migrant, which was not drawn from the distribution, has no length and gets no weight.
  KOKKOS_INLINE_FUNCTION void weigh(int island, int sample, int place) const {
    double const square = squares(island)[sample], given = weights[place], weight = square > 0 ? given : 0;
    mean_weights(island)[sample] = weight > 0 ? weight : 0;
    covariance_weights(island)[sample] = weight < 0 ? weight * shape.n / square : weight;
  }
};

/// Sets z, y, the own points, and each sample's length and penalty.
template <class T>
void draw_samples(Exec const& exec, Strategy<T> const& strategy);

/// Orders each island's samples by their penalised fitnesses, and gives them the weights of their places.
template <class T>
void rank_samples(Exec const& exec, Strategy<T> const& strategy, Ranking const& ranking);

/// Makes the weighted sums, and notes each island's progress. `parts` has room for the sums of each chunk.
template <class T>
void sum_samples(Exec const& exec, Strategy<T> const& strategy, double* parts);

template <class T>
void adapt_distributions(Exec const& exec, Strategy<T> const& strategy);

}  // namespace quadriga::optimize::detail::cmaes
