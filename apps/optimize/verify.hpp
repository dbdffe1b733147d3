#pragma once

#include <functional>

#include "apps/optimize/problem.hpp"

namespace quadriga::app {

/// The objective of the search, at one point.
using PointScore = std::function<double(std::span<double const>)>;

/// The check of --verify. `correction` is that of a fit, or empty.
[[nodiscard]] bool is_right(OptimizeRequest const& request, OptimizeProblem const& problem,
                            optimize::OptimizeResult const& result, PointScore const& score,
                            std::span<double const> correction);

}  // namespace quadriga::app
