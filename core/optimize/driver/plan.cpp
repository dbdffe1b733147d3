#include "quadriga/core/optimize/driver/plan.hpp"

#include <algorithm>
#include <cmath>

#include "quadriga/core/optimize/local/scale.hpp"
#include "quadriga/core/optimize/portfolio/space.hpp"
#include "quadriga/core/optimize/problem.hpp"
#include "quadriga/core/runtime/error.hpp"

namespace quadriga::optimize::detail {
namespace {

/// Past so many variables, a descent along constraints costs far more than its evaluations, and a run makes only one.
constexpr Index most_variables_to_descend_often = 100;

/// The portfolio's models are dense.
constexpr Index most_portfolio_variables = 100;

bool is_of_bees(Method method) { return method == Method::bees || method == Method::bees_simple; }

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

/// Scoring every point of a grid of integers is sure, and up to some size it is also cheaper than a search.
std::optional<Plan> plan_exhaustive(Bounds const& bounds, OptimizeOptions const& options) {
  constexpr Index most_points = 50'000, largest_batch = 256;
  if (options.population || options.iterations || options.islands > 1) return std::nullopt;
  double const points = count_grid_points(bounds);
  if (points > double(std::min(most_points, options.evaluations.value_or(unlimited)))) return std::nullopt;
  Index batch = largest_batch;
  while (Index(points) % batch != 0) --batch;
  return Plan{{{Method::exhaustive, batch, batch, false}}, Index(points) / batch, Index(points), false, false, false};
}

/// Sizes that variables often have, the likeliest first, as far as they are much less than the widest range.
std::vector<double> choose_reaches(double widest) {
  std::vector<double> reaches;
  for (double const reach : {1e1, 1e3, 1e-2, 1e2, 1e6, 1e-5, 1e4, 1e9, 1e-8, 1e12}) {
    if (1000 * std::max(reach, 10.0) <= widest) reaches.push_back(reach);
  }
  return reaches;
}

/// Descents along the constraints, from all sides. Ranking by violation finds a thin feasible set, but cannot move on
/// it. The host's work for each evaluation grows with the variables, so with many the turns are shorter.
void add_constrained_hopping(Plan& plan, Bounds const& bounds, Index turn, Index islands, Effort const& relaxing) {
  Index const variables = bounds.dimension();
  turn = std::min(turn, turn / variables * 15);
  Index const walkers = std::max(islands, std::min<Index>(2 * turn / relaxing.usual, 16));
  if (walkers * relaxing.least > plan.evaluations) return;
  Index const round = 6 + variables / 2 + 4 * std::ssize(bounds.integers);
  plan.entries.push_back({Method::hopping, walkers, walkers, true, turn, round});
}

/// A costly objective stays with the portfolio for long. For any other, the host's work soon outweighs the evaluations
/// that it saves, and the methods on the device do better with constraints and wide ranges.
void add_opening(Plan& plan, Bounds const& bounds, OptimizeOptions const& options, Advice const& advice, bool plain) {
  Index const n = count_free_variables(bounds);
  if (n == 0 || !suits_portfolio(bounds, options) || advice.walkers > 0 || advice.single || advice.hides_constraints)
    return;
  if (!advice.costly && !plain) return;
  bool const is_frugal = advice.costly || plan.evaluations <= 1000 * n;
  plan.opening = std::min(plan.evaluations, is_frugal ? 10'000 * n : std::min<Index>(1000 * n, 20'000));
  plan.surrogate_work = is_frugal ? costly_surrogate_work : 1e9;
}

}  // namespace

bool suits_portfolio(Bounds const& bounds, OptimizeOptions const& options) {
  return options.method == Method::automatic && !options.population && !options.iterations && options.islands == 1 &&
         !options.relax && count_free_variables(bounds) <= most_portfolio_variables;
}

double count_grid_points(Bounds const& bounds) {
  std::vector<bool> is_integer(bounds.dimension());
  for (Index const d : bounds.integers) is_integer[d] = true;
  double points = 1;
  for (Index d = 0; d < bounds.dimension(); ++d) {
    if (!is_integer[d] && bounds.lower[d] < bounds.upper[d]) return HUGE_VAL;
    if (is_integer[d]) points *= std::floor(bounds.upper[d]) - std::ceil(bounds.lower[d]) + 1;
  }
  return points;
}

