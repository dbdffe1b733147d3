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
  std::vector<double> reaches = {};  ///< For Engine::narrow(). Every other round takes the next of them.
};

[[nodiscard]] Plan make_plan(Bounds const& bounds, OptimizeOptions const& options, Advice advice, bool constrained,
                             Effort const& relaxing);

}  // namespace quadriga::optimize::detail
