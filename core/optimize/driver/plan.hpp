// The defaults: which methods run, with what populations and what budget.
#pragma once

#include <limits>
#include <vector>

#include "quadriga/core/optimize/driver/bounds.hpp"
#include "quadriga/core/optimize/driver/engine.hpp"

namespace quadriga::optimize::detail {

inline constexpr Index unlimited = std::numeric_limits<Index>::max();

/// A method that takes part in a run.
struct Entry {
  Method method;
  Index population, largest;  ///< Each restart doubles the population, and past `largest` it begins again.
  bool relaxes;
  Index turn = unlimited;   ///< The evaluations after which the next entry takes over.
  Index round = unlimited;  ///< The iterations after which it restarts, for a method that never converges.
};

struct Plan {
  std::vector<Entry> entries;
  Index iterations, evaluations;  ///< The limits. One that does not apply is `unlimited`.
  bool polishes, polishes_each_turn;
  bool stops_on_agreement;  ///< Once enough independent searches have ended at the best point.
  bool polishes_each_round = false;
  bool polishes_on_host = false;     ///< By Opening::descend().
  std::vector<double> reaches = {};  ///< For Engine::narrow(). Every other round takes the next of them.
  Index opening = 0;                 ///< The evaluations that the portfolio makes before the entries have their turns.
  double surrogate_work = 0;         ///< As Portfolio has it.
};

/// What surrogate models may take if the objective is costly: some seconds.
inline constexpr double costly_surrogate_work = 1e11;

/// Whether the options leave the search to `auto`, and the variables are few enough for the portfolio's dense models.
[[nodiscard]] bool suits_portfolio(Bounds const& bounds, OptimizeOptions const& options);

/// The number of points within the bounds, which is infinite unless every variable is an integer or is fixed.
[[nodiscard]] double count_grid_points(Bounds const& bounds);

struct ParetoPlan {
  Method method;
  Index population, iterations;
  bool by_directions;
  Index sites;  ///< 0 unless the method is one of the bees.
};

/// Throws InputError if the population does not fit the budget or the sites.
[[nodiscard]] ParetoPlan plan_pareto(Bounds const& bounds, OptimizeOptions const& options, Index objectives,
                                     bool costly);

[[nodiscard]] Plan make_plan(Bounds const& bounds, OptimizeOptions const& options, Advice advice, bool constrained,
                             Effort const& relaxing);

}  // namespace quadriga::optimize::detail
