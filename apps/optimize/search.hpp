#pragma once

#include "apps/common/job.hpp"
#include "apps/optimize/request.hpp"

namespace quadriga::app {

/// Loads the problem, searches it with checkpoints, and reports. Collective.
void search_for_optimum(Job& job, OptimizeRequest const& request);

}  // namespace quadriga::app
