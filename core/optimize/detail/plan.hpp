// The defaults: which methods run, with what populations and what budget.
#pragma once

#include <limits>
#include <vector>

#include "quadriga/core/optimize/bounds.hpp"
#include "quadriga/core/optimize/detail/engine.hpp"

namespace quadriga::optimize::detail {

/// A ranking numbers its items in 32 bits.
inline constexpr Index largest_population = (Index{1} << 31) - 1;
inline constexpr Index most_islands = 1 << 16;

/// A method that takes part in a run.
struct Entry {
  Method method;
  Index population, largest;  ///< Each restart doubles the population, and past `largest` it begins again.
  bool relaxes;
  Index turn = std::numeric_limits<Index>::max();  ///< The evaluations after which the next entry takes over.
};

struct Plan {
  std::vector<Entry> entries;
  Index iterations, evaluations;  ///< The limits. One that does not apply is the largest Index.
  bool polishes, polishes_each_turn;
  bool stops_on_agreement;  ///< Once enough independent searches have ended at the best point.
};

/// Throws InputError if the bounds or options make no sense.
void check_options(Bounds const& bounds, OptimizeOptions const& options);

[[nodiscard]] Plan make_plan(Bounds const& bounds, OptimizeOptions const& options, Advice const& advice,
                             bool constrained, Effort const& relaxing);

}  // namespace quadriga::optimize::detail
