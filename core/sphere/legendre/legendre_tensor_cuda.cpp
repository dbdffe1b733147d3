// The Legendre sums of three or more fields on CUDA, as matrix products on FP64 tensor cores. A block takes one slot on
// a range of ring pairs. Its lanes run the recurrences once for all fields, and shared memory turns their values into
// tiles.
//
// A field has four columns: the real and imaginary parts of its two sums. With T tiles of 8 columns, column n of tile j
// is number n T + j of all, so that what a lane holds belongs to few fields.
#include "quadriga/core/sphere/legendre/tiles_cuda.hpp"

namespace quadriga::sphere::detail {
namespace warps {
namespace {

/// Runs a warp's recurrences through the chunk at step k, and stores their values as [step][pair].
template <int Pairs>
__device__ __forceinline__ void store_values(Recurrences<Pairs>& mine, OrderTables const& order, int k, int& next_start,
                                             Step const* steps, double* values) {
  if (k == next_start && k < order.steps) next_start = mine.admit(order, k);
  Step own[chunk_steps];
#pragma unroll
  for (int s = 0; s < chunk_steps; ++s) own[s] = steps[s];
#pragma unroll
  for (int s = 0; s < chunk_steps; ++s) {
#pragma unroll
    for (int r = 0; r < Pairs; ++r) {
      values[s * value_row<Pairs> + r * warp_size + own_lane()] = mine.state[r].current;
      mine.advance(r, own[s]);
    }
  }
}

/// The first step at which any warp of the block starts.
template <int Warps>
__device__ int least_in_block(int own) {
  __shared__ int of_warp[Warps];
  if (own_lane() == 0) of_warp[own_warp()] = own;
  __syncthreads();
#pragma unroll
  for (int warp = 0; warp < Warps; ++warp) own = min(own, of_warp[warp]);
  return own;
}

/// Which slot, pairs and fields a block has. Blocks of one slot and the same fields are neighbours.
template <int Tiles, int Pairs, int Warps>
struct BlockWork {
  static constexpr int fields = 2 * Tiles, pairs = Warps * Pairs * warp_size;

  __device__ BlockWork(RecurrenceTables const& tables, int column) {
    int const runs = (tables.pairs + pairs - 1) / pairs, block_first = column % runs * pairs;
    first_field = column / runs * fields;
    warp_first = block_first + own_warp() * Pairs * warp_size;
    polar = tables.pair[block_first].is_polar();
  }

  static BlockGrid grid_for(RecurrenceTables const& tables, int all_fields) {
    return {static_cast<unsigned>(ceil_div(tables.pairs, pairs) * ceil_div(all_fields, fields))};
  }

  int first_field, warp_first;
  bool polar;
};

/// What the phases of a warp's pairs need. Each lane loads that of its own pairs, and hands it to any lane.
template <int Pairs>
class PairFacts {
 public:
  struct Facts {
    PairRows rows;
    double cos, weight;
  };

  __device__ PairFacts(RecurrenceTables const& tables, OrderPhases const& phases, Recurrences<Pairs> const& mine) {
#pragma unroll
    for (int r = 0; r < Pairs; ++r) {
      own_[r] = {phases.rows[mine.pair(r)], tables.pair[mine.pair(r)].cos, phases.weight(mine.pair(r))};
    }
  }

  /// Of the warp's pair `first + offset`, which is in the same run of 32 as `first`. All lanes call this.
  __device__ Facts of(int first, int offset) const {
    Facts const& own = own_[first / warp_size];
    auto const take = [lane = first % warp_size + offset](auto value) { return __shfl_sync(~0U, value, lane); };
    return {{take(own.rows.north), take(own.rows.south)}, take(own.cos), take(own.weight)};
  }

  /// A phase is half of a sector of memory, and storing one that is not in the cache waits for the other half. So one
  /// slot in four fetches the phases of its neighbours while the sums are made, which takes a quarter off their time.
  __device__ void prefetch(Column const& column) const {
#pragma unroll
    for (int r = 0; r < Pairs; ++r) {
      asm volatile("prefetch.global.L2 [%0];" ::"l"(column.data + max(own_[r].rows.north, 0) * column.stride));
      asm volatile("prefetch.global.L2 [%0];" ::"l"(column.data + max(own_[r].rows.south, 0) * column.stride));
    }
  }

