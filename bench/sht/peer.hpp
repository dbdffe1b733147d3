#pragma once

#include <complex>
#include <functional>
#include <optional>
#include <span>

#include "quadriga/core/sphere/grid.hpp"

namespace quadriga::bench {

/// Another library's plan for whole fields on the host's threads.
struct Peer {
  char const* name;
  std::function<void(std::span<std::complex<double>> alm, std::span<double> map)> synthesis;
  /// Exact on a Gauss grid, and the adjoint on HEALPix.
  std::function<void(std::span<double> map, std::span<std::complex<double>> alm)> back;
};

/// Nothing if the build found no peer.
[[nodiscard]] std::optional<Peer> plan_peer(sphere::Grid const& grid, sphere::Band const& band);

}  // namespace quadriga::bench
