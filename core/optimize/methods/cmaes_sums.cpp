// How CMA-ES ranks a generation, and sums it with the weights of its places.
#include <limits>

#include "quadriga/core/optimize/methods/cmaes_strategy.hpp"
#include "quadriga/core/optimize/methods/team.hpp"

namespace quadriga::optimize::detail::cmaes {
namespace {

/// The sums of each chunk of a large population. One team makes a tile of them, and the teams of a chunk follow each
/// other, so that each sample comes from memory once.
template <class T>
void sum_chunks(Exec const& exec, Strategy<T> const& strategy, double* parts) {
  constexpr int edge = runs_on_host ? 4 : 6;
  int const n = strategy.shape.n, chunks = strategy.shape.chunks, bands = int(ceil_div(n, edge));
  int const tiles = bands * (bands + 3) / 2;
  Index const sums = strategy.shape.sums(), islands = strategy.step.islands.count;
  Kokkos::parallel_for(
      "quadriga::optimize::sum_sample_tiles"_label, teams(exec, islands * chunks * tiles, 128),
      QUADRIGA_LAMBDA(Team const& team) {
        int const island = team.league_rank() / tiles / chunks,
                  first = team.league_rank() / tiles % chunks * samples_in_chunk;
        int const count = lesser(samples_in_chunk, strategy.step.islands.size(island) - first);
        double* const part = parts + team.league_rank() / tiles * sums;
        // A band of rows has a tile for each band up to itself, and one more for the sums of y and z.
        int band = 0, other = team.league_rank() % tiles;
        while (other > band + 1) other -= 2 + band++;
        int const top = band * edge, left = other * edge;
        double total[edge][edge] = {};
        share_out(team, count, [&](int k) {
          double const weight =
              (other > band ? strategy.mean_weights(island) : strategy.covariance_weights(island))[first + k];
          double a[edge], b[edge];
          for (int r = 0; r < edge; ++r) a[r] = weight * strategy.y(island, lesser(top + r, n - 1))[first + k];
          if (other > band) {
            for (int r = 0; r < edge; ++r) {
              total[0][r] += a[r];
              total[1][r] += weight * strategy.z(island, lesser(top + r, n - 1))[first + k];
            }
            return;
          }
          for (int c = 0; c < edge; ++c) b[c] = strategy.y(island, lesser(left + c, n - 1))[first + k];
          for (int r = 0; r < edge; ++r) {
            for (int c = 0; c < edge; ++c) total[r][c] = std::fma(a[r], b[c], total[r][c]);
          }
        });
        QUADRIGA_UNROLL
        for (int e = 0; e < edge * edge; ++e) {
          int const r = e / edge, c = e % edge, i = top + r, j = left + c;
          if (other > band ? r > 1 || top + c >= n : i >= n || j > i) continue;
          double const sum = device::team_reduce<Kokkos::Sum>(team, total[r][c]);
          if (team.team_rank() == 0) part[other > band ? r * n + top + c : 2 * n + i * (i + 1) / 2 + j] = sum;
        }
      });
}

/// What an island's ranked fitnesses tell of its progress.
template <class T>
KOKKOS_INLINE_FUNCTION void watch_progress(Strategy<T> const& strategy, int island) {
  int const first = strategy.step.islands.first(island), size = strategy.step.islands.size(island);
  auto const fitness_at = [&](int place) { return strategy.penalised[first + strategy.order[first + place]]; };
  Spread spread = strategy.spreads[island];
  int upper = int(Index{size} * 3 / 4);
  Fitness const best = fitness_at(0), median = fitness_at(size / 2);
  Fitness low = fitness_at(upper / 3), high = fitness_at(upper);
  spread.level_for = are_level(best, high, 16 * std::numeric_limits<T>::epsilon()) ? spread.level_for + 1 : 0;
  while (upper > 0 && high >= first_infeasible) {
    upper /= 2;
    low = fitness_at(upper / 3);
    high = fitness_at(upper);
  }
  if (upper > 0) spread.quartiles = value_of(high) - value_of(low);
  if (median < spread.lowest_median) {
    spread.lowest_median = median;
    spread.lowest_at = strategy.step.iteration();
  }
  if (spread.converged == 0) strategy.spreads[island] = spread;
}

}  // namespace

/// In a small population a team for each sample counts those before it, which takes less time than a sort's launches.
template <class T>
void rank_samples(Exec const& exec, Strategy<T> const& strategy, Ranking const& ranking) {
  constexpr Index most_comparisons = runs_on_host ? 1 << 8 : 1 << 20;
  Islands const islands = strategy.step.islands;
  if (Index{islands.members()} * islands.size(0) <= most_comparisons) {
    return Kokkos::parallel_for(
        "quadriga::optimize::place_samples"_label, teams(exec, islands.members(), islands.smallest > 64 ? 256 : 64),
        QUADRIGA_LAMBDA(Team const& team) {
          int const member = team.league_rank(), island = islands.of(member), own = member - islands.first(island);
          Fitness const fitness = strategy.with_penalty(island, own);
          int place = 0;
          share_out(team, islands.size(island), [&](int other) {
            place += strategy.with_penalty(island, other) < fitness + (other < own ? 1 : 0) ? 1 : 0;
          });
          place = device::team_reduce<Kokkos::Sum>(team, place);
          if (team.team_rank() != 0) return;
          strategy.weigh(island, own, place);
          strategy.penalised[member] = fitness;
          strategy.order[islands.first(island) + place] = own;
        });
  }
  Kokkos::parallel_for(
      "quadriga::optimize::penalise_samples"_label, range(exec, islands.members()), QUADRIGA_LAMBDA(Index member) {
        int const island = islands.of(int(member));
        strategy.penalised[member] = strategy.with_penalty(island, int(member) - islands.first(island));
      });
  ranking.sort(exec, strategy.penalised);
  Kokkos::parallel_for(
      "quadriga::optimize::weigh_samples"_label, range(exec, islands.members()), QUADRIGA_LAMBDA(Index i) {
        int const island = islands.of(int(i));
        strategy.weigh(island, strategy.order[i], int(i) - islands.first(island));
      });
}

/// One team for each sum, and one more for each island that watches its progress.
template <class T>
void sum_samples(Exec const& exec, Strategy<T> const& strategy, double* parts) {
  if (strategy.shape.chunks > 0) sum_chunks(exec, strategy, parts);
  auto const sums = static_cast<int>(strategy.shape.sums());
  int const terms = strategy.shape.chunks > 0 ? strategy.shape.chunks : strategy.step.islands.smallest;
  Kokkos::parallel_for(
      "quadriga::optimize::sum_samples"_label,
      teams(exec, Index{strategy.step.islands.count} * (sums + 1), terms > 128 ? 128 : 32),
      QUADRIGA_LAMBDA(Team const& team) {
        int const island = team.league_rank() / (sums + 1), which = team.league_rank() % (sums + 1) - 1;
        int const n = strategy.shape.n, chunks = strategy.shape.chunks, size = strategy.step.islands.size(island);
        double const* const mean_weights = strategy.mean_weights(island);
        double sum = 0;
        if (which < 0) {
          if (team.team_rank() == 0) watch_progress(strategy, island);
          return;
        }
        if (chunks > 0) {
          sum =
              team_sum(team, chunks, [&](int chunk) { return parts[(Index{island} * chunks + chunk) * sums + which]; });
        } else if (which < n) {
          double const* const y = strategy.y(island, which);
          sum = team_sum(team, size, [&](int k) { return mean_weights[k] * y[k]; });
        } else if (which < 2 * n) {
          float const* const z = strategy.z(island, which - n);
          sum = team_sum(team, size, [&](int k) { return mean_weights[k] * z[k]; });
        } else {
          int const entry = which - 2 * n;  // By rows of the triangle.
          int const i = strategy.shape.full ? int((math::sqrt(8.0F * float(entry) + 2) - 1) / 2) : entry;
          int const j = strategy.shape.full ? entry - i * (i + 1) / 2 : entry;
          double const *const weights = strategy.covariance_weights(island), *const a = strategy.y(island, i),
                              *const b = strategy.y(island, j);
          sum = team_sum(team, size, [&](int k) { return weights[k] * a[k] * b[k]; });
        }
        if (team.team_rank() == 0) strategy.all_sums[Index{island} * sums + which] = sum;
      });
}

template void rank_samples(Exec const&, Strategy<float> const&, Ranking const&);
template void rank_samples(Exec const&, Strategy<double> const&, Ranking const&);
template void sum_samples(Exec const&, Strategy<float> const&, double*);
template void sum_samples(Exec const&, Strategy<double> const&, double*);

}  // namespace quadriga::optimize::detail::cmaes
