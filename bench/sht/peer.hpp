#pragma once

#include <complex>
#include <functional>
#include <optional>
#include <span>

#include "bench/sht/workload.hpp"

namespace quadriga::bench {

/// Another library's plan for one whole entry on the host's threads.
struct Peer {
  char const* name;
  std::function<void(std::span<std::complex<double>> alm, std::span<double> map)> synthesis;
  /// Exact on a Gauss grid, and the adjoint on HEALPix.
  std::function<void(std::span<double> map, std::span<std::complex<double>> alm)> back;
};

/// Nothing if the build found no peer, or if that lacks the grid.
[[nodiscard]] std::optional<Peer> plan_peer(Workload const& workload);

}  // namespace quadriga::bench
