#pragma once

#include <functional>

#include "quadriga/core/runtime/index.hpp"

namespace quadriga {

/// Told now and then that `done` of `total` units of long work are finished. May be empty. Never communicates.
using Progress = std::function<void(Index done, Index total)>;

}  // namespace quadriga
