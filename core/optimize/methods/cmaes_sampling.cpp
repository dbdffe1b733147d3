// How CMA-ES draws a generation.
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/optimize/methods/cmaes_strategy.hpp"
#include "quadriga/core/optimize/methods/team.hpp"

namespace quadriga::optimize::detail::cmaes {
namespace {

/// A block draws, shapes and measures one panel of a strip of samples. It goes down the panel a tile of rows at a time,
/// with z and a tile of the factor in shared memory. A thread takes a band of the tile's rows for `width` samples.
template <class T>
struct Sampler {
  static constexpr int width = runs_on_host ? 2 * abreast : 1, lanes = runs_on_host ? 1 : 32, strip = width * lanes;
  static constexpr int height = coordinates_per_draw, bands = runs_on_host ? 1 : 8, threads = bands * lanes;
  static constexpr int tile_rows = bands * height, tile_columns = 32;

  struct Row {
    Side<T> side;
    double mean, variance;
    int variable;
  };

  struct Shared {
    union {
      alignas(16) double tile[tile_columns][tile_rows];
      double measures[2][threads][width];  ///< At the end.
    };
    Row rows[tile_rows];
    float z[largest_full_covariance][strip];
  };

  /// What a thread has: `count` samples from `first_sample` on, and the rows from `band` on of each tile.
  struct Part {
    int island, first_row, band, lane, first_sample, count;
  };

  Strategy<T> strategy;
  int strips, panels;

