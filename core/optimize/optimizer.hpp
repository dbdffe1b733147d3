#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "quadriga/core/optimize/bounds.hpp"
#include "quadriga/core/optimize/objective.hpp"
#include "quadriga/core/runtime/context.hpp"
#include "quadriga/core/runtime/progress.hpp"

namespace quadriga::optimize {

enum class Method {
  bees,         ///< The standard Bees Algorithm (Pham and Castellani, 2009).
  bees_simple,  ///< Its plain parallel form, with a fixed step.
};

/// Counts that are left unset follow from the population.
struct BeesOptions {
  std::optional<Index> sites = {};           ///< One for every 25 bees; for bees_simple, every 10.
  std::optional<Index> elite_sites = {};     ///< Half of the sites.
  std::optional<Index> elite_recruits = {};  ///< For each elite site: 30.
  Index recruits = 10;                       ///< For each other site.
  double patch = 0.25;                       ///< A new site's reach each way, as a fraction of each variable's range.
  double shrink = 0.8;                       ///< What a round with no gain does to the patch.
  Index stale_limit = 20;                    ///< A site is abandoned after this many such rounds in a row.
  double step = 0.1;                         ///< For bees_simple: a recruit's reach each way, in each variable's units.
};

struct OptimizeOptions {
  Method method = Method::bees;
  std::optional<Index> population = {};  ///< Over all ranks. By default 100, or 256 for bees_simple.
  /// The run stops at the first of these that is given. With neither count, it has 100 iterations for each variable,
  /// and at least 1000. Only whole iterations are run, so `evaluations` is never exceeded.
  std::optional<Index> iterations = {}, evaluations = {};
  std::optional<double> target = {};
  std::uint64_t seed = 0;
  BeesOptions bees = {};
  Progress progress = {};
};

/// The same on every rank. Its spans are valid until the optimiser runs again or is destroyed.
struct OptimizeResult {
  double best_value;  ///< Infinite if no point was valid.
  std::span<double const> best_point;
  std::span<double const> history;  ///< The best value after each iteration, up to 2^24 of them.
  Index population, iterations, evaluations, invalid_evaluations;
  bool reached_target;
};

/// Minimises an objective within bounds. Making it allocates, and running it does not. T is float or double.
/// For one build and device model, a seed gives the same result, bit for bit, on any number of ranks and threads.
/// All calls are collective.
template <class T>
class Optimizer {
 public:
  /// Refers to `objective`. Throws InputError on every rank if the bounds or options make no sense.
  Optimizer(Context const& context, Objective<T> const& objective, Bounds const& bounds, OptimizeOptions options = {});
  Optimizer(Optimizer&&) noexcept;
  ~Optimizer();

  /// Searches from scratch.
  OptimizeResult run();

 private:
  struct Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace quadriga::optimize
