// A group of neighbouring lanes shares a segment, and each lane has several loads in flight. On a GPU the second-level
// cache, which serves 32 bytes for each element of x, sets the pace.
#include "quadriga/core/sparse/spmv.hpp"

#include <bit>

#include "quadriga/core/device/hints.hpp"
#include "quadriga/core/device/launch.hpp"

namespace quadriga::sparse {
namespace {

template <class T, bool HasValues>
struct Products {
  Segments segments;
  T const *values, *x;
  T* y;
  bool add;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Segment row(Index i) const {
    return {segments.offsets[i], std::int32_t(segments.offsets[i + 1] - segments.offsets[i]), std::int32_t(i)};
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Segment segment(Index i) const {
    return segments.list != nullptr ? segments.list[i] : row(i);
  }

  KOKKOS_INLINE_FUNCTION void store(Index target, Wide<T> sum) const {
    y[target] = T(add ? Wide<T>(y[target]) + sum : sum);
  }

  /// The sum over a whole segment, on one thread.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Wide<T> whole(Segment const& own) const {
    Wide<T> sum = 0;
    for (Index k = own.first; k < own.first + own.count; ++k) {
      Wide<T> const element = x[segments.columns[k]];
      sum += HasValues ? Wide<T>(values[k]) * element : element;
    }
    return sum;
  }

  /// The part of that sum which falls to one of `lanes`.
  template <int InFlight>
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Wide<T> part(Index first, int count, int lane, int lanes) const {
    Wide<T> sum = 0;
    for (int k = lane; k < count; k += InFlight * lanes) {
      std::int32_t column[InFlight];
      T value[InFlight], element[InFlight];
      for (int j = 0; j < InFlight; ++j) {
        bool const inside = k + j * lanes < count;
        column[j] = inside ? device::read_once(segments.columns[first + k + j * lanes]) : -1;
        value[j] = HasValues && inside ? device::read_once(values[first + k + j * lanes]) : T(0);
      }
      for (int j = 0; j < InFlight; ++j) element[j] = column[j] < 0 ? T(0) : x[column[j]];
      for (int j = 0; j < InFlight; ++j)
        sum += HasValues ? Wide<T>(value[j]) * Wide<T>(element[j]) : Wide<T>(element[j]);
    }
    return sum;
  }
};

template <class T>
struct ThreadForEach {
  Products<T, true> products;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    Segment const own = products.segment(i);
    products.store(own.target, products.whole(own));
  }
};

template <class T>
struct FixedLanes {
  Products<T, true> products;
  int lane_bits;

  KOKKOS_INLINE_FUNCTION void operator()(device::Block const& block, device::Unshared& /*shared*/) const {
    Index const i = (block.index * device::default_threads + block.thread) >> lane_bits;
    int const lanes = products.segments.lanes, lane = block.thread & (lanes - 1);
    Segment const own = i < products.segments.count ? products.segment(i) : Segment{0, 0, 0};
    Wide<T> const sum =
        device::Warp(block).group_sum(lanes, products.template part<2>(own.first, own.count, lane, lanes));
    if (lane == 0 && i < products.segments.count) products.store(own.target, sum);
  }
};

/// A warp takes a row for each lane, and gives each row as many lanes as their mean length keeps busy.
template <class T, bool HasValues>
struct ChosenLanes {
  static constexpr int in_flight = 4;

  Products<T, HasValues> products;

  KOKKOS_INLINE_FUNCTION void operator()(device::Block const& block, device::Unshared& /*shared*/) const {
    if constexpr (device::serial_blocks) {
      IndexRange const rows = device::block_range(block, products.segments.count);
      for (Index i = rows.first; i < rows.end; ++i) products.store(i, products.whole(products.row(i)));
    } else {
      device::Warp const warp(block);
      add_rows(warp, block.index * block.threads + block.thread - warp.lane());
    }
  }

  KOKKOS_INLINE_FUNCTION void add_rows(device::Warp const& warp, Index first) const {
    constexpr int width = device::warp_size;
    Index const count = products.segments.count, *const offsets = products.segments.offsets;
    IndexRange const own{offsets[lesser(first + warp.lane(), count)], offsets[lesser(first + warp.lane() + 1, count)]};
    Index const total = warp.shuffle(width - 1, own.end) - warp.shuffle(0, own.first);
    int lane_bits = 0;
    while (1 << lane_bits < width && total >= Index{in_flight * width} << lane_bits) ++lane_bits;
    int const lanes = 1 << lane_bits, lane = warp.lane() & (lanes - 1);
    for (int which = warp.lane() >> lane_bits; which < width; which += width >> lane_bits) {
      Index const start = warp.shuffle(which, own.first);
      int const entries = warp.shuffle(which, static_cast<int>(own.end - own.first));
      Wide<T> const sum = warp.group_sum(lanes, products.template part<in_flight>(start, entries, lane, lanes));
      if (lane == 0 && first + which < count) products.store(first + which, sum);
    }
  }
};

}  // namespace

template <Scalar T>
void spmv(Exec const& exec, Segments const& segments, T const* values, T const* x, T* y, bool add) {
  if (segments.count == 0) return;
  Products<T, true> const products{segments, values, x, y, add};
  device::Shape const shape{ceil_div(segments.count * greater(segments.lanes, 1), device::default_threads)};
  if (segments.lanes == 1) {
    Kokkos::parallel_for("quadriga::sparse::spmv_short_rows"_label, range(exec, segments.count),
                         ThreadForEach<T>{products});
  } else if (segments.lanes > 1) {
    device::launch_blocks<device::Unshared>(exec, "quadriga::sparse::spmv_long_rows"_label, shape,
                                            FixedLanes<T>{products, std::countr_zero(unsigned(segments.lanes))});
  } else if (values != nullptr) {
    device::launch_blocks<device::Unshared>(exec, "quadriga::sparse::spmv_sorted_rows"_label, shape,
                                            ChosenLanes<T, true>{products});
  } else {
    device::launch_blocks<device::Unshared>(exec, "quadriga::sparse::spmv_sorted_pattern"_label, shape,
                                            ChosenLanes<T, false>{{segments, nullptr, x, y, add}});
  }
}

#define QUADRIGA_INSTANTIATE(T) template void spmv(Exec const&, Segments const&, T const*, T const*, T*, bool);
QUADRIGA_EACH_SCALAR(QUADRIGA_INSTANTIATE)
#undef QUADRIGA_INSTANTIATE

}  // namespace quadriga::sparse
