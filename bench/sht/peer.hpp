#pragma once

#include <complex>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "bench/sht/workload.hpp"

namespace quadriga::bench {

/// What another library makes of one entry, and its times in seconds with the data where it works on them.
struct PeerRun {
  char const* name;
  std::vector<double> map;
  std::vector<std::complex<double>> alm_back;  ///< By an analysis on a Gauss grid, and the adjoint on HEALPix.
  double there = 0, back = 0;
};

/// Returns the seconds that some work takes.
using Timer = std::function<double(std::function<void()> const&)>;

/// Nothing if the build found no peer, or if that lacks the workload.
[[nodiscard]] std::optional<PeerRun> run_peer(Workload const& workload, std::span<std::complex<double>> alm,
                                              Timer const& time);

}  // namespace quadriga::bench
