#pragma once

#include <complex>
#include <span>

#include "bench/sht/workload.hpp"
#include "quadriga/core/runtime/session.hpp"
#include "quadriga/core/sphere/pipelines/costs.hpp"

namespace quadriga::bench {

/// In seconds, for a whole batch.
struct Timing {
  double on_device, with_transfers = 0;
  sphere::TransformCosts costs = {};
};

/// One workload's times, and this rank's shares of its batch.
struct Measurement {
  Workload workload;
  double planning;
  Timing there, back;
  std::span<std::complex<double>> alm;
  std::span<double const> map;
  std::span<std::complex<double> const> alm_back;
  std::span<double const> weights;  ///< Of the way back. None for an adjoint.
};

/// The rate of independent fused multiply-adds on all ranks' threads, in the widest vectors of this build. Collective.
[[nodiscard]] double host_peak_flops(Context const& context);

/// `peak` is in flops a second, or 0 if it is not known.
void print_heading(Session const& session, double peak);

/// Checks the first and last entry by direct sums and prints the times. Returns whether they are right. Collective.
bool report(Context const& context, Measurement const& measured, double peak);

/// Times the peer on the first entry, if there is one. Returns false if it makes another map. For one rank.
bool report_peer(Context const& context, Measurement const& measured);

}  // namespace quadriga::bench
