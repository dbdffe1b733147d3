#pragma once

#include <optional>

#include "quadriga/core/runtime/index.hpp"

namespace quadriga::graph {

/// The shape of an advance's kernel on each rank. What is unset is chosen for each frontier.
struct LaunchOptions {
  std::optional<Index> grid_size;   ///< Blocks, from 1 to max_grid_size.
  std::optional<Index> block_size;  ///< Threads in a block; on a CPU, the most vertices that a block takes at a time.
};

/// The shape that was used.
struct Launch {
  Index grid_size = 0, block_size = 0;
};

inline constexpr Index max_grid_size = 2147483646;

/// Throws InputError, naming the limit, if this back end cannot run that shape.
void require_launch(LaunchOptions const& options);

}  // namespace quadriga::graph
