#pragma once

#include <functional>
#include <vector>

#include "quadriga/core/runtime/index.hpp"

namespace quadriga {

class Context;

/// Of at least one value.
[[nodiscard]] double median(std::vector<double> values);

/// The wall time of `work` on the slowest rank, device work included. Collective.
[[nodiscard]] double wall_seconds(Context const& context, std::function<void()> const& work);

/// Runs `work` once to warm up and then `runs` times, and returns the median of their wall_seconds. Collective.
[[nodiscard]] double median_seconds(Context const& context, Index runs, std::function<void()> const& work);

}  // namespace quadriga
