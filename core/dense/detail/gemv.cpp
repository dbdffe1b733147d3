#include "quadriga/core/dense/gemv.hpp"

#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/hints.hpp"
#include "quadriga/core/device/reduce.hpp"

namespace quadriga::dense {
namespace {

/// The side of the square tiles of a Hermitian block. A team takes one on or below the diagonal.
constexpr int tile = 64;

/// Sets sums[J][i] to the part of y_i that comes from the columns of tile J, for the tile's rows and its mirror's.
template <class T>
struct TileProduct {
  using W = Wide<T>;
  /// A team's threads stand in `down` lines of `across`. On a CPU, `lanes` sums for each row make a vector.
  static constexpr int across = team_size(32), down = team_size(4), own_columns = tile / across;
  static constexpr int lanes = runs_on_host ? 8 : 1, row_sums = across * lanes;
  static constexpr int scratch_elements = tile * (row_sums + 1) + down * tile;

  MatrixView<T> a;
  T const* x;
  W* sums;

  /// With `Whole`, the tile lies inside the block.
  template <bool Whole>
  KOKKOS_INLINE_FUNCTION void multiply(Team const& team, Index top, Index left, W* by_row, W* by_column) const {
    int const line = team.team_rank() / across, place = team.team_rank() % across;
    W x_own[own_columns], column_sums[own_columns] = {};
    for (int c = 0; c < own_columns; ++c) {
      Index const column = left + place + c * across;
      x_own[c] = Whole || column < a.width ? x[column] : T(0);
    }
    constexpr int in_flight = runs_on_host ? 1 : 8;
    for (int first = line; first < tile; first += in_flight * down) {
      T values[in_flight][own_columns];
      for (int r = 0; r < in_flight; ++r) {
        for (int c = 0; c < own_columns; ++c) {
          Index const row = top + first + r * down, column = left + place + c * across;
          values[r][c] = Whole || (row < a.height && column < a.width) ? a.values[row * a.stride + column] : T(0);
        }
      }
      for (int r = 0; r < in_flight; ++r) {
        int const row = first + r * down;
        W const x_row = Whole || top + row < a.height ? x[top + row] : T(0);
        W row_sum[lanes] = {};
        for (int c = 0; c < own_columns; c += lanes) {
          for (int lane = 0; lane < lanes; ++lane) row_sum[lane] += W(values[r][c + lane]) * x_own[c + lane];
        }
        for (int c = 0; c < own_columns; ++c) column_sums[c] += conjugate(W(values[r][c])) * x_row;
        for (int lane = 0; lane < lanes; ++lane) by_row[row * (row_sums + 1) + place * lanes + lane] = row_sum[lane];
      }
    }
    for (int c = 0; c < own_columns; ++c) by_column[line * tile + place + c * across] = column_sums[c];
  }

