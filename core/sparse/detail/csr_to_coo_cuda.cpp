// Each block takes one stretch of the merge path. In shared memory it marks the entry at which each row starts,
// carries the marks forward, and stores 16 bytes a thread. It reads the offsets once and writes the rows once.
#include "quadriga/core/runtime/detail/check_cuda.hpp"
#include "quadriga/core/sparse/convert.hpp"
#include "quadriga/core/sparse/detail/merge_path.hpp"

namespace quadriga::sparse {
namespace {

constexpr int warp = 32, threads = 256, per_thread = 16;
constexpr int window = threads * per_thread;
/// A window starts on a 128-byte line of the output, so up to 31 of its entries are the previous block's.
constexpr int stretch = window - 32;
constexpr unsigned all_lanes = ~0U;

template <class T, int Count>
struct alignas(sizeof(T) * Count) Pack {
  T element[Count];
};

template <class Offset>
void find_stretches(Exec const& exec, Vector<Offset> const& offsets, Index steps, Index count, Index* first_rows) {
  Kokkos::parallel_for(
      "quadriga::sparse::find_stretches"_label, range(exec, count + 1), KOKKOS_LAMBDA(Index part) {
        first_rows[part] =
            detail::rows_ended(offsets.data(), length(offsets) - 1, part < count ? part * stretch : steps);
      });
}

template <class Offset, class Row>
__global__ void __launch_bounds__(threads, 6)
    expand_rows(Offset const* __restrict__ offsets, Index const* __restrict__ first_rows, Index row_count, Index steps,
                Index first_row, Row* __restrict__ rows) {
  constexpr int width = 16 / sizeof(Row), packs = per_thread / width;
  using Marks = Pack<unsigned short, width>;
  __shared__ __align__(16) unsigned short marks[window];  // Rows, counted from the stretch's first.
  __shared__ int last_of_warp[threads / warp];

  int const thread = threadIdx.x, lane = thread % warp;
  Index const step = Index{blockIdx.x} * stretch;
  Index const row = first_rows[blockIdx.x], last_row = first_rows[blockIdx.x + 1];
  Index const first = step - row;
  int const lead = reinterpret_cast<std::uintptr_t>(rows + first) % 128 / sizeof(Row);
  int const end = lead + static_cast<int>(min(step + stretch, steps) - last_row - first);
  if (end == lead) return;

  for (int i = thread; i < window / 8; i += threads) reinterpret_cast<uint4*>(marks)[i] = {};
  __syncthreads();
  int const later_rows = static_cast<int>(min(last_row, row_count - 1) - row);
  Offset const* const starts = offsets + row;
  constexpr int loads = 24 / sizeof(Offset);  // Of rows, in flight together.
  for (int done = 1 + thread; done <= later_rows; done += loads * threads) {
    Offset start[loads], stop[loads];
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      int const r = done + i * threads;
      start[i] = r <= later_rows ? starts[r] : 0;
      stop[i] = r <= later_rows ? starts[r + 1] : 0;
    }
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      int const place = lead + static_cast<int>(start[i] - first);
      if (start[i] < stop[i] && place < end) marks[place] = done + i * threads;
    }
  }
  __syncthreads();

  // Marks ascend, so the latest one is the largest.
  int const own = thread / warp * warp * per_thread + lane * width;
  int found[packs][width];
  int carry = 0;
#pragma unroll
  for (int p = 0; p < packs; ++p) {
    Marks const pack = *reinterpret_cast<Marks const*>(marks + own + p * warp * width);
    int latest = 0;
#pragma unroll
    for (int i = 0; i < width; ++i) found[p][i] = latest = max(latest, int{pack.element[i]});
    unsigned const marked_before = __ballot_sync(all_lanes, latest != 0) & ((1U << lane) - 1);
    int const nearest = __shfl_sync(all_lanes, latest, 31 - __clz(marked_before | 1));
    if (marked_before != 0) carry = nearest;
#pragma unroll
    for (int i = 0; i < width; ++i) found[p][i] = max(found[p][i], carry);
    carry = __shfl_sync(all_lanes, found[p][width - 1], warp - 1);
  }
  if (lane == 0) last_of_warp[thread / warp] = carry;
  __syncthreads();
  carry = 0;
  for (int w = 0; w < thread / warp; ++w) carry = max(carry, last_of_warp[w]);

  Row* const out = rows + first - lead;
  auto const base = static_cast<Row>(first_row + row);
#pragma unroll
  for (int p = 0; p < packs; ++p) {
    int const place = own + p * warp * width;
    Pack<Row, width> pack;
#pragma unroll
    for (int i = 0; i < width; ++i) pack.element[i] = base + max(found[p][i], carry);
    if (place >= lead && place + width <= end) {
      *reinterpret_cast<Pack<Row, width>*>(out + place) = pack;
    } else {
#pragma unroll
      for (int i = 0; i < width; ++i) {
        if (place + i >= lead && place + i < end) out[place + i] = pack.element[i];
      }
    }
  }
}

}  // namespace

template <class Offset, class Row>
void csr_to_coo(Exec const& exec, Vector<Offset> const& offsets, Vector<Row> const& rows, Index first_row,
                Workspace& workspace) {
  if (length(rows) == 0) return;
  Index const row_count = length(offsets) - 1, steps = row_count + length(rows), count = ceil_div(steps, stretch);
  auto* const first_rows = workspace.take<Index>(count + 1);
  find_stretches(exec, offsets, steps, count, first_rows);
  Region const region("quadriga::sparse::expand_rows"_label);
  expand_rows<<<static_cast<unsigned>(count), threads, 0, exec.cuda_stream()>>>(offsets.data(), first_rows, row_count,
                                                                                steps, first_row, rows.data());
  quadriga::detail::check_cuda(cudaGetLastError(), "quadriga::sparse::expand_rows");
}

template void csr_to_coo(Exec const&, Vector<std::int32_t> const&, Vector<std::int32_t> const&, Index, Workspace&);
template void csr_to_coo(Exec const&, Vector<std::int64_t> const&, Vector<std::int32_t> const&, Index, Workspace&);
template void csr_to_coo(Exec const&, Vector<std::int64_t> const&, Vector<std::int64_t> const&, Index, Workspace&);

}  // namespace quadriga::sparse
