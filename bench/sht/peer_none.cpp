#include "bench/sht/peer.hpp"

namespace quadriga::bench {

std::optional<Peer> plan_peer(Workload const&) { return std::nullopt; }

}  // namespace quadriga::bench
