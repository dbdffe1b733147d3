#include "bench/sht/peer.hpp"

namespace quadriga::bench {

std::optional<Peer> plan_peer(sphere::Grid const&, sphere::Band const&) { return std::nullopt; }

}  // namespace quadriga::bench
