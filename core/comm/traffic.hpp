#pragma once

#include "quadriga/core/runtime/index.hpp"

namespace quadriga {

/// What one rank has handed to MPI, and got from it. On one rank it is nothing.
struct Traffic {
  Index messages = 0, bytes = 0;                    ///< Sent to one other rank each.
  Index received_messages = 0, received_bytes = 0;  ///< From one other rank each.
  Index collectives = 0;                            ///< Reductions, gathers, broadcasts and barriers.
  Index collective_bytes = 0, received_collective_bytes = 0;
};

/// This rank's since the process started. It leaves out what HDF5 sends.
[[nodiscard]] Traffic traffic_so_far();

namespace detail {
void count_message(Index bytes);
void count_receipt(Index bytes);
void count_collective(Index given, Index received);
}  // namespace detail

}  // namespace quadriga
