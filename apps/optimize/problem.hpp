#pragma once

#include "apps/common/job.hpp"
#include "apps/optimize/request.hpp"
#include "quadriga/core/optimize/model.hpp"

namespace quadriga::app {

/// What is to be optimised, on the host. At most one of the three objectives is set; a cluster or a plugin needs none.
struct OptimizeProblem {
  optimize::Bounds bounds;
  std::optional<optimize::Landscape> landscape;
  std::optional<optimize::Expression> formula;
  std::optional<optimize::Model> model;
  std::optional<optimize::Expression> violation;
  bool single = false;  ///< Whether the search is in single precision.

  /// Of the variables' names.
  [[nodiscard]] char letter() const { return model ? 'b' : 'x'; }
};

/// The number of variables, if --dim or a list of bounds or of starting values gives it.
[[nodiscard]] std::optional<Index> stated_dimension(OptimizeRequest const& request);

/// Parses and reads. A plugin has already been loaded, and has said its dimension and any bounds. Collective.
[[nodiscard]] OptimizeProblem load_problem(Job& job, OptimizeRequest const& request, Index plugin_dimension = 0,
                                           optimize::Bounds const& plugin_bounds = {});

/// All that a resumed run must have in common with this one, but for the files.
[[nodiscard]] Summary identity_of(OptimizeRequest const& request, OptimizeProblem const& problem);

}  // namespace quadriga::app
