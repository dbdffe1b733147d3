// What the Legendre sums on CUDA's FP64 tensor cores share.
#pragma once

#include "quadriga/core/sphere/legendre/warp_recurrences.hpp"

namespace quadriga::sphere::detail::warps {

__device__ inline int own_lane() { return static_cast<int>(threadIdx.x % warp_size); }
__device__ inline int own_warp() { return static_cast<int>(threadIdx.x / warp_size); }

/// A lane's place in a tile.
__device__ inline int quad() { return own_lane() / 4; }
__device__ inline int in_quad() { return own_lane() % 4; }

/// c (16 x 8) += a (16 x 4) b (4 x 8). With q = quad() and i = in_quad(), a lane has a(q, i) as `upper`, a(q + 8, i) as
/// `lower` and b(i, q), and then c(q, 2i), c(q, 2i + 1), c(q + 8, 2i) and c(q + 8, 2i + 1).
__device__ __forceinline__ void multiply_add(double upper, double lower, double b, double (&c)[4]) {
#if __CUDA_ARCH__ >= 900
  asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
               : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
               : "d"(upper), "d"(lower), "d"(b));
#elif __CUDA_ARCH__ >= 800
  for (int half = 0; half < 2; ++half) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(c[2 * half]), "+d"(c[2 * half + 1])
                 : "d"(half == 0 ? upper : lower), "d"(b));
  }
#else
  __trap();  // Older devices take the portable kernels.
#endif
}

/// The length of a step's row of values in shared memory. The padding spreads a tile over all banks.
template <int Pairs>
constexpr int value_row = Pairs* warp_size + 4;

/// The sums for one field or two.
void synthesize_few(Exec const& exec, RecurrenceTables const& tables, Terms<Complex const> const& terms,
                    OrderPhases const& phases);
void accumulate_few(Exec const& exec, RecurrenceTables const& tables, OrderPhases const& phases,
                    Terms<Complex> const& terms);

}  // namespace quadriga::sphere::detail::warps
