// The defaults: which methods run, with what populations and what budget.
#pragma once

#include <limits>
#include <vector>

#include "quadriga/core/optimize/bounds.hpp"
#include "quadriga/core/optimize/detail/engine.hpp"

namespace quadriga::optimize::detail {

inline constexpr Index unlimited = std::numeric_limits<Index>::max();

/// A method that takes part in a run.
struct Entry {
  Method method;
  Index population, largest;  ///< Each restart doubles the population, and past `largest` it begins again.
  bool relaxes;
  Index turn = unlimited;  ///< The evaluations after which the next entry takes over.
};

struct Plan {
  std::vector<Entry> entries;
  Index iterations, evaluations;  ///< The limits. One that does not apply is `unlimited`.
  bool polishes, polishes_each_turn;
  bool stops_on_agreement;  ///< Once enough independent searches have ended at the best point.
};

[[nodiscard]] Plan make_plan(Bounds const& bounds, OptimizeOptions const& options, Advice const& advice,
                             bool constrained, Effort const& relaxing);

}  // namespace quadriga::optimize::detail
