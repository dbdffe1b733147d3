#include "quadriga/core/optimize/detail/plan.hpp"

#include <algorithm>
#include <cmath>

namespace quadriga::optimize::detail {
namespace {

/// A population for each island: `usual`, or fewer so that the budget buys `iterations`, but at least `least`.
Index affordable(Index usual, Index least, Index budget, Index iterations, Index islands) {
  Index const each = std::max(least, std::min(usual, budget / islands / iterations));
  return islands * std::max<Index>(1, std::min(each, budget / islands));
}

Entry make_entry(Method method, Index variables, Index budget, OptimizeOptions const& options, Advice const& advice,
                 Effort const& relaxing) {
  Index const islands = options.islands;
  bool const relaxes = method == Method::hopping || options.relax || (options.polish && advice.atom_spacing > 0);
  if (options.population) return {method, *options.population, *options.population, relaxes};
  if (relaxes) budget = std::max(std::min(budget, islands * 4), budget / (relaxing.usual / 4 + 1));
  Index population = 0, largest = 0;
  if (method == Method::bees) {
    population = affordable(100, 1, budget, 1, islands);
  } else if (method == Method::bees_simple) {
    population = affordable(256, 1, budget, 2, islands);
  } else if (method == Method::de) {
    population = affordable(std::max<Index>(100 / islands, 25), 8, budget, 100, islands);
    largest = 1600;
  } else if (method == Method::cmaes) {
    auto const least = static_cast<Index>(4 + 3 * std::log(static_cast<double>(variables)));
    population = affordable(std::clamp<Index>(variables, 32, 128), least, budget, 100 * variables, islands);
    largest = std::clamp<Index>(128 * variables, 1024, 16384);
  } else {
    population = affordable(ceil_div(advice.walkers > 0 ? advice.walkers : 32, islands), 1, budget, 40, islands);
  }
  constexpr Index most_coordinates = Index{1} << 25;  // A restart must not run out of memory.
  return {method, population, std::min(largest, most_coordinates / variables), relaxes};
}

std::vector<Method> choose_methods(OptimizeOptions const& options, Advice const& advice, bool plain) {
  if (options.method != Method::automatic) return {options.method};
  if (advice.atom_spacing > 0 && plain) return {Method::hopping};
  if (advice.walkers > 0) return {Method::hopping, Method::de};
  return {Method::de, Method::cmaes};
}

}  // namespace

Plan make_plan(Bounds const& bounds, OptimizeOptions const& options, Advice const& advice, bool constrained,
               Effort const& relaxing) {
  Index const variables = bounds.dimension();
  bool const automatic = options.method == Method::automatic, structured = advice.walkers > 0;
  Plan plan{.entries = {},
            .iterations = options.iterations.value_or(unlimited),
            .evaluations = options.evaluations.value_or(unlimited),

            .polishes = options.polish || (automatic && !options.iterations),
            .polishes_each_turn = automatic && !options.iterations,
            .stops_on_agreement = false};
  bool const by_default = !options.iterations && !options.evaluations;
  if (by_default && (options.method == Method::bees || options.method == Method::bees_simple)) {
    plan.iterations = std::max<Index>(1000, 100 * variables);
  } else if (by_default) {
    plan.evaluations =
        structured ? advice.evaluations : std::clamp<Index>(25'000 * variables * variables, 500'000, 10'000'000);
    plan.stops_on_agreement = !structured && !options.target;
  }
  for (Method const method : choose_methods(options, advice, !constrained && bounds.integers.empty())) {
    Entry const entry = make_entry(method, variables, plan.evaluations, options, advice, relaxing);
    if (automatic && method == Method::cmaes && entry.population < 4 * options.islands) continue;
    plan.entries.push_back(entry);
  }
  if (by_default && plan.evaluations != unlimited) {
    // A large population still gets its iterations, and a target is worth a longer search of a cheap landscape.
    Entry const& first = plan.entries.front();
    plan.evaluations = std::max(plan.evaluations, first.population * (first.relaxes ? 4 * relaxing.usual : 1000));
    if (structured && options.target) plan.evaluations *= 10;
  }
  if (!automatic) return plan;
  Index const turn = std::min(plan.evaluations / 8, 1000 * plan.entries.front().population);
  // The other two come to a valley from its middle, every time. Local searches from all sides find what that misses.
  Index const walkers = relaxing.usual == 0 ? 0 : std::min<Index>(turn / relaxing.usual, 32);
  bool const is_free = plan.polishes_each_turn && !structured && !constrained && !options.population;
  if (is_free && walkers >= std::max<Index>(4, options.islands))
    plan.entries.push_back({Method::hopping, walkers, walkers, true});
  for (Entry& entry : plan.entries)
    entry.turn = structured && !constrained && entry.method == Method::de ? turn / 3 : turn;
  return plan;
}

}  // namespace quadriga::optimize::detail
