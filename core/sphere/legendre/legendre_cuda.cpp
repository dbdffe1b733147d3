// The Legendre sums of one field on CUDA. A warp takes one slot on a run of ring pairs, and each lane keeps several
// pairs in registers, so that nearly every instruction is a fused multiply-add. Warps never wait for another.
#include "quadriga/core/sphere/legendre/warps_cuda.hpp"

namespace quadriga::sphere::detail {
namespace warps {
namespace {

/// What one lane loads of a step.
struct LoadedStep {
  __device__ LoadedStep(OrderTables const& order, Complex const* all_terms, int k)
      : step(order.step[min(k, order.steps)]), fold(order.fold[min(k, order.steps)]), terms(order, all_terms, k) {}

  Step step;
  Fold fold;
  StepTerms terms;
};

/// Each lane folds the terms of one step, and shared memory hands them to all lanes. A block's warps take neighbouring
/// slots. The next steps are loaded while these are summed.
template <int Pairs, int Warps, int Blocks>
__global__ void __launch_bounds__(Warps* warp_size, Blocks)
    sum_degrees(RecurrenceTables const tables, Terms<Complex const> const field, OrderPhases const phases) {
  __shared__ double2 shared[Warps][warp_size][3];
  auto* const staged = shared[threadIdx.y];
  int const lane = static_cast<int>(threadIdx.x), first = static_cast<int>(blockIdx.x) * Pairs * warp_size;
  int const slot = block_row() * Warps + static_cast<int>(threadIdx.y);
  if (slot >= tables.slots) return;
  OrderTables const order = tables.order(slot);
  Complex const* const terms = field.of(order, 0);
  bool const polar = tables.pair[first].is_polar();

  Recurrences<Pairs> mine(tables, first, polar);
  double sums[Pairs][4]{};
  if (int k = mine.admit(order, -1); k < order.steps) {
    LoadedStep loaded(order, terms, k + lane);
    for (int next_start = mine.admit(order, k); k < order.steps;) {
      Step const own = loaded.step.in_form(polar);
      Parts const parts = loaded.terms.folded(order, loaded.fold);
      staged[lane][0] = {own.a, own.b};
      staged[lane][1] = {parts.even.real(), parts.even.imag()};
      staged[lane][2] = {parts.odd.real(), parts.odd.imag()};
      __syncwarp();
      loaded = LoadedStep(order, terms, k + warp_size + lane);
      for (int chunk = 0; chunk < warp_size && k < order.steps; chunk += chunk_steps, k += chunk_steps) {
        if (k == next_start) next_start = mine.admit(order, k);
#pragma unroll
        for (int s = 0; s < chunk_steps; ++s) {
          double2 const step = staged[chunk + s][0], even = staged[chunk + s][1], odd = staged[chunk + s][2];
#pragma unroll
          for (int r = 0; r < Pairs; ++r) {
            double const p = mine.state[r].current;
            sums[r][0] = fma(p, even.x, sums[r][0]);
            sums[r][1] = fma(p, even.y, sums[r][1]);
            sums[r][2] = fma(p, odd.x, sums[r][2]);
            sums[r][3] = fma(p, odd.y, sums[r][3]);
            mine.advance(r, {step.x, step.y});
          }
        }
      }
      __syncwarp();
    }
  }
  PairRows rows[Pairs];
  double cos[Pairs];
#pragma unroll
  for (int r = 0; r < Pairs; ++r) {
    rows[r] = phases.rows[mine.pair(r)];
    cos[r] = tables.pair[mine.pair(r)].cos;
  }
  Column const column = phases.column(tables, slot, 0);
#pragma unroll
  for (int r = 0; r < Pairs; ++r) {
    if (mine.exists(r)) column.store(rows[r], cos[r], {{sums[r][0], sums[r][1]}, {sums[r][2], sums[r][3]}});
  }
}

// Summing over lanes would cost five shuffles for each of a chunk's 32 sums. Instead every exchange halves the number
// of sums that a lane holds, which leaves lane 4 s + c with part c of step s, after one shuffle for each sum.

/// Puts part c in place c ^ (lane % 4), so that the first two exchanges need not choose what to send.
__device__ void arrange(Parts const& parts, double (&places)[4]) {
  bool const swap_within = (threadIdx.x & 1) != 0, swap_between = (threadIdx.x & 2) != 0;
  Complex const first = swap_between ? parts.odd : parts.even, second = swap_between ? parts.even : parts.odd;
  places[0] = swap_within ? first.imag() : first.real();
  places[1] = swap_within ? first.real() : first.imag();
  places[2] = swap_within ? second.imag() : second.real();
  places[3] = swap_within ? second.real() : second.imag();
}

/// Takes `Steps` steps on a lane's first `Active` pairs. Returns one of their sums, taken over 4 * Steps lanes.
template <int Steps, int Active, int Pairs>
__device__ __forceinline__ double sum_steps(Recurrences<Pairs>& mine, double const (&parts)[Pairs][4],
                                            Step const* steps) {
  if constexpr (Steps == 1) {
    Step const step = *steps;
    double sums[4]{};
#pragma unroll
    for (int r = 0; r < Active; ++r) {
#pragma unroll
      for (int place = 0; place < 4; ++place) sums[place] = fma(mine.state[r].current, parts[r][place], sums[place]);
      mine.advance(r, step);
    }
    double const kept = sums[0] + __shfl_xor_sync(whole_warp, sums[1], 1);
    double const sent = sums[2] + __shfl_xor_sync(whole_warp, sums[3], 1);
    return kept + __shfl_xor_sync(whole_warp, sent, 2);
  } else {
    double const early = sum_steps<Steps / 2, Active>(mine, parts, steps);
    double const late = sum_steps<Steps / 2, Active>(mine, parts, steps + Steps / 2);
    bool const keeps_late = (threadIdx.x & (2 * Steps)) != 0;
    return (keeps_late ? late : early) + __shfl_xor_sync(whole_warp, keeps_late ? early : late, 2 * Steps);
  }
}

template <int Pairs, int Blocks>
__global__ void __launch_bounds__(warp_size, Blocks)
    sum_rings(RecurrenceTables const tables, OrderPhases const phases, Terms<Complex> const field) {
  static_assert(4 * chunk_steps == warp_size);
  __shared__ Step staged[chunk_steps];
  int const lane = static_cast<int>(threadIdx.x), first = static_cast<int>(blockIdx.x) * Pairs * warp_size;
  int const slot = block_row();
  if (slot >= tables.slots) return;
  OrderTables const order = tables.order(slot);
  bool const polar = tables.pair[first].is_polar();

  Recurrences<Pairs> mine(tables, first, polar);
  int k = mine.admit(order, -1);
  if (k == order.steps) return;
  Column const column = phases.column(tables, slot, 0);
  double parts[Pairs][4];
  int all_active = order.steps;  // The half of the pairs that is nearer to the pole mostly starts later.
#pragma unroll
  for (int r = 0; r < Pairs; ++r) {
    int const pair = mine.pair(r), start = mine.exists(r) ? order.start(pair) : order.steps;
    Parts const loaded = column.load(phases.rows[pair], tables.pair[pair].cos, phases.weight(pair));
    arrange(start < order.steps ? loaded : Parts{}, parts[r]);
    if (2 * r >= Pairs) all_active = min(all_active, start);
  }
  all_active = least_in_warp(all_active);

  Complex* const terms = field.of(order, 0);
  double carried = 0;
  Step ahead = order.step[k + lane % chunk_steps];
  while (k < order.steps) {
    for (int const stop = mine.admit(order, k); k < stop; k += chunk_steps) {
      if (lane < chunk_steps) staged[lane] = ahead.in_form(polar);
      __syncwarp();
      ahead = order.step[k + chunk_steps + lane % chunk_steps];
      Unfolding const unfolding(order, k);
      double const sum = k < all_active ? sum_steps<chunk_steps, Pairs / 2>(mine, parts, staged)
                                        : sum_steps<chunk_steps, Pairs>(mine, parts, staged);
      __syncwarp();
      unfolding.add(order, k, sum, terms, carried);
    }
  }
}

template <int Pairs, int Warps, int Blocks>
void synthesize_one(Exec const& exec, RecurrenceTables const& tables, Terms<Complex const> const& terms,
                    OrderPhases const& phases) {
  launch("quadriga::sphere::sum_degrees"_label, exec, sum_degrees<Pairs, Warps, Blocks>,
         ceil_div(tables.pairs, Pairs * warp_size), ceil_div(tables.slots, Warps), Warps, tables, terms, phases);
}

template <int Pairs, int Blocks>
void accumulate_one(Exec const& exec, RecurrenceTables const& tables, OrderPhases const& phases,
                    Terms<Complex> const& terms) {
  launch("quadriga::sphere::sum_rings"_label, exec, sum_rings<Pairs, Blocks>, ceil_div(tables.pairs, Pairs * warp_size),
         tables.slots, 1, tables, phases, terms);
}

// The shapes are the fastest of those measured on an H100 from lmax 1023 to 4095. Summing over rings takes more pairs
// for each lane, to spread the cost of its shuffles, once there are enough to keep the device busy.

void synthesize(Exec const& exec, RecurrenceTables const& tables, Terms<Complex const> const& terms,
                OrderPhases const& phases) {
  if (terms.fields > 1) return synthesize_several(exec, tables, terms, phases);
  (tables.pairs <= 2 * warp_size ? synthesize_one<2, 2, 8> : synthesize_one<4, 4, 3>)(exec, tables, terms, phases);
}

void accumulate(Exec const& exec, RecurrenceTables const& tables, OrderPhases const& phases,
                Terms<Complex> const& terms) {
  if (terms.fields > 1) return accumulate_several(exec, tables, phases, terms);
  if (tables.pairs <= 2 * warp_size) return accumulate_one<2, 16>(exec, tables, phases, terms);
  (tables.pairs < 32 * warp_size ? accumulate_one<4, 12> : accumulate_one<8, 8>)(exec, tables, phases, terms);
}

}  // namespace
}  // namespace warps

LegendreKernels native_legendre() { return {warps::group, warps::synthesize, warps::accumulate}; }

}  // namespace quadriga::sphere::detail
