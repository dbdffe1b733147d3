// What the CUDA forms of the Legendre sums share.
#pragma once

#include "quadriga/core/runtime/detail/check_cuda.hpp"
#include "quadriga/core/sphere/legendre/legendre.hpp"

namespace quadriga::sphere::detail::warps {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xffffffff;

/// The pairs that start together.
constexpr int group = 4 * warp_size;

__device__ inline int least_in_warp(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(whole_warp, value);
#else
  for (int distance = 1; distance < warp_size; distance *= 2) {
    value = min(value, __shfl_xor_sync(whole_warp, value, distance));
  }
  return value;
#endif
}

/// A lane's recurrences, on every 32nd pair from its first. Each is zero until its start.
template <int Pairs>
struct Recurrences {
  __device__ Recurrences(RecurrenceTables const& tables, int warp_first, bool polar)
      : first(warp_first + static_cast<int>(threadIdx.x)), end(tables.pairs) {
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
    for (int r = 0; r < Pairs; ++r) start[r] = order.start(pair(r));
#pragma unroll
    for (int r = 0; r < Pairs; ++r) {
      if (start[r] == k) state[r] = order.state[pair(r)];
      if (start[r] > k) next = min(next, start[r]);
    }
    return least_in_warp(next);
  }

  __device__ void advance(int r, Step const& step) {
    state[r] = {state[r].current, fma(fma(step.a, argument[r], step.b), state[r].current, state[r].previous)};
  }

  int first, end;
  double argument[Pairs];
  State state[Pairs]{};
};

/// Lane 4 s + c has part c of the sum of step s in a chunk, and adds it to the terms.
/// Many warps add to one term, so the last bits of a result vary between runs.
struct Unfolding {
  __device__ Unfolding(OrderTables const& order, int chunk) {
    Fold const& fold = order.fold[chunk + threadIdx.x / 4];
    bool const odd = (threadIdx.x & 2) != 0;
    own = *(odd ? &fold.odd : &fold.even);
    next = odd ? 0 : fold.next;
  }

  /// In the first lanes, `carried` is what the chunk before adds to this one's first term.
  __device__ void add(OrderTables const& order, int chunk, double sum, Complex* terms, double& carried) const {
    int const lane = static_cast<int>(threadIdx.x);
    double const from_before = __shfl_sync(whole_warp, sum * next, (lane + warp_size - 4) % warp_size);
    if (2 * chunk + lane / 2 < order.terms) {
      atomicAdd(reinterpret_cast<double*>(terms) + 4 * chunk + lane, fma(sum, own, lane < 4 ? carried : from_before));
    }
    carried = from_before;
  }

  double own, next;
};

/// A launch's second axis cannot count every slot, so its third goes on from there.
constexpr int most_block_rows = 32768;

__device__ inline int block_row() { return static_cast<int>(blockIdx.z * most_block_rows + blockIdx.y); }

/// Blocks start in order, so the long recurrences, of low orders near the equator, come first.
template <class Kernel, class... Arguments>
void launch(std::string const& label, Exec const& exec, Kernel kernel, Index columns, Index rows, int block_warps,
            Arguments const&... arguments) {
  Region const region(label);
  dim3 const blocks(static_cast<unsigned>(columns),
                    static_cast<unsigned>(rows < most_block_rows ? rows : most_block_rows),
                    static_cast<unsigned>(ceil_div(rows, most_block_rows)));
  kernel<<<blocks, dim3(warp_size, block_warps), 0, exec.cuda_stream()>>>(arguments...);
  quadriga::detail::check_cuda(cudaGetLastError(), label.c_str());
}

/// The sums of several fields, as matrix products.
void synthesize_several(Exec const& exec, RecurrenceTables const& tables, Terms<Complex const> const& terms,
                        OrderPhases const& phases);
void accumulate_several(Exec const& exec, RecurrenceTables const& tables, OrderPhases const& phases,
                        Terms<Complex> const& terms);

}  // namespace quadriga::sphere::detail::warps
