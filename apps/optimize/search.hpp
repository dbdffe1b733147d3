#pragma once

#include "apps/common/job.hpp"
#include "apps/optimize/request.hpp"
#include "quadriga/core/optimize/problem.hpp"

namespace quadriga::app {

/// Loads the problem, searches it with checkpoints, and reports. Collective.
void search_for_optimum(Job& job, OptimizeRequest const& request);

/// The same for a problem that has been loaded.
void search(Job& job, OptimizeRequest request, optimize::Problem const& problem);

}  // namespace quadriga::app
