#pragma once

#include "quadriga/core/runtime/index.hpp"

namespace quadriga {

/// What one rank has handed to MPI. On one rank it is nothing.
struct Traffic {
  Index messages = 0, bytes = 0;  ///< Sent to one other rank each.
  Index collectives = 0,
        collective_bytes = 0;  ///< Reductions, gathers, broadcasts and barriers, and its input to them.
};

/// This rank's since the process started. It leaves out what HDF5 sends.
[[nodiscard]] Traffic traffic_so_far();

namespace detail {
void count_message(Index bytes);
void count_collective(Index bytes);
}  // namespace detail

}  // namespace quadriga
