#pragma once

#include <optional>

#include "quadriga/core/runtime/index.hpp"

namespace quadriga::graph {

/// How an advance shares a frontier's arcs among threads (Osama, Porumbescu and Owens, PPoPP 2023).
enum class Balance {
  thread,      ///< A thread takes a vertex and all its arcs.
  block,       ///< A block takes a tile of vertices, and its threads share their arcs.
  merge_path,  ///< Each block takes an equal part of the vertices and arcs together, so a hub is shared too.
};

/// The shape of an advance's kernel on each rank. What is unset is chosen for each frontier.
struct LaunchOptions {
  std::optional<Index> grid_size = {};   ///< Blocks, from 1 to max_grid_size. If set, each level is one launch.
  std::optional<Index> block_size = {};  ///< Threads in a block; on a CPU, the most vertices that it takes at a time.
  std::optional<Balance> balance = {};
};

/// The shape that was used.
struct Launch {
  Index grid_size = 0, block_size = 0;
  Balance balance = Balance::thread;
};

enum class Direction {
  push,  ///< The frontier's vertices visit their out-arcs.
  pull,  ///< The vertices not yet reached look for an in-neighbour in the frontier.
};

/// One frontier of a traversal, over all ranks.
struct Level {
  Index frontier = 0;
  Index arcs = 0;  ///< That leave it.
  Launch launch;   ///< That visited them.
  Direction direction = Direction::push;
};

inline constexpr Index max_grid_size = 2147483646;

/// Throws InputError, naming the limit, if this back end cannot run that shape.
void require_launch(LaunchOptions const& options);

}  // namespace quadriga::graph
