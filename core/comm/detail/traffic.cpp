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

void detail::count_receipt(Index bytes) {
  ++traffic.received_messages;
  traffic.received_bytes += bytes;
}

void detail::count_collective(Index given, Index received) {
  ++traffic.collectives;
  traffic.collective_bytes += given;
  traffic.received_collective_bytes += received;
}

}  // namespace quadriga
