#pragma once

#include <vector>

#include "quadriga/core/runtime/partition.hpp"

namespace quadriga {

/// The messages of one rank in an exchange. Ranks with which it trades nothing are not listed.
struct Schedule {
  /// Elements [first, first + count) of an array, for or from `peer`.
  struct Message {
    int peer = 0;
    Index first = 0, count = 0;
  };

  /// One direction. `own` is what the rank hands to itself.
  struct Side {
    std::vector<Message> messages;
    Message own;
    Index total = 0;

    /// Part r of `parts` is traded with rank r. Messages are listed from `rank` on, upward or downward, so that all
    /// ranks do not turn to the same one first.
    void assign(Partition const& parts, int rank, bool upward) {
      int const ranks = parts.ranks();
      messages.clear();
      messages.reserve(ranks - 1);
      for (int step = 1; step < ranks; ++step) {
        int const peer = (rank + (upward ? step : ranks - step)) % ranks;
        if (parts.count(peer) > 0) messages.push_back({peer, parts.first(peer), parts.count(peer)});
      }
      own = {rank, parts.first(rank), parts.count(rank)};
      total = parts.total();
    }
  };

  void assign(Partition const& outgoing, Partition const& incoming, int rank) {
    sends.assign(outgoing, rank, true);
    receives.assign(incoming, rank, false);
  }

  Side sends, receives;
};

}  // namespace quadriga