  /// The rows from `top` on, and the columns from `left` on. A diagonal factor is a single column.
  KOKKOS_FORCEINLINE_FUNCTION void stage_tile(int thread, int island, int top, int left, Shared& shared) const {
    Shape const& shape = strategy.shape;
    double const* const factor = strategy.factor(island) + top;
    int const columns = shape.full ? lesser(shape.n, top + tile_rows) - left : 1;
    QUADRIGA_UNROLL
    for (int first = 0; first < tile_rows * tile_columns; first += threads) {
      int const r = (first + thread) % tile_rows, c = (first + thread) / tile_rows;
      if (runs_on_host && c >= round_up(columns, height)) break;
      shared.tile[c][r] = c < columns && top + r < shape.n ? factor[(left + c) * shape.rows + r] : 0;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void stage_rows(int thread, int island, int top, Shared& shared) const {
    for (int r = thread; r < tile_rows && top + r < strategy.shape.n; r += threads) {
      int const variable = strategy.variables[top + r];
      shared.rows[r] = {strategy.step.box[variable], strategy.mean(island)[top + r], strategy.variance(island, top + r),
                        variable};
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void draw(Part const& part, RandomStream const& stream, int top, Shared& shared,
                                        double (&squares)[width]) const {
    int const n = strategy.shape.n, draws = (n + height - 1) / height;
    float* const stored = strategy.z(part.island, top) + part.first_sample;
    for (int k = 0; k < width; ++k) {
      RandomBits const bits = random_bits(stream.seed, (stream.member + k) * draws + top / height, stream.iteration);
      NormalPair const one(bits.word[0], bits.word[1]), other(bits.word[2], bits.word[3]);
      float const normals[height] = {one.first, one.second, other.first, other.second};
      QUADRIGA_UNROLL
      for (int r = 0; r < height; ++r) {
        shared.z[top - part.first_row + r][part.lane + k] = normals[r];
        if (top + r >= n || k >= part.count) continue;
        stored[Index{r} * strategy.shape.samples + k] = normals[r];
        squares[k] = std::fma(double(normals[r]), double(normals[r]), squares[k]);
      }
    }
  }

  /// The factor is 0 above its diagonal.
  KOKKOS_FORCEINLINE_FUNCTION void multiply(Part const& part, int top, int left, Shared const& shared,
                                            double (&y)[height][width]) const {
    if (!strategy.shape.full) {
      QUADRIGA_UNROLL
      for (int r = 0; r < height; ++r) {
        for (int k = 0; k < width; ++k)
          y[r][k] = shared.tile[0][part.band + r] * shared.z[top - part.first_row + r][part.lane + k];
      }
      return;
    }
    for (int first = 0; first < tile_columns && left + first <= top; first += height) {
      QUADRIGA_UNROLL
      for (int c = 0; c < height; ++c) {
        double z[width];
        for (int k = 0; k < width; ++k) z[k] = shared.z[left + first + c][part.lane + k];
        QUADRIGA_UNROLL
        for (int r = 0; r < height; ++r) {
          QUADRIGA_INDEPENDENT
          for (int k = 0; k < width; ++k) y[r][k] = std::fma(shared.tile[first + c][part.band + r], z[k], y[r][k]);
        }
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void place(Part const& part, int top, Shared const& shared, double sigma,
                                         double const (&y)[height][width], double (&strayed)[width]) const {
    Islands const& islands = strategy.step.islands;
    int const first = islands.first(part.island) + part.first_sample;
    double* const stored = strategy.y(part.island, top) + part.first_sample;
    for (int k = 0; k < width && k < part.count; ++k) {
      T const* const migrant = strategy.step.migrant(part.island, first + k);
      bool const owns = islands.owns(first + k);
      QUADRIGA_UNROLL
      for (int r = 0; r < height; ++r) {
        if (top + r >= strategy.shape.n) continue;
        Row const& row = shared.rows[part.band + r];
        double const scaled = std::fma(sigma, y[r][k], row.mean), outside = math::fabs(scaled) - 1;
        T const drawn = T(std::fma(scaled, double(row.side.half_width), double(row.side.middle)));
        stored[Index{r} * strategy.shape.samples + k] = y[r][k];
        if (outside > 0) strayed[k] += outside * outside / row.variance;
        if (!owns) continue;
        strategy.points(first + k - islands.first_own, row.variable) =
            row.side.confine(migrant != nullptr ? migrant[row.variable] : drawn);
      }
    }
  }

  KOKKOS_FUNCTION void operator()(device::Block const& block, Shared& shared) const {
    Islands const& islands = strategy.step.islands;
    int const n = strategy.shape.n, thread = block.thread;
    int const which = panels == 1 ? int(block.index) : int(block.index) / panels;
    int const panel = int(block.index) - which * panels, island = islands.count == 1 ? 0 : which / strips;
    int const lane = thread % lanes * width, first_sample = (which - island * strips) * strip + lane;
    Part const part{island,       panel * largest_full_covariance,    thread / lanes * height, lane,
                    first_sample, islands.size(island) - first_sample};
    RandomStream const stream = strategy.step.stream(islands.first(island) + first_sample);
    double const sigma = strategy.spreads[island].sigma, quartiles = strategy.spreads[island].quartiles;
    double squares[width] = {}, strayed[width] = {};
    for (int tile = part.first_row; tile < lesser(part.first_row + largest_full_covariance, n); tile += tile_rows) {
      int const top = tile + part.band;
      bool const has_work = top < n && part.count > 0;
      double y[height][width] = {};
      for (int left = 0; left <= (strategy.shape.full ? tile : 0); left += tile_columns) {
        if (tile > part.first_row) block.sync();
        stage_tile(thread, island, tile, left, shared);
        if (left == 0) stage_rows(thread, island, tile, shared);
        if (left == 0 && has_work) draw(part, stream, top, shared, squares);
        block.sync();
        if (has_work) multiply(part, top, left, shared, y);
      }
      if (has_work) place(part, top, shared, sigma, y, strayed);
    }
    block.sync();
    for (int k = 0; k < width; ++k) {
      shared.measures[0][thread][k] = squares[k];
      shared.measures[1][thread][k] = strayed[k];
    }
    block.sync();
    for (int k = 0; k < width && k < part.count && thread < lanes; ++k) {
      for (int band = 1; band < bands; ++band) {
        squares[k] += shared.measures[0][band * lanes + thread][k];
        strayed[k] += shared.measures[1][band * lanes + thread][k];
      }
      bool const is_drawn = strategy.step.migrant(island, islands.first(island) + first_sample + k) == nullptr;
      strategy.squares(island, panel)[first_sample + k] = is_drawn ? squares[k] + 1e-30 : 0;
      strategy.penalties(island, panel)[first_sample + k] =
          is_drawn && strayed[k] > 0 ? 3 * quartiles * (strayed[k] / (sigma * sigma * n)) : 0;
    }
  }
};

}  // namespace

template <class T>
void draw_samples(Exec const& exec, Strategy<T> const& strategy) {
  using Kernel = Sampler<T>;
  Islands const& islands = strategy.step.islands;
  int const panels = strategy.shape.panels(), strips = int(ceil_div(islands.size(0), Kernel::strip));
  device::launch_blocks<typename Kernel::Shared, Kernel::threads, 3>(
      exec, "quadriga::optimize::draw_samples"_label, {Index{islands.count} * strips * panels, Kernel::threads},
      Kernel{strategy, strips, panels});
  if (panels == 1) return;
  Kokkos::parallel_for(
      "quadriga::optimize::sum_panels"_label, teams(exec, islands.members(), 32), QUADRIGA_LAMBDA(Team const& team) {
        int const island = strategy.step.islands.of(team.league_rank());
        int const sample = team.league_rank() - strategy.step.islands.first(island);
        double const square = team_sum(team, panels, [&](int p) { return strategy.squares(island, p)[sample]; });
        double const penalty = team_sum(team, panels, [&](int p) { return strategy.penalties(island, p)[sample]; });
        if (team.team_rank() != 0) return;
        strategy.squares(island)[sample] = square;
        strategy.penalties(island)[sample] = penalty;
      });
}

template void draw_samples(Exec const&, Strategy<float> const&);
template void draw_samples(Exec const&, Strategy<double> const&);

}  // namespace quadriga::optimize::detail::cmaes