 private:
  Facts own_[Pairs];
};

/// Where an even column lies among a step's folded terms, so that a warp's loads of a tile fall on different banks.
template <int Tiles>
__device__ int place_in_row(int column) {
  return Tiles == 4 ? column / 4 * 2 + column % 4 * 8 : column;
}

/// sums (pairs x columns) += values (pairs x steps) folded terms (steps x columns). Rows q and q + 8 of a tile are the
/// pairs 2q and 2q + 1, so that one load brings both.
template <int Tiles, int Pairs, int Warps>
__device__ __forceinline__ void multiply_degrees(device::Block const& block, BlockGrid grid,
                                                 RecurrenceTables const& tables, Terms<Complex const> const& terms,
                                                 OrderPhases const& phases) {
  using Work = BlockWork<Tiles, Pairs, Warps>;
  constexpr int stage_steps = warp_size, term_row = 8 * Tiles + 4, warp_fields = Work::fields / Warps;
  static_assert(warp_fields * Warps == Work::fields);
  __shared__ alignas(16) double all_values[Warps][chunk_steps * value_row<Pairs>], folded[stage_steps * term_row];
  __shared__ Step steps[stage_steps];
  double* const values = all_values[own_warp()];
  int const slot = grid.row(block), lane = own_lane();
  Warp const lanes(block);
  Work const work(tables, grid.column(block));
  OrderTables const order = tables.order(slot);

  Recurrences<Pairs> mine(lanes, tables, work.warp_first, work.polar);
  int const warp_start = work.warp_first < tables.pairs ? mine.admit(order, -1) : order.steps;
  int next_start = warp_start, k = least_in_block<Warps>(warp_start);
  Fold fold;
  Step step;
  StepTerms loaded[warp_fields];
  auto const load = [&](int first_step) {
    int const own_step = min(first_step + lane, order.steps);
    fold = order.fold[own_step];
    step = order.step[own_step];
#pragma unroll
    for (int f = 0; f < warp_fields; ++f) {
      int const field = min(work.first_field + own_warp() * warp_fields + f, terms.fields - 1);
      loaded[f] = StepTerms(order, terms.of(order, field), own_step);
    }
  };
  if (k < order.steps) load(k);
  for (int field = work.first_field; slot % 4 == 0 && field < min(work.first_field + Work::fields, terms.fields);
       ++field) {
    PairFacts<Pairs>(tables, phases, mine).prefetch(phases.column(tables, slot, field));
  }
  if (k == next_start && k < order.steps) next_start = mine.admit(order, k);

  double sums[2 * Pairs][Tiles][4]{};
  while (k < order.steps) {
    __syncthreads();
    if (own_warp() == 0) steps[lane] = step.in_form(work.polar);
#pragma unroll
    for (int f = 0; f < warp_fields; ++f) {
      Parts const parts = loaded[f].folded(order, fold);
      auto* const row = reinterpret_cast<Complex*>(folded + lane * term_row);
      int const n = 4 * (own_warp() * warp_fields + f);
      row[place_in_row<Tiles>(n) / 2] = parts.even;
      row[place_in_row<Tiles>(n + 2) / 2] = parts.odd;
    }
    __syncthreads();
    load(k + stage_steps);
    for (int chunk = 0; chunk < stage_steps && k < order.steps; chunk += chunk_steps, k += chunk_steps) {
      if (k < warp_start) continue;
      store_values(mine, order, k, next_start, steps + chunk, values);
      __syncwarp();
#pragma unroll
      for (int s = 0; s < chunk_steps; s += 4) {
        double const* const row = folded + (chunk + s + in_quad()) * term_row;
        double b[Tiles];
#pragma unroll
        for (int j = 1; j < Tiles; j += 2) {
          double2 const two = *reinterpret_cast<double2 const*>(row + place_in_row<Tiles>(quad() * Tiles + j - 1));
          b[j - 1] = two.x;
          b[j] = two.y;
        }
#pragma unroll
        for (int tile = 0; tile < 2 * Pairs; ++tile) {
          double2 const a =
              reinterpret_cast<double2 const*>(values + (s + in_quad()) * value_row<Pairs>)[8 * tile + quad()];
#pragma unroll
          for (int j = 0; j < Tiles; ++j) multiply_add(a.x, a.y, b[j], sums[tile][j]);
        }
      }
      __syncwarp();
    }
  }

  PairFacts<Pairs> const facts(tables, phases, mine);
  auto const store = [&](int tile, int row, int field, Parts const& parts) {
    auto const pair = facts.of(16 * tile, 2 * quad() + row);
    if (work.warp_first + 16 * tile + 2 * quad() + row < tables.pairs && work.first_field + field < terms.fields) {
      phases.column(tables, slot, work.first_field + field).store(pair.rows, pair.cos, parts);
    }
  };
#pragma unroll
  for (int tile = 0; tile < 2 * Pairs; ++tile) {
    auto const& c = sums[tile];
#pragma unroll
    for (int i = 0; i < Tiles; ++i) {
      int const row = i % 2, field = i / 2;
      auto const part = [&](int n) { return c[(4 * field + n) % Tiles][2 * row + (4 * field + n) / Tiles]; };
      store(tile, row, in_quad() * Tiles / 2 + field, {{part(0), part(1)}, {part(2), part(3)}});
    }
  }
}

/// Where a field's sums over 16 steps start in shared memory. The gaps keep a warp's stores on different banks.
template <int Tiles>
__device__ int sums_of_field(int field) {
  int const holder = 2 * field / Tiles;
  return 64 * field + 2 * (holder % 2) + 8 * (holder / 2);
}

/// sums (steps x columns) = values (steps x pairs) weighted phases (pairs x columns), of which the last stay in
/// registers. The warps' sums meet in shared memory, where each warp adds up those of some fields.
template <int Tiles, int Pairs, int Warps>
__device__ __forceinline__ void multiply_rings(device::Block const& block, BlockGrid grid,
                                               RecurrenceTables const& tables, OrderPhases const& phases,
                                               Terms<Complex> const& terms) {
  using Work = BlockWork<Tiles, Pairs, Warps>;
  constexpr int stage_steps = 2 * chunk_steps, warp_fields = (Work::fields + Warps - 1) / Warps;
  __shared__ alignas(16) double all_values[Warps][stage_steps * value_row<Pairs>];
  __shared__ Step all_steps[Warps][stage_steps];
  double* const values = all_values[own_warp()];  // And later the warp's sums.
  Step* const steps = all_steps[own_warp()];
  int const slot = grid.row(block), lane = own_lane();
  Warp const lanes(block);
  Work const work(tables, grid.column(block));
  OrderTables const order = tables.order(slot);

  Recurrences<Pairs> mine(lanes, tables, work.warp_first, work.polar);
  int const warp_start = work.warp_first < tables.pairs ? mine.admit(order, -1) : order.steps;
  PairFacts<Pairs> const facts(tables, phases, mine);
  int next_start = warp_start, k = least_in_block<Warps>(warp_start);
  if (k == order.steps) return;
  Step ahead = order.step[k + lane % stage_steps];

  double b[8 * Pairs][Tiles]{};
  if (warp_start < order.steps) {
    Column const column = phases.column(tables, slot, min(work.first_field + quad() * Tiles / 4, terms.fields - 1));
    unsigned starting[Pairs];
#pragma unroll
    for (int r = 0; r < Pairs; ++r) {
      starting[r] = __ballot_sync(~0U, mine.exists(r) & (order.start(mine.pair(r)) < order.steps));
    }
    if (k == warp_start) next_start = mine.admit(order, k);
#pragma unroll
    for (int tile = 0; tile < 8 * Pairs; ++tile) {
      auto const pair = facts.of(4 * tile, in_quad());
      Parts const parts = column.load(pair.rows, pair.cos, pair.weight);
      bool const counts = (starting[tile / 8] >> (4 * tile % warp_size + in_quad()) & 1) != 0;
#pragma unroll
      for (int j = 0; j < Tiles; ++j) {
        int const n = (quad() * Tiles + j) % 4;
        Complex const part = n < 2 ? parts.even : parts.odd;
        b[tile][j] = !counts ? 0 : n % 2 == 0 ? part.real() : part.imag();
      }
    }
  }

  double carried[warp_fields]{};
  for (; k < order.steps; k += stage_steps) {
    if (lane < stage_steps) steps[lane] = ahead.in_form(work.polar);
    __syncwarp();
    ahead = order.step[min(k + stage_steps + lane % stage_steps, order.steps)];
    Unfolding const unfoldings[2]{{lanes, order, k}, {lanes, order, k + chunk_steps}};
    double sums[Tiles][4]{};
    if (k + stage_steps > warp_start) {
      store_values(mine, order, k, next_start, steps, values);
      store_values(mine, order, k + chunk_steps, next_start, steps + chunk_steps,
                   values + chunk_steps * value_row<Pairs>);
      __syncwarp();
      double const* const upper = values + quad() * value_row<Pairs> + in_quad();
#pragma unroll
      for (int tile = 0; tile < 8 * Pairs; ++tile) {
        double const early = upper[4 * tile], late = upper[chunk_steps * value_row<Pairs> + 4 * tile];
#pragma unroll
        for (int j = 0; j < Tiles; ++j) multiply_add(early, late, b[tile][j], sums[j]);
      }
      __syncwarp();
    }
#pragma unroll
    for (int i = 0; i < 2 * Tiles; ++i) {
      int const row = i % 2, own = i / 2 * 2, n = 2 * in_quad() * Tiles + own;
      *reinterpret_cast<double2*>(values + sums_of_field<Tiles>(n / 4) + 4 * (quad() + 8 * row) + n % 4) = {
          sums[own % Tiles][2 * row + own / Tiles], sums[(own + 1) % Tiles][2 * row + (own + 1) / Tiles]};
    }
    __syncthreads();
    double totals[warp_fields][2]{};
#pragma unroll
    for (int i = 0; i < 2 * warp_fields; ++i) {
      int const field = own_warp() + i / 2 * Warps;
      if (field >= Work::fields) continue;
#pragma unroll
      for (int warp = 0; warp < Warps; ++warp) {
        totals[i / 2][i % 2] += all_values[warp][sums_of_field<Tiles>(field) + i % 2 * warp_size + lane];
      }
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 2 * warp_fields; ++i) {
      int const field = own_warp() + i / 2 * Warps;
      if (field >= Work::fields || work.first_field + field >= terms.fields) continue;
      unfoldings[i % 2].add(lanes, order, k + i % 2 * chunk_steps, totals[i / 2][i % 2],
                            terms.of(order, work.first_field + field), carried[i / 2]);
    }
  }
}

template <int Tiles, int Pairs, int Warps, int Blocks>
void synthesize_tiles(Exec const& exec, RecurrenceTables const& tables, Terms<Complex const> const& terms,
                      OrderPhases const& phases) {
  BlockGrid const grid = BlockWork<Tiles, Pairs, Warps>::grid_for(tables, terms.fields);
  device::launch_blocks<device::Unshared, Warps * warp_size, Blocks>(
      exec, "quadriga::sphere::multiply_degrees"_label, {Index{grid.columns} * tables.slots, Warps * warp_size},
      QUADRIGA_LAMBDA(device::Block const& block, device::Unshared&) {
        multiply_degrees<Tiles, Pairs, Warps>(block, grid, tables, terms, phases);
      });
}

template <int Tiles, int Pairs, int Warps, int Blocks>
void accumulate_tiles(Exec const& exec, RecurrenceTables const& tables, OrderPhases const& phases,
                      Terms<Complex> const& terms) {
  BlockGrid const grid = BlockWork<Tiles, Pairs, Warps>::grid_for(tables, terms.fields);
  device::launch_blocks<device::Unshared, Warps * warp_size, Blocks>(
      exec, "quadriga::sphere::multiply_rings"_label, {Index{grid.columns} * tables.slots, Warps * warp_size},
      QUADRIGA_LAMBDA(device::Block const& block, device::Unshared&) {
        multiply_rings<Tiles, Pairs, Warps>(block, grid, tables, phases, terms);
      });
}

bool has_tensor_cores(Exec const& exec) { return device::api::properties_of(exec).major >= 8; }

// The shapes are the fastest of those measured on an H100 and an H200 from lmax 1023 to 2047. Each takes 4 or 8 fields.

void synthesize_any(Exec const& exec, RecurrenceTables const& tables, Terms<Complex const> const& terms,
                    OrderPhases const& phases) {
  if (!has_tensor_cores(exec)) return portable_legendre().synthesize(exec, tables, terms, phases);
  if (terms.fields <= 2) return synthesize_few(exec, tables, terms, phases);
  if (terms.fields <= 4) return synthesize_tiles<2, 2, 2, 6>(exec, tables, terms, phases);
  (tables.pairs > 16 * warp_size ? synthesize_tiles<4, 2, 4, 2> : synthesize_tiles<4, 1, 4, 3>)(exec, tables, terms,
                                                                                                phases);
}

void accumulate_any(Exec const& exec, RecurrenceTables const& tables, OrderPhases const& phases,
                    Terms<Complex> const& terms) {
  if (!has_tensor_cores(exec)) return portable_legendre().accumulate(exec, tables, phases, terms);
  if (terms.fields <= 2) return accumulate_few(exec, tables, phases, terms);
  if (terms.fields <= 4) return accumulate_tiles<2, 2, 2, 6>(exec, tables, phases, terms);
  accumulate_tiles<4, 1, 4, 3>(exec, tables, phases, terms);
}

}  // namespace
}  // namespace warps

LegendreKernels native_legendre() { return {portable_legendre().group, warps::synthesize_any, warps::accumulate_any}; }

}  // namespace quadriga::sphere::detail
