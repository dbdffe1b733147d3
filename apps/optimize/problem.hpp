#pragma once

#include "apps/common/job.hpp"
#include "apps/optimize/request.hpp"
#include "quadriga/core/optimize/problem.hpp"

namespace quadriga::app {

/// Of the variables' names.
[[nodiscard]] inline char letter_of(optimize::Problem const& problem) { return problem.model ? 'b' : 'x'; }

/// The number of variables, if --dim or a list of bounds or of starting values gives it.
[[nodiscard]] std::optional<Index> stated_dimension(OptimizeRequest const& request);

/// Parses and reads. A plugin has already been loaded, and has said its dimension and any bounds. Collective.
[[nodiscard]] optimize::Problem load_problem(Job& job, OptimizeRequest const& request,
                                             optimize::Objective<double> const* plugin = nullptr,
                                             Index plugin_dimension = 0, optimize::Bounds const& plugin_bounds = {});

/// All that a resumed run must have in common with this one, but for the files.
[[nodiscard]] Summary identity_of(OptimizeRequest const& request, optimize::Problem const& problem);

}  // namespace quadriga::app
