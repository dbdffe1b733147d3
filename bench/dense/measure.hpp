#pragma once

#include <functional>

#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/runtime/context.hpp"
#include "quadriga/core/runtime/stopwatch.hpp"
#include "quadriga/core/runtime/vector.hpp"

namespace quadriga::bench {

/// Kokkos Kernels runs on the default instance of the execution space, and so the clock waits for every instance.
inline double seconds_per_call(Context const& context, int calls, std::function<void()> const& call) {
  auto const run = [&] {
    for (int i = 0; i < calls; ++i) call();
    Kokkos::fence();
  };
  return median_seconds(context, 5, run) / calls;
}

/// |a - b| / |b|, in the 2-norm.
inline double difference(Exec const& exec, Vector<double> const& a, Vector<double> const& b) {
  double const error = device::sum_over<double>(
      exec, "quadriga::bench::compare"_label, length(a),
      KOKKOS_LAMBDA(Index i) { return (a(i) - b(i)) * (a(i) - b(i)); });
  double const size = device::sum_over<double>(
      exec, "quadriga::bench::compare"_label, length(a), KOKKOS_LAMBDA(Index i) { return b(i) * b(i); });
  return std::sqrt(error / size);
}

}  // namespace quadriga::bench
