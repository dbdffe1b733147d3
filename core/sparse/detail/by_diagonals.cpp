// SpMV for banded matrices and stencils. It reads no indices, and x in unbroken runs.
#include <algorithm>
#include <limits>

#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/bits.hpp"
#include "quadriga/core/device/hints.hpp"
#include "quadriga/core/sparse/detail/block.hpp"

namespace quadriga::sparse::detail {

ByDiagonals find_diagonals(Exec const& exec, Vector<Index> const& offsets, Vector<std::int32_t> const& columns,
                           Index value_bytes) {
  constexpr int slots = 512;
  constexpr std::int32_t vacant = std::numeric_limits<std::int32_t>::min();
  Index const rows = length(offsets) - 1;
  if (rows == 0) return {};
  Index const csr_bytes = length(columns) * (value_bytes + 4) + 8 * rows;
  auto const most = std::int32_t(std::min<Index>(csr_bytes / (rows * value_bytes), slots / 4));

  // A hash set of the shifts, and how many it holds. Threads give up once those are too many.
  auto const set = allocate<std::int32_t>("quadriga::sparse::shifts_seen"_label, slots);
  auto const count = zeros<std::int32_t>(exec, "quadriga::sparse::shifts_counted"_label, 1);
  fill(exec, set, vacant);
  Kokkos::parallel_for(
      "quadriga::sparse::find_diagonals"_label, range(exec, rows), QUADRIGA_LAMBDA(Index row) {
        for (Index k = offsets(row); k < offsets(row + 1); ++k) {
          auto const shift = std::int32_t(columns(k) - row);
          for (auto slot = device::hash(shift) % slots; set(slot) != shift; slot = (slot + 1) % slots) {
            if (*static_cast<std::int32_t const volatile*>(count.data()) > most) return;
            if (set(slot) != vacant && set(slot) != shift) continue;
            std::int32_t const held = device::atomic_compare_exchange(&set(slot), vacant, shift);
            if (held == vacant) device::atomic_add(count.data(), 1);
            if (held == vacant || held == shift) break;
          }
        }
      });
  std::vector<std::int32_t> shifts = to_host(exec, set);
  std::erase(shifts, vacant);
  if (std::ssize(shifts) > most) return {};
  std::ranges::sort(shifts);
  return {to_device(exec, "quadriga::sparse::shifts"_label, shifts)};
}

template <Scalar T>
Vector<T> spread_on_diagonals(Exec const& exec, ByDiagonals const& layout, Vector<Index> const& offsets,
                              Vector<std::int32_t> const& columns, Vector<T> const& values) {
  Index const rows = length(offsets) - 1, padded = round_up(rows, ByDiagonals::slice);
  auto spread = allocate<T>("quadriga::sparse::diagonals"_label, padded * length(layout.shifts));
  Kokkos::parallel_for(
      "quadriga::sparse::spread_on_diagonals"_label, range(exec, padded), QUADRIGA_LAMBDA(Index row) {
        Index k = offsets(lesser(row, rows));
        Index const end = offsets(lesser(row + 1, rows));
        for (Index diagonal = 0; diagonal < length(layout.shifts); ++diagonal) {
          bool const stored = k < end && columns(k) - row == layout.shifts(diagonal);
          spread(layout.place(row, diagonal)) = stored ? values(k++) : T(0);
        }
      });
  exec.fence();
  return spread;
}

namespace {

/// A CPU's thread takes a slice, whose rows are its vector lanes. A GPU's takes a row, and has several loads in flight.
template <class T>
struct DiagonalProduct {
  static constexpr int rows_per_call = runs_on_host ? ByDiagonals::slice : 1, in_flight = runs_on_host ? 1 : 4;

  ByDiagonals layout;
  Index height, width;
  T const *values, *x;
  T* y;

  KOKKOS_INLINE_FUNCTION void operator()(Index call) const {
    Index const first = call * rows_per_call;
    int const diagonals = int(length(layout.shifts));
    T const* const own = values + layout.place(first, 0);
    Wide<T> sums[rows_per_call] = {};
    for (int group = 0; group < diagonals; group += in_flight) {
      for (int j = 0; j < in_flight; ++j) {
        int const diagonal = lesser(group + j, diagonals - 1);
        T const* const value = own + diagonal * ByDiagonals::slice;
        Index const column = first + layout.shifts(diagonal);
        if (rows_per_call > 1 && column >= 0 && column + rows_per_call <= width) {
          for (int i = 0; i < rows_per_call; ++i) sums[i] += Wide<T>(value[i]) * Wide<T>(x[column + i]);
          continue;
        }
        for (int i = 0; i < rows_per_call; ++i) {
          bool const inside = group + j < diagonals && column + i >= 0 && column + i < width;
          sums[i] += Wide<T>(group + j < diagonals ? device::read_once(value[i]) : T(0)) *
                     Wide<T>(inside ? x[column + i] : T(0));
        }
      }
    }
    if (first + rows_per_call <= height) {
      for (int i = 0; i < rows_per_call; ++i) y[first + i] = T(sums[i]);
    } else {
      for (int i = 0; i < rows_per_call && first + i < height; ++i) y[first + i] = T(sums[i]);
    }
  }
};

}  // namespace

template <Scalar T>
void spmv_by_diagonals(Exec const& exec, Block<T> const& block, ConstVector<T> const& x, Vector<T> const& y) {
  using Kernel = DiagonalProduct<T>;
  Kokkos::parallel_for("quadriga::sparse::multiply_diagonals"_label,
                       range(exec, ceil_div(block.height, Kernel::rows_per_call)),
                       Kernel{block.by_diagonals, block.height, block.width, block.values.data(), x.data(), y.data()});
}

#define QUADRIGA_INSTANTIATE(T)                                                                 \
  template Vector<T> spread_on_diagonals(Exec const&, ByDiagonals const&, Vector<Index> const&, \
                                         Vector<std::int32_t> const&, Vector<T> const&);        \
  template void spmv_by_diagonals(Exec const&, Block<T> const&, ConstVector<T> const&, Vector<T> const&);
QUADRIGA_EACH_SCALAR(QUADRIGA_INSTANTIATE)
#undef QUADRIGA_INSTANTIATE

}  // namespace quadriga::sparse::detail
