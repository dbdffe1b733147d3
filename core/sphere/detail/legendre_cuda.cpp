// The Legendre stage on CUDA. A warp takes one order on a run of ring pairs, and each lane keeps several pairs in
// registers, so that nearly every instruction is a fused multiply-add. Warps share nothing and never wait for another.
#include "quadriga/core/runtime/detail/check_cuda.hpp"
#include "quadriga/core/sphere/detail/legendre.hpp"

namespace quadriga::sphere::detail {
namespace {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xffffffff;

/// A launch's second axis cannot count every order, so its third goes on from there.
constexpr Index most_block_rows = 32768;

template <int Warps>
__device__ Index warp_slot() {
  return (blockIdx.z * most_block_rows + blockIdx.y) * Warps + threadIdx.y;
}

/// A lane's recurrences, on every 32nd pair from `first`. Each is zero until its start.
template <int Pairs>
struct Recurrences {
  __device__ Recurrences(RecurrenceTables const& tables, int warp_first)
      : first(warp_first + static_cast<int>(threadIdx.x)),
        end(tables.pairs),
        polar(tables.pair[warp_first].is_polar()) {
#pragma unroll
    for (int r = 0; r < Pairs; ++r) argument[r] = tables.pair[pair(r)].argument(polar);
  }

  /// Past the end this repeats the last pair, so that a lane's loads need no branch and are all in flight at once.
  __device__ int pair(int r) const { return min(first + r * warp_size, end - 1); }
  __device__ bool exists(int r) const { return first + r * warp_size < end; }

  /// Starts those that start at step k. Returns the next step at which any of the warp's does, or else the end.
  __device__ int admit(OrderTables const& order, int k) {
    int next = order.steps, start[Pairs];
#pragma unroll
    for (int r = 0; r < Pairs; ++r) {
      start[r] = order.start(pair(r));
    }
#pragma unroll
    for (int r = 0; r < Pairs; ++r) {
      if (start[r] == k) state[r] = order.state[pair(r)];
      if (start[r] > k) next = min(next, start[r]);
    }
#pragma unroll
    for (int distance = 1; distance < warp_size; distance *= 2) {
      next = min(next, __shfl_xor_sync(whole_warp, next, distance));
    }
    return next;
  }

  __device__ void advance(int r, Step const& step) {
    state[r] = {state[r].current, fma(fma(step.a, argument[r], step.b), state[r].current, state[r].previous)};
  }