/// The usual populations for reference directions are sizes of their lattices.
ParetoPlan plan_pareto(Bounds const& bounds, OptimizeOptions const& options, Index objectives, bool costly) {
  constexpr Index largest = Index{1} << 24;
  bool const are_bees = is_of_bees(options.method);
  ParetoPlan plan{options.method, 0, 0, options.method == Method::nsga3, 0};
  if (options.method == Method::automatic) plan.method = objectives == 2 ? Method::nsga2 : Method::nsga3;
  plan.by_directions = plan.method == Method::nsga3 || (are_bees && objectives > 2);
  bool const by_default = !options.iterations && !options.evaluations;
  Index const budget =
      options.evaluations.value_or(by_default && costly && !options.population ? costly_budget(bounds) : unlimited);
  Index const usual = costly ? 20 * objectives : (objectives == 2 ? 100 : (objectives <= 4 ? 120 : 230));
  plan.population = options.population.value_or(affordable(usual, 12, budget, 25, 1));
  if (plan.population > std::min(budget, largest)) {
    throw InputError("a population of " + std::to_string(plan.population) + " is more than " +
                     (plan.population > largest ? "2^24, which is the limit for several objectives" : "the budget"));
  }
  Index const generations = by_default && budget == unlimited ? std::clamp<Index>(25 * bounds.dimension(), 500, 10'000)
                                                              : options.iterations.value_or(unlimited);
  plan.iterations = std::min(generations, budget / plan.population);
  if (!are_bees) return plan;
  plan.sites = options.bees.sites.value_or(std::max<Index>(plan.population * 9 / 10 / options.bees.recruits, 1));
  if (plan.sites * options.bees.recruits <= plan.population) return plan;
  throw InputError("the sites' " + std::to_string(plan.sites * options.bees.recruits) +
                   " recruits are more than the population of " + std::to_string(plan.population));
}

Plan make_plan(Bounds const& bounds, OptimizeOptions const& given, Advice advice, bool constrained,
               Effort const& relaxing) {
  OptimizeOptions options = given;
  if (advice.costly && !given.iterations && !given.evaluations && !given.population)
    options.evaluations = costly_budget(bounds);
  if (options.method == Method::automatic || options.method == Method::exhaustive) {
    if (std::optional<Plan> plan = plan_exhaustive(bounds, options)) return std::move(*plan);
    if (options.method == Method::exhaustive)
      throw InputError(
          "an exhaustive search needs a small grid of integers, and chooses its own population and budget");
  }
  bool const is_fit = advice.walkers > 0 && advice.atom_spacing == 0;
  if (constexpr Index on_host = 32; is_fit && advice.follows_constraints) {
    advice.evaluations = advice.evaluations / advice.walkers * on_host;
    advice.walkers = on_host;
  }
  double const widest = widest_end(bounds);
  Index const variables = bounds.dimension();
  bool const automatic = options.method == Method::automatic, structured = advice.walkers > 0;
  bool const descents_are_costly = advice.follows_constraints && variables > most_variables_to_descend_often;
  // A search alone ends short of the minimum on a thin feasible set, in a wide range, or in a fit's narrow valley.
  Index const free_variables = count_free_variables(bounds);
  bool const follows_returned = advice.returned > 0 && !advice.single && !advice.hides_constraints &&
                                free_variables > 0 && free_variables <= most_portfolio_variables;
  bool const needs_polish = advice.follows_constraints || follows_returned || widest > 0 || is_fit;
  Plan plan{.entries = {},
            .iterations = options.iterations.value_or(unlimited),
            .evaluations = options.evaluations.value_or(unlimited),
            .polishes = options.polish || (options.iterations ? advice.follows_constraints && !descents_are_costly
                                                              : automatic || needs_polish),
            .polishes_each_turn = automatic && !options.iterations && !descents_are_costly,
            .stops_on_agreement = false,
            .reaches = choose_reaches(widest)};
  plan.polishes_each_round = plan.polishes && needs_polish && !descents_are_costly;
  plan.polishes_on_host = follows_returned;
  bool const by_default = !options.iterations && !options.evaluations;
  if (by_default && is_of_bees(options.method)) {
    plan.iterations = std::max<Index>(1000, 100 * variables);
  } else if (by_default) {
    plan.evaluations =
        structured ? advice.evaluations : std::clamp<Index>(25'000 * variables * variables, 500'000, 10'000'000);
    plan.stops_on_agreement = !structured && !options.target;
  }
  for (Method const method : choose_methods(options, advice, !constrained && bounds.integers.empty())) {
    // One iteration of the bees may take their whole budget, which must then leave the polish its fifth.
    Index const budget = plan.evaluations - (is_of_bees(method) && plan.polishes ? plan.evaluations / 5 : 0);
    Entry const entry = make_entry(method, variables, budget, options, advice, relaxing);
    if (automatic && method == Method::cmaes && entry.population < 4 * options.islands) continue;
    plan.entries.push_back(entry);
  }
  if (by_default && plan.evaluations != unlimited) {
    // A large population still gets its iterations, and a target is worth a longer search of a cheap landscape.
    Entry const& first = plan.entries.front();
    plan.evaluations = std::max(plan.evaluations, first.population * (first.relaxes ? 4 * relaxing.usual : 1000));
    if (structured && options.target) plan.evaluations *= 10;
    // Few parameters get a small budget, which is too small for many orders of magnitude.
    if (is_fit && widest > 0) plan.evaluations = std::clamp<Index>(200'000, plan.evaluations, 4 * plan.evaluations);
  }
  // Bees never converge, and without restarts would not come to the rounds that search near 0.
  if (is_of_bees(options.method) && plan.polishes_each_round && widest > 1e6)
    plan.entries.front().round = Index{3} * review_interval;
  if (!automatic) return plan;
  Index const turn = std::min(plan.evaluations / 8, 1000 * plan.entries.front().population);
  // The other two come to a valley from its middle, every time. Local searches from all sides find what that misses.
  Index const walkers = relaxing.usual == 0 ? 0 : std::min<Index>(turn / relaxing.usual, 32);
  bool const is_free = plan.polishes_each_turn && !structured && !constrained && !options.population;
  if (is_free && walkers >= std::max<Index>(4, options.islands))
    plan.entries.push_back({Method::hopping, walkers, walkers, true});
  for (Entry& entry : plan.entries)
    entry.turn = structured && !constrained && entry.method == Method::de ? turn / 3 : turn;
  if (plan.polishes_each_turn && !structured && advice.follows_constraints)
    add_constrained_hopping(plan, bounds, turn, options.islands, relaxing);
  add_opening(plan, bounds, options, advice, !constrained && widest == 0);
  return plan;
}

}  // namespace quadriga::optimize::detail

quadriga::Index quadriga::optimize::costly_budget(Bounds const& bounds) {
  return std::min<Index>(500 * (detail::count_free_variables(bounds) + 1), 100'000);
}
