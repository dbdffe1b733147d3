#pragma once

#include "quadriga/core/device/hints.hpp"
#include "quadriga/core/sparse/detail/block.hpp"

namespace quadriga::sparse::detail {

/// The sums of products over runs of a block's entries. It reads a value and a 4-byte column for each entry, and x
/// through the cache.
template <class T>
struct RunProduct {
  Run const* runs;  ///< If null, the runs are the rows.
  Index count;
  Index const* offsets;
  std::int32_t const* columns;
  T const *values, *x;
  T* y;
  bool adds;
  int lanes;  ///< That share a run: a power of two.

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Run run(Index i) const {
    if (runs != nullptr) return runs[i];
    return {offsets[i], std::int32_t(offsets[i + 1] - offsets[i]), std::int32_t(i)};
  }

  KOKKOS_INLINE_FUNCTION void store(Run const& own, Wide<T> sum) const {
    y[own.target] = T(adds ? Wide<T>(y[own.target]) + sum : sum);
  }

  /// A whole run on one thread.
  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    Run const own = run(i);
    Wide<T> sum = 0;
    for (Index k = own.first; k < own.first + own.count; ++k) sum += Wide<T>(values[k]) * Wide<T>(x[columns[k]]);
    store(own, sum);
  }

  /// One lane's part of a run, with two loads in flight.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Wide<T> part(Run const& own, int lane) const {
    constexpr int in_flight = 2;
    Wide<T> sum = 0;
    for (int k = lane; k < own.count; k += in_flight * lanes) {
      std::int32_t column[in_flight];
      T value[in_flight];
      for (int j = 0; j < in_flight; ++j) {
        bool const inside = k + j * lanes < own.count;
        column[j] = inside ? read_once(columns[own.first + k + j * lanes]) : -1;
        value[j] = inside ? read_once(values[own.first + k + j * lanes]) : T(0);
      }
      for (int j = 0; j < in_flight; ++j) sum += Wide<T>(value[j]) * Wide<T>(column[j] < 0 ? T(0) : x[column[j]]);
    }
    return sum;
  }
};

/// Launches it with more than one lane for each run. Asynchronous.
template <Scalar T>
void multiply_shared_runs(Exec const& exec, RunProduct<T> const& product);

}  // namespace quadriga::sparse::detail
