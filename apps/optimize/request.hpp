#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/common/options.hpp"
#include "quadriga/core/optimize/objectives/landscape.hpp"
#include "quadriga/core/optimize/options.hpp"

namespace quadriga::app {

/// The options of quadriga-optimize, as the user gave them.
struct OptimizeRequest {
  std::string function, formula, fit, plugin;
  std::string data, sigma, plugin_argument;
  std::optional<Index> instance, atoms, dimension;
  optimize::Bounds bounds;
  std::vector<std::string> constraints, integers;
  std::optional<double> constraint_tolerance;
  bool single = false;
  optimize::OptimizeOptions search;
  std::string bees_option;  ///< The last that was given.

  void define(Options& options);

  /// Throws InputError if options are missing or do not go together. An option of the bees turns `auto` into `bees`.
  void complete();

  /// Unset for any other objective, a cluster too.
  [[nodiscard]] std::optional<optimize::Function> test_function() const;
};

[[nodiscard]] std::string name_of(optimize::Method method);

}  // namespace quadriga::app
