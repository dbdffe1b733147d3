#pragma once

#include "quadriga/core/optimize/local/local_problem.hpp"

namespace quadriga::optimize::detail {

/// Moves `point` to a feasible one if it can, and then downhill, within `evaluations`, which is at least 1. If it is
/// `thorough`, it goes on until rounding ends it. Returns the score of where it ends.
LocalProblem::Score descend_by_sqp(LocalProblem& problem, std::vector<double>& point, Index evaluations, bool thorough);

}  // namespace quadriga::optimize::detail