  KOKKOS_INLINE_FUNCTION void operator()(Team const& team) const {
    auto tile_row = Index((math::sqrt(8.0 * team.league_rank() + 1) - 1) / 2);
    Index const tile_column = team.league_rank() - tile_row * (tile_row + 1) / 2;
    Index const top = tile_row * tile, left = tile_column * tile;
    W* const by_row = Scratch<W>(team.team_scratch(0), scratch_elements).data();
    W* const by_column = by_row + tile * (row_sums + 1);
    top + tile <= a.height ? multiply<true>(team, top, left, by_row, by_column)
                           : multiply<false>(team, top, left, by_row, by_column);
    team.team_barrier();
    for (int k = team.team_rank(); k < 2 * tile; k += across * down) {
      W sum = 0;
      if (k < tile) {
        for (int part = 0; part < row_sums; ++part) sum += by_row[k * (row_sums + 1) + part];
        if (top + k < a.height) sums[tile_column * a.height + top + k] = sum;
      } else if (top != left) {
        for (int line = 0; line < down; ++line) sum += by_column[line * tile + k - tile];
        sums[tile_row * a.height + left + k - tile] = sum;
      }
    }
  }
};

}  // namespace

template <Scalar T>
void gemv(Exec const& exec, MatrixView<T> const& a, T const* x, bool add, Vector<T> const& y) {
  using W = Wide<T>;
  // A thread keeps several sums, which are a CPU's vector lanes and a GPU's loads in flight.
  constexpr int lanes = runs_on_host ? 16 : 4;
  if (a.height == 0) return;
  int const threads = team_size(a.width > 256 ? 128 : 32);
  Kokkos::parallel_for(
      "quadriga::dense::gemv"_label, teams(exec, a.height, threads), QUADRIGA_LAMBDA(Team const& team) {
        int const step = runs_on_host ? 1 : threads;
        T const* const row = a.values + team.league_rank() * a.stride;
        W sums[lanes] = {};
        Index j = team.team_rank();
        for (; j + Index{lanes - 1} * step < a.width; j += Index{lanes} * step) {
          for (int lane = 0; lane < lanes; ++lane) sums[lane] += W(row[j + lane * step]) * W(x[j + lane * step]);
        }
        W sum = 0;
        for (; j < a.width; j += step) sum += W(row[j]) * W(x[j]);
        for (W const part : sums) sum += part;
        team.team_reduce(Kokkos::Sum<W>(sum));
        if (team.team_rank() == 0) y(team.league_rank()) = T(add ? W(y(team.league_rank())) + sum : sum);
      });
}

template <Scalar T>
void add_magnitudes(Exec const& exec, MatrixView<T> const& a, MagnitudeProduct const& product, double const* x,
                    double* y) {
  if (a.height == 0) return;
  if (product.transposed) {
    constexpr Index chunk = 64;  // Of a column, for each thread.
    Kokkos::parallel_for(
        "quadriga::dense::add_column_magnitudes"_label, range(exec, ceil_div(a.height, chunk) * a.width),
        QUADRIGA_LAMBDA(Index k) {
          Index const j = k % a.width, first = k / a.width * chunk;
          double sum = 0;
          for (Index i = first; i < first + chunk && i < a.height; ++i) {
            sum += product.of(magnitude(a.values[i * a.stride + j])) * x[i];
          }
          device::atomic_add(y + j, sum);
        });
    return;
  }
  Kokkos::parallel_for(
      "quadriga::dense::add_row_magnitudes"_label, teams(exec, a.height, a.width > 256 ? 128 : 32),
      QUADRIGA_LAMBDA(Team const& team) {
        T const* const row = a.values + team.league_rank() * a.stride;
        double sum = 0;
        for (Index j = team.team_rank(); j < a.width; j += team.team_size())
          sum += product.of(magnitude(row[j])) * x[j];
        team.team_reduce(Kokkos::Sum<double>(sum));
        if (team.team_rank() == 0) y[team.league_rank()] += sum;
      });
}

template <Scalar T>
Vector<Wide<T>> plan_hemv(Exec const& exec, MatrixView<T> const& a) {
  if (a.height < 8 * tile) return {};
  Index const differences = device::sum_over(
      exec, "quadriga::dense::compare_with_adjoint"_label, a.height * a.width, KOKKOS_LAMBDA(Index k) {
        Index const i = k / a.width, j = k % a.width;
        return j > i || a.values[i * a.stride + j] == conjugate(a.values[j * a.stride + i]) ? 0 : 1;
      });
  return allocate<Wide<T>>("quadriga::dense::tile_sums"_label,
                           differences > 0 ? 0 : ceil_div(a.width, tile) * a.height);
}

template <Scalar T>
void hemv(Exec const& exec, MatrixView<T> const& a, T const* x, Vector<Wide<T>> const& workspace, Vector<T> const& y) {
  using Kernel = TileProduct<T>;
  using W = Wide<T>;
  Index const tiles = ceil_div(a.height, tile), height = a.height;
  auto policy = teams(exec, tiles * (tiles + 1) / 2, Kernel::across * Kernel::down);
  policy.set_scratch_size(0, Kokkos::PerTeam(Scratch<W>::shmem_size(Kernel::scratch_elements)));
  Kokkos::parallel_for("quadriga::dense::multiply_tiles"_label, policy, Kernel{a, x, workspace.data()});

  constexpr int lanes = team_size(8), rows_per_team = team_size(16);
  Kokkos::parallel_for(
      "quadriga::dense::add_tiles"_label, Teams<>(exec, ceil_div(height, rows_per_team), rows_per_team, lanes),
      QUADRIGA_LAMBDA(Team const& team) {
        Index const row = Index{team.league_rank()} * rows_per_team + team.team_rank();
        if (row >= height) return;
        W sum = 0;
        Kokkos::parallel_reduce(
            Kokkos::ThreadVectorRange(team, int(tiles)), [&](int k, W& part) { part += workspace(k * height + row); },
            sum);
        Kokkos::single(Kokkos::PerThread(team), [&] { y(row) = T(sum); });
      });
}

#define QUADRIGA_INSTANTIATE(T)                                                                                     \
  template void gemv(Exec const&, MatrixView<T> const&, T const*, bool, Vector<T> const&);                          \
  template void add_magnitudes(Exec const&, MatrixView<T> const&, MagnitudeProduct const&, double const*, double*); \
  template Vector<Wide<T>> plan_hemv(Exec const&, MatrixView<T> const&);                                            \
  template void hemv(Exec const&, MatrixView<T> const&, T const*, Vector<Wide<T>> const&, Vector<T> const&);
QUADRIGA_EACH_SCALAR(QUADRIGA_INSTANTIATE)
#undef QUADRIGA_INSTANTIATE

}  // namespace quadriga::dense
