// How CMA-ES moves its distributions.
#include <limits>

#include "quadriga/core/optimize/methods/cholesky.hpp"
#include "quadriga/core/optimize/methods/cmaes_strategy.hpp"

namespace quadriga::optimize::detail::cmaes {
namespace {

/// One block moves an island's distribution. Its time is mostly that of waiting, so few steps wait for another.
template <class T>
struct Adapter {
  static constexpr int threads = MatrixTile::threads, warps = threads / device::warp_size;

  struct Shared {
    CholeskyTiles tiles;
    double squares[warps], widest[warps];
  };

  Strategy<T> strategy;
  double log_fading, longest;  ///< Of the path for sigma: what an iteration keeps of it, and its limit while steady.

  /// Moves the mean and the path for sigma, and returns the square of that path's length.
  KOKKOS_FORCEINLINE_FUNCTION double move(device::Block const& block, int island, double sigma, T const* migrant,
                                          Shared& shared) const {
    CmaesConstants const& c = strategy.constants;
    int const n = strategy.shape.n;
    double const* const sums = strategy.all_sums + island * strategy.shape.sums();
    double *const mean = strategy.mean(island), *const sigma_path = mean + 2 * strategy.shape.rows, square = 0;
    for (int i = block.thread; i < n; i += threads) {
      double const walked = (1 - c.c_sigma) * sigma_path[i] + c.sigma_gain * sums[n + i];
      double const moved = mean[i] + sigma * sums[i], reach = 1 + 3 * sigma * math::sqrt(strategy.variance(island, i));
      mean[i] = migrant != nullptr ? strategy.scaled(migrant, i) : math::fmin(math::fmax(moved, -reach), reach);
      sigma_path[i] = walked;
      square += walked * walked;
    }
    device::Warp const warp(block);
    square = warp.sum(square);
    if (warp.leads()) shared.squares[block.thread / device::warp_size] = square;
    block.sync();
    square = 0;
    for (double const part : shared.squares) square += part;
    return square;
  }

  /// Variable i of the path for the covariance, after this iteration.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double next_path(int island, int i, bool steady) const {
    CmaesConstants const& c = strategy.constants;
    return (1 - c.c_c) * strategy.mean(island)[strategy.shape.rows + i] +
           (steady ? c.path_gain : 0) * strategy.all_sums[island * strategy.shape.sums() + i];
  }

  /// Updates the covariance, and returns the largest variance that this thread has set.
  KOKKOS_FORCEINLINE_FUNCTION double learn(device::Block const& block, int island, bool steady) const {
    CmaesConstants const& c = strategy.constants;
    int const n = strategy.shape.n, rows = strategy.shape.rows;
    double const* const sums = strategy.all_sums + island * strategy.shape.sums() + 2 * n;
    double const kept = 1 + (steady ? 0 : c.c_1 * c.c_c * (2 - c.c_c)) - c.c_1 - c.c_mu * c.weight_sum;
    double *const covariance = strategy.covariance(island), widest = 0;
    auto const updated = [&](int i, int j, double old, double sum) {
      return kept * old + c.c_1 * next_path(island, i, steady) * next_path(island, j, steady) + c.c_mu * sum;
    };
    for (int i = block.thread; i < n && !strategy.shape.full; i += threads) {
      double const variance = math::fmax(updated(i, i, covariance[i], sums[i]), covariance[i] / 4);
      covariance[i] = variance;
      strategy.factor(island)[i] = math::sqrt(variance);
      widest = greater(widest, variance);
    }
    for (int left = 0; left < n && strategy.shape.full; left += MatrixTile::edge) {
      for (int top = left; top < n; top += MatrixTile::edge) {
        MatrixTile tile(block, n - top, n - left);
        // With no tests, a GPU's loads are all under way at once. Entries that do not count repeat one that does.
        tile.at_least(0, MatrixTile::edge, [&](double& entry, int r, int k) {
          int const i = lesser(top + r, n - 1), j = lesser(left + k, i);
          entry = updated(i, j, covariance[j * rows + i], sums[i * (i + 1) / 2 + j]);
        });
        block.sync();
        tile.for_each([&](double entry, int r, int k) {
          if (top + r >= left + k) covariance[(left + k) * rows + top + r] = entry;
          if (top + r == left + k) widest = greater(widest, entry);
        });
      }
    }
    return widest;
  }

  KOKKOS_FUNCTION void operator()(device::Block const& block, Shared& shared) const {
    Shape const& shape = strategy.shape;
    CmaesConstants const& c = strategy.constants;
    Islands const& islands = strategy.step.islands;
    int const island = int(block.index), n = shape.n;
    Index const iteration = strategy.step.iteration();
    Spread const spread = strategy.spreads[island];
    T const* const migrant =
        strategy.step.migrant(island, islands.first(island) + strategy.order[islands.first(island)]);
    if (spread.converged != 0) return;
    // The path starts at 0, and so is shorter at first. A threshold needs few digits.
    double const warmth = -math::expm1(float(2 * log_fading * double(iteration + 1)));
    double const square = move(block, island, spread.sigma, migrant, shared);
    bool const steady = square < longest * longest * warmth;
    device::Warp const warp(block);
    double widest = warp.max(learn(block, island, steady));
    if (warp.leads()) shared.widest[block.thread / device::warp_size] = widest;
    block.sync();
    for (int i = block.thread; i < n; i += threads)
      strategy.mean(island)[shape.rows + i] = next_path(island, i, steady);
    // A large covariance changes slowly, and its factor may lag.
    bool const factors = shape.full && (n < 32 || iteration % (1 + n / 32) == 0);
    bool const singular = factors && !block_cholesky(block, n, shape.rows, strategy.covariance(island),
                                                     strategy.factor(island), shared.tiles);
    if (block.thread != threads - 1) return;
    for (double const part : shared.widest) widest = greater(widest, part);
    widest = math::sqrt(widest);
    double const change = c.c_sigma / c.d_sigma * (math::sqrt(square) / c.expected_norm - 1);
    double const sigma = math::fmin(spread.sigma * math::exp(math::fmin(1.0, change)), 1 / widest);
    strategy.spreads[island].sigma = sigma;
    strategy.spreads[island].converged = singular || spread.level_for >= 5 ||
                                         iteration - spread.lowest_at > c.patience ||
                                         !(sigma * widest > 1e-3 * std::numeric_limits<T>::epsilon());
  }
};

}  // namespace

template <class T>
void adapt_distributions(Exec const& exec, Strategy<T> const& strategy) {
  using Kernel = Adapter<T>;
  CmaesConstants const& c = strategy.constants;
  device::launch_blocks<typename Kernel::Shared>(
      exec, "quadriga::optimize::adapt_distributions"_label, {strategy.step.islands.count, Kernel::threads},
      Kernel{strategy, std::log1p(-c.c_sigma), (1.4 + 2.0 / (strategy.shape.n + 1)) * c.expected_norm});
}

template void adapt_distributions(Exec const&, Strategy<float> const&);
template void adapt_distributions(Exec const&, Strategy<double> const&);

}  // namespace quadriga::optimize::detail::cmaes
