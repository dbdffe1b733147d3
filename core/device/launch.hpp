// Launches of kernels. All are asynchronous, and run in the order of `exec`'s other work.
#pragma once

#include <algorithm>
#include <string>

#include "quadriga/core/device/warp.hpp"
#include "quadriga/core/runtime/vector.hpp"

namespace quadriga::device {

/// Whether a block is a single thread, as on a CPU, where plain loops are the fastest way to do its work.
inline constexpr bool serial_blocks = warp_size == 1;

/// Whether a launch may be resident. It then has at most multiprocessors() blocks.
inline constexpr bool can_sync_grid = backend::can_sync_grid;
using backend::multiprocessors;

/// The threads of a block that asks for `threads`.
constexpr int block_threads(int threads) { return serial_blocks ? 1 : static_cast<int>(round_up(threads, warp_size)); }

/// For a kernel whose threads share nothing.
struct Unshared {};

/// Runs kernel(block, shared) in each thread. `Shared` is a struct in the block's shared memory, and is not set.
/// Where `MinBlocks` is not 0, the kernel takes few enough registers for a multiprocessor to hold that many blocks.
template <class Shared, int MaxThreads = default_threads, int MinBlocks = 0, class Kernel>
void launch_blocks(Exec const& exec, std::string const& label, Shape const& shape, Kernel const& kernel) {
  if (shape.blocks > 0) backend::launch<Shared, MaxThreads, MinBlocks>(exec, label, shape, kernel);
}

/// Runs kernel(i) for each i in [0, count).
template <class Kernel>
void for_each(Exec const& exec, std::string const& label, Index count, Kernel const& kernel) {
  if (count > 0) backend::for_each(exec, label, count, kernel);
}

/// A new array whose element i is element(i).
template <class T, class Element>
Vector<T> tabulate(Exec const& exec, std::string const& label, Index count, Element const& element) {
  auto elements = allocate<T>(label, count);
  Kokkos::parallel_for(
      label, range(exec, count), QUADRIGA_LAMBDA(Index i) { elements(i) = static_cast<T>(element(i)); });
  return elements;
}

/// Calls visit(row, column) for each cell of a rectangle, with neighbouring columns on neighbouring threads.
template <class Visit>
void for_each_cell(Exec const& exec, std::string const& label, Index rows, Index columns, Visit const& visit) {
  constexpr int threads = 256, tile = 4 * threads;
  if (rows == 0 || columns == 0) return;
  int const width = static_cast<int>(columns), tiles = static_cast<int>(ceil_div(columns, tile));
  Kokkos::parallel_for(
      label, teams(exec, rows * tiles, threads), QUADRIGA_LAMBDA(Team const& team) {
        int const row = team.league_rank() / tiles, first = team.league_rank() % tiles * tile;
        int const end = lesser(first + tile, width);
        for (int column = first + team.team_rank(); column < end; column += team_size(threads)) visit(row, column);
      });
}

/// This block's range of `count` elements. Its threads take block.threads of them at a time.
KOKKOS_INLINE_FUNCTION IndexRange block_range(Block const& block, Index count) {
  Index const each = round_up(ceil_div(count, block.count), block.threads);
  return {lesser(each * block.index, count), lesser(each * (block.index + 1), count)};
}

/// Several blocks for each that can run at once, so that they even out.
inline Index most_blocks(Exec const& exec, Index threads = default_threads) {
  return serial_blocks ? 32 * Index{exec.concurrency()} : 4 * ceil_div(exec.concurrency(), threads);
}

/// A shape for `count` light elements.
inline Shape shape_for(Exec const& exec, Index count) {
  return {std::clamp<Index>(ceil_div(count, serial_blocks ? 2048 : default_threads), 1, most_blocks(exec))};
}

namespace detail {

template <class Length, class Work>
struct RowKernel {
  static constexpr Index longest_alone = 16;

  Length length_of;
  Work work;
  Index count;
  int per_warp;

  KOKKOS_FUNCTION void operator()(Block const& block, Unshared& /*shared*/) const {
    Warp const warp(block);
    IndexRange const own = block_range(block, ceil_div(count, per_warp) * warp_size);
    for (Index slot = own.first + block.thread; slot - warp.lane() < own.end; slot += block.threads) {
      Index const first = slot / warp_size * per_warp, row = first + warp.lane();
      bool const present = warp.lane() < per_warp && row < count;
      bool const is_long = !serial_blocks && present && length_of(row) > longest_alone;
      if (present && !is_long) work(row, Warp());
      for (LaneMask left = warp.ballot(is_long); left != 0; left &= left - 1) work(first + lowest_bit(left), warp);
    }
  }
};

}  // namespace detail

/// The length of each row of CSR.
struct RowLengths {
  Index const* offsets;

  KOKKOS_FUNCTION Index operator()(Index row) const { return offsets[row + 1] - offsets[row]; }
};

/// Calls work(row, warp) for each of `count` rows: from one thread if length_of(row) is small, and else from a warp.
template <class Length, class Work>
void for_rows(Exec const& exec, std::string const& label, Index count, Length const& length_of, Work const& work) {
  if (count == 0) return;
  auto const per_warp = static_cast<int>(std::clamp<Index>(count * warp_size / exec.concurrency(), 1, warp_size));
  launch_blocks<Unshared>(exec, label, shape_for(exec, ceil_div(count, per_warp) * warp_size),
                          detail::RowKernel<Length, Work>{length_of, work, count, per_warp});
}

/// The same for the rows of CSR.
template <class Work>
void for_rows(Exec const& exec, std::string const& label, Vector<Index> const& offsets, Work const& work) {
  for_rows(exec, label, length(offsets) - 1, RowLengths{offsets.data()}, work);
}

}  // namespace quadriga::device
