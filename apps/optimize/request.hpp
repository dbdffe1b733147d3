#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/common/options.hpp"
#include "apps/optimize/parameters.hpp"
#include "quadriga/core/optimize/expression.hpp"
#include "quadriga/core/optimize/loss.hpp"
#include "quadriga/core/optimize/objectives/landscape.hpp"
#include "quadriga/core/optimize/options.hpp"

namespace quadriga::app {

/// Each coordinate may be an argument.
inline constexpr Index most_command_variables = 10'000;

/// The options of quadriga-optimize, as the user gave them.
struct OptimizeRequest {
  std::string function, formula, fit, plugin, command;
  std::vector<std::string> objectives;  ///< Several formulas. One alone becomes `formula`.
  std::string data, sigma, plugin_argument;
  std::vector<Parameter> parameters;
  std::optional<optimize::Loss::Kind> loss;
  std::optional<double> loss_scale;
  std::optional<bool> skips_missing;
  std::optional<Index> objective_count, command_constraints, workers;
  std::optional<double> evaluation_timeout;
  std::string work_folder, log;
  bool repeatable = false;
  std::optional<Index> instance, atoms, dimension;
  optimize::Bounds bounds;
  std::vector<std::string> constraints, integers;
  std::optional<double> constraint_tolerance;
  bool single = false;
  optimize::OptimizeOptions search;
  std::string bees_option;  ///< The last that was given.

  /// Of a Caller: the table that `data` names, and a function that is shown the result so far after each step.
  /// That is collective, and returns whether to stop.
  optimize::Table const* held_data = nullptr;
  std::function<bool(std::function<void(CheckpointWriter&)> const& write_result)> watch;

  void define(Options& options);

  /// Throws InputError if options are missing or do not go together. An option of the bees turns `auto` into `bees`.
  void complete();

  /// Unset for any other objective, a cluster too.
  [[nodiscard]] std::optional<optimize::Function> test_function() const;
};

[[nodiscard]] std::string name_of(optimize::Method method);

}  // namespace quadriga::app
