#include "bench/sht/peer.hpp"

namespace quadriga::bench {

std::optional<PeerRun> run_peer(Workload const& /*workload*/, std::span<std::complex<double>> /*alm*/,
                                Timer const& /*time*/) {
  return std::nullopt;
}

}  // namespace quadriga::bench
