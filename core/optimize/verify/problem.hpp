#pragma once

#include <functional>

#include "quadriga/core/optimize/problem.hpp"

namespace quadriga::optimize::detail {

/// The objective of the search, at one point.
using PointScore = std::function<double(std::span<double const>)>;

/// The check of ProblemSolver::verify(). `correction` is that of a fit, or empty. Does not communicate.
[[nodiscard]] bool is_right(optimize::Problem const& problem, OptimizeOptions const& options,
                            OptimizeResult const& result, PointScore const& score, std::span<double const> correction);

}  // namespace quadriga::optimize::detail
