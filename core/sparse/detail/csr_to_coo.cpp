// Each block takes one chunk of the merge path. In shared memory it marks the entry at which each row starts, carries
// the marks forward, and stores 16 bytes a thread. It reads the offsets once and writes the rows once.
#include "quadriga/core/device/hints.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/sparse/convert.hpp"
#include "quadriga/core/sparse/detail/merge_path.hpp"

namespace quadriga::sparse {
namespace {

template <class T, int Count>
struct alignas(sizeof(T) * Count) Pack {
  T element[Count];
};

template <class Offset, class Row>
struct ExpandRows {
  static constexpr int threads = device::block_threads(256), warps = threads / device::warp_size, window = 4096;
  /// A window starts on a 128-byte line of the output, so up to 31 of its entries are the previous block's.
  static constexpr int chunk = window - 32;
  static constexpr int width = 16 / sizeof(Row), packs = window / width / threads;

  struct Shared {
    alignas(16) std::uint16_t marks[window];  ///< Rows, counted from the chunk's first.
    int last_of_warp[warps];
  };

  Offset const* offsets;
  Index const* first_rows;  ///< Of each chunk.
  Index row_count, steps, first_row;
  Row* rows;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(device::Block const& block, Shared& shared) const {
    Index const step = block.index * chunk, row = first_rows[block.index], last_row = first_rows[block.index + 1];
    Index const first = step - row;
    int const lead = static_cast<int>(reinterpret_cast<std::uintptr_t>(rows + first) % 128 / sizeof(Row));
    int const end = lead + static_cast<int>(lesser(step + chunk, steps) - last_row - first);
    if (end == lead) return;
    mark_starts(block, shared, offsets + row, static_cast<int>(lesser(last_row, row_count - 1) - row), first - lead,
                end);

    int const warp_index = block.thread / device::warp_size;
    int const own = (warp_index * device::warp_size * packs + device::Warp(block).lane()) * width;
    int found[packs][width], carry = 0;
    carry_marks(block, shared, own, found);
    for (int before = 0; before < warp_index; ++before) carry = greater(carry, shared.last_of_warp[before]);

    Row* const out = rows + (first - lead);
    auto const base = static_cast<Row>(first_row + row);
    QUADRIGA_UNROLL
    for (int p = 0; p < packs; ++p) {
      int const place = own + p * device::warp_size * width;
      Pack<Row, width> pack;
      for (int i = 0; i < width; ++i) pack.element[i] = base + greater(found[p][i], carry);
      if (place >= lead && place + width <= end) {
        *reinterpret_cast<Pack<Row, width>*>(out + place) = pack;
        continue;
      }
      QUADRIGA_UNROLL
      for (int i = 0; i < width; ++i) {
        if (place + i >= lead && place + i < end) out[place + i] = pack.element[i];
      }
    }
  }

  /// Marks where each of the `later_rows` rows after that of starts[0] begins, in a window from entry `origin` on.
  KOKKOS_FORCEINLINE_FUNCTION static void mark_starts(device::Block const& block, Shared& shared, Offset const* starts,
                                                      int later_rows, Index origin, int end) {
    using Marks = Pack<std::uint16_t, 8>;
    for (int i = block.thread; i < window / 8; i += threads) reinterpret_cast<Marks*>(shared.marks)[i] = {};
    block.sync();
    constexpr int loads = device::serial_blocks ? 1 : 24 / sizeof(Offset);  // Of rows, in flight together.
    for (int done = 1 + block.thread; done <= later_rows; done += loads * threads) {
      Offset start[loads], stop[loads];
      QUADRIGA_UNROLL
      for (int i = 0; i < loads; ++i) {
        int const r = done + i * threads;
        start[i] = r <= later_rows ? starts[r] : 0;
        stop[i] = r <= later_rows ? starts[r + 1] : 0;
      }
      QUADRIGA_UNROLL
      for (int i = 0; i < loads; ++i) {
        int const place = static_cast<int>(start[i] - origin);
        if (start[i] < stop[i] && place < end) shared.marks[place] = static_cast<std::uint16_t>(done + i * threads);
      }
    }
    block.sync();
  }

  /// Finds the latest mark within the warp at each of a thread's places. Marks ascend, so that is the largest.
  KOKKOS_FORCEINLINE_FUNCTION static void carry_marks(device::Block const& block, Shared& shared, int own,
                                                      int (&found)[packs][width]) {
    using Marks = Pack<std::uint16_t, width>;
    device::Warp const warp(block);
    int carry = 0;
    QUADRIGA_UNROLL
    for (int p = 0; p < packs; ++p) {
      Marks const pack = *reinterpret_cast<Marks const*>(shared.marks + own + p * device::warp_size * width);
      int latest = 0;
      for (int i = 0; i < width; ++i) found[p][i] = latest = greater(latest, int{pack.element[i]});
      device::LaneMask const marked_before = warp.ballot(latest != 0) & warp.lanes_before();
      int const nearest = warp.shuffle(device::highest_bit(marked_before | 1), latest);
      if (marked_before != 0) carry = nearest;
      for (int i = 0; i < width; ++i) found[p][i] = greater(found[p][i], carry);
      carry = warp.shuffle(device::warp_size - 1, found[p][width - 1]);
    }
    if (warp.leads()) shared.last_of_warp[block.thread / device::warp_size] = carry;
    block.sync();
  }
};

}  // namespace

template <class Offset, class Row>
void csr_to_coo(Exec const& exec, Vector<Offset> const& offsets, Vector<Row> const& rows, Index first_row,
                device::Workspace& workspace) {
  using Kernel = ExpandRows<Offset, Row>;
  if (length(rows) == 0) return;
  Index const row_count = length(offsets) - 1, steps = row_count + length(rows), chunk = Kernel::chunk;
  Index const count = ceil_div(steps, chunk);
  auto* const first_rows = workspace.take<Index>(count + 1);
  device::for_each(
      exec, "quadriga::sparse::find_chunks"_label, count + 1, QUADRIGA_LAMBDA(Index i) {
        first_rows[i] = detail::rows_ended(offsets.data(), row_count, lesser(i * chunk, steps));
      });
  device::launch_blocks<typename Kernel::Shared, 256, 6>(
      exec, "quadriga::sparse::csr_to_coo"_label, {count},
      Kernel{offsets.data(), first_rows, row_count, steps, first_row, rows.data()});
}

#define QUADRIGA_INSTANTIATE(Offset, Row) \
  template void csr_to_coo(Exec const&, Vector<Offset> const&, Vector<Row> const&, Index, device::Workspace&);
QUADRIGA_INSTANTIATE(std::int32_t, std::int32_t)
QUADRIGA_INSTANTIATE(std::int64_t, std::int32_t)
QUADRIGA_INSTANTIATE(std::int64_t, std::int64_t)
#undef QUADRIGA_INSTANTIATE

}  // namespace quadriga::sparse
