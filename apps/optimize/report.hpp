#pragma once

#include "apps/optimize/problem.hpp"
#include "quadriga/core/optimize/local/uncertainty.hpp"

namespace quadriga::app {

/// Fills the summary, names the outcome, and writes the result and its chart. Only a fit has an uncertainty.
/// Collective.
void report_optimum(Job& job, OptimizeRequest const& request, optimize::Problem const& problem,
                    optimize::OptimizeResult const& result, std::optional<optimize::Uncertainty> const& uncertainty);

/// The keys that a stopped run has too.
void summarise_search(Job& job, OptimizeRequest const& request, optimize::OptimizeResult const& result);

}  // namespace quadriga::app