  int first, end;
  bool polar;
  double argument[Pairs];
  State state[Pairs]{};
};

/// Each lane folds the coefficients of one step, and shared memory hands them to all lanes.
template <int Pairs, int Warps, int Blocks>
__global__ void __launch_bounds__(Warps* warp_size, Blocks)
    sum_degrees(RecurrenceTables const tables, Complex const* __restrict__ alm, OrderPhases const phases) {
  __shared__ double2 shared[Warps][warp_size][3];
  auto* const staged = shared[threadIdx.y];
  int const lane = static_cast<int>(threadIdx.x);
  Index const slot = warp_slot<Warps>();
  if (slot >= tables.share.orders()) return;
  OrderTables const order = tables.order(slot);
  alm += tables.share.first(slot);

  Recurrences<Pairs> mine(tables, static_cast<int>(blockIdx.x) * Pairs * warp_size);
  double sums[Pairs][4]{};
  for (int k = mine.admit(order, -1); k < order.steps;) {
    for (int const stop = mine.admit(order, k); k < stop;) {
      int const count = min(warp_size, stop - k);
      if (lane < count) {
        Step const step = order.step[k + lane].in_form(mine.polar);
        Parts const parts = fold_coefficients(order, alm, k + lane);
        staged[lane][0] = {step.a, step.b};
        staged[lane][1] = {parts.even.real(), parts.even.imag()};
        staged[lane][2] = {parts.odd.real(), parts.odd.imag()};
      }
      __syncwarp();
      for (int chunk = 0; chunk < count; chunk += chunk_steps) {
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
      k += count;
    }
  }
  PairRows rows[Pairs];
  double cos[Pairs];
#pragma unroll
  for (int r = 0; r < Pairs; ++r) {
    rows[r] = phases.rows[mine.pair(r)];
    cos[r] = tables.pair[mine.pair(r)].cos;
  }
#pragma unroll
  for (int r = 0; r < Pairs; ++r) {
    if (mine.exists(r)) phases.store(slot, rows[r], cos[r], {{sums[r][0], sums[r][1]}, {sums[r][2], sums[r][3]}});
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

/// Warps of the same order add to its coefficients atomically, so the last bits of a result vary between runs.
template <int Pairs, int Warps, int Blocks>
__global__ void __launch_bounds__(Warps* warp_size, Blocks)
    sum_rings(RecurrenceTables const tables, OrderPhases const phases, double const* weights, Complex* alm) {
  static_assert(4 * chunk_steps == warp_size);
  __shared__ Step shared[Warps][chunk_steps];
  Step* const staged = shared[threadIdx.y];
  int const lane = static_cast<int>(threadIdx.x);
  Index const slot = warp_slot<Warps>();
  if (slot >= tables.share.orders()) return;
  OrderTables const order = tables.order(slot);

  Recurrences<Pairs> mine(tables, static_cast<int>(blockIdx.x) * Pairs * warp_size);
  int k = mine.admit(order, -1);
  if (k == order.steps) return;
  double parts[Pairs][4];
#pragma unroll
  for (int r = 0; r < Pairs; ++r) {
    Parts const loaded = phases.load(slot, mine.pair(r), tables.pair[mine.pair(r)].cos, weights);
    bool const starts = order.start(mine.pair(r)) < order.steps;
    arrange(starts && mine.exists(r) ? loaded : Parts{}, parts[r]);
  }
  // The half of the pairs that is nearer to the pole starts later.
  int const middle = mine.first - lane + Pairs / 2 * warp_size;
  int const all_active = middle < tables.pairs ? order.start(middle) : order.steps;

  double* const target = reinterpret_cast<double*>(alm + tables.share.first(slot)) + lane;
  bool const odd = (lane & 2) != 0;
  double carried = 0;  // In the first lanes: what the chunk before adds to this one's first degree.
  Step ahead = order.step[k + lane % chunk_steps];
  while (k < order.steps) {
    for (int const stop = mine.admit(order, k); k < stop; k += chunk_steps) {
      if (lane < chunk_steps) staged[lane] = ahead.in_form(mine.polar);
      __syncwarp();
      ahead = order.step[k + chunk_steps + lane % chunk_steps];
      Fold const& fold = order.fold[k + lane / 4];
      double const own_factor = *(odd ? &fold.odd : &fold.even), next_factor = odd ? 0 : fold.next;
      double const sum = k < all_active ? sum_steps<chunk_steps, Pairs / 2>(mine, parts, staged)
                                        : sum_steps<chunk_steps, Pairs>(mine, parts, staged);
      __syncwarp();
      double const from_before = __shfl_sync(whole_warp, sum * next_factor, (lane + warp_size - 4) % warp_size);
      if (2 * k + lane / 2 < order.degrees) {
        atomicAdd(target + 4 * k, fma(sum, own_factor, lane < 4 ? carried : from_before));
      }
      carried = from_before;
    }
  }
}

/// The long recurrences, of low orders near the equator, come first. A block's warps take neighbouring orders.
template <int Pairs, int Warps, class Kernel, class... Arguments>
void launch(std::string const& label, Kernel kernel, Exec const& exec, RecurrenceTables const& tables,
            Arguments const&... arguments) {
  if (tables.share.orders() == 0) return;
  Region const region(label);
  Index const rows = ceil_div(tables.share.orders(), Warps);
  dim3 const blocks(static_cast<unsigned>(ceil_div(tables.pairs, Pairs * warp_size)),
                    static_cast<unsigned>(rows < most_block_rows ? rows : most_block_rows),
                    static_cast<unsigned>(ceil_div(rows, most_block_rows)));
  kernel<<<blocks, dim3(warp_size, Warps), 0, exec.cuda_stream()>>>(tables, arguments...);
  quadriga::detail::check_cuda(cudaGetLastError(), label.c_str());
}

// The shapes are the fastest of those measured on an H100 from lmax 1023 to 4095. Summing over rings takes more pairs
// for each lane, to spread the cost of its shuffles.
constexpr int group = 4 * warp_size;

void synthesize(Exec const& exec, RecurrenceTables const& tables, Complex const* alm, OrderPhases const& phases) {
  constexpr int pairs = group / warp_size, warps = 2;
  launch<pairs, warps>("quadriga::sphere::sum_degrees"_label, sum_degrees<pairs, warps, 8>, exec, tables, alm, phases);
}

void accumulate(Exec const& exec, RecurrenceTables const& tables, OrderPhases const& phases, double const* weights,
                Complex* alm) {
  constexpr int pairs = 2 * group / warp_size, warps = 1;
  launch<pairs, warps>("quadriga::sphere::sum_rings"_label, sum_rings<pairs, warps, 8>, exec, tables, phases, weights,
                       alm);
}

}  // namespace

LegendreKernels native_legendre() { return {group, synthesize, accumulate}; }

}  // namespace quadriga::sphere::detail
