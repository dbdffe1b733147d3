#include "quadriga/core/comm/traffic.hpp"

namespace quadriga {
namespace {

Traffic traffic;  // Only the main thread calls MPI.

}  // namespace

Traffic traffic_so_far() { return traffic; }

void detail::count_message(Index bytes) {
  ++traffic.messages;
  traffic.bytes += bytes;
}

void detail::count_collective(Index bytes) {
  ++traffic.collectives;
  traffic.collective_bytes += bytes;
}

}  // namespace quadriga
