#pragma once

#include <complex>
#include <span>

#include "quadriga/core/runtime/session.hpp"
#include "quadriga/core/sphere/grid.hpp"

namespace quadriga::bench {

/// One workload's times in seconds, and this rank's shares of its fields.
struct Measurement {
  sphere::Grid grid;
  sphere::Band band;
  double planning, there, back;
  std::span<std::complex<double>> alm;
  std::span<double const> map;
  std::span<std::complex<double> const> alm_back;
  std::span<double const> weights;  ///< Of the way back. None for an adjoint.
};

void print_heading(Session const& session);

/// Checks a measurement by direct sums and prints it. Returns whether it is right. Collective.
bool report(Context const& context, Measurement const& measured);

/// Times the peer on the same data, if there is one. Returns false if it makes another map. For one rank.
bool report_peer(Context const& context, Measurement const& measured);

}  // namespace quadriga::bench
