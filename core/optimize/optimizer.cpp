#include "quadriga/core/optimize/optimizer.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "quadriga/core/optimize/detail/search.hpp"
#include "quadriga/core/runtime/kernel_lambda.hpp"
#include "quadriga/core/runtime/replay.hpp"

namespace quadriga::optimize {
namespace {

using detail::Side;
using detail::Tally;

/// The most iterations that are launched before the host looks.
constexpr Index longest_batch = 64;
constexpr Index longest_history = Index{1} << 24;

void require_range(char const* name, std::optional<Index> value, Index least, Index most) {
  if (!value || (*value >= least && *value <= most)) return;
  throw InputError(std::string(name) + " is " + std::to_string(*value) + ", outside " + std::to_string(least) + " to " +
                   std::to_string(most));
}

OptimizeOptions checked(OptimizeOptions options) {
  BeesOptions const& bees = options.bees;
  require_range("the number of iterations", options.iterations, 1, std::numeric_limits<Index>::max());
  require_range("the number of evaluations", options.evaluations, 1, std::numeric_limits<Index>::max());
  require_range("the population", options.population, 1, detail::largest_population);
  require_range("the number of sites", bees.sites, 1, detail::largest_population);
  require_range("the number of elite sites", bees.elite_sites, 0, detail::largest_population);
  require_range("the number of elite recruits", bees.elite_recruits, 1, detail::largest_population);
  require_range("the number of recruits", bees.recruits, 1, 10'000);
  require_range("the stale limit", bees.stale_limit, 1, detail::largest_population);
  if (!(bees.patch > 0 && bees.patch <= 1 && bees.shrink > 0 && bees.shrink <= 1 && bees.step > 0)) {
    throw InputError("the patch and its shrinking must lie in (0, 1], and the step must be positive");
  }
  return options;
}

/// Rounds the bounds inwards, so that no point of type T lies outside them, unless no such point lies inside.
template <class T>
std::vector<Side<T>> make_box(Bounds const& bounds) {
  if (bounds.lower.empty() || bounds.lower.size() != bounds.upper.size()) {
    throw InputError("there must be at least one variable, and a lower and an upper bound for each");
  }
  std::vector<Side<T>> box;
  for (Index d = 0; d < bounds.dimension(); ++d) {
    double const least = bounds.lower[d], most = bounds.upper[d], limit = std::numeric_limits<T>::max();
    if (!(-limit <= least && least <= most && most <= limit)) {
      throw InputError("the bounds of x" + std::to_string(d + 1) +
                       " must be finite in the working precision, and in order");
    }
    T lower = T(least), upper = T(most);
    if (lower < least) lower = std::nextafter(lower, T(limit));
    if (upper > most) upper = std::nextafter(upper, T(-limit));
    if (lower > upper) lower = upper = T(least);
    box.push_back({lower, upper, lower / 2 + upper / 2, upper / 2 - lower / 2});
  }
  return box;
}

Index count_iterations(OptimizeOptions const& options, Index dimension, Index per_iteration) {
  if (!options.evaluations) return options.iterations.value_or(std::max<Index>(1000, 100 * dimension));
  if (*options.evaluations < per_iteration) {
    throw InputError("one iteration takes " + std::to_string(per_iteration) + " evaluations, but the budget is " +
                     std::to_string(*options.evaluations) + "; raise the budget or lower the population");
  }
  Index const affordable = *options.evaluations / per_iteration;
  return std::min(affordable, options.iterations.value_or(affordable));
}

/// Ends an iteration: keeps the best point so far, and notes its value in `recent`. One team does it all.
template <class T>
void conclude(Exec const& exec, detail::Leaders<T> const& leaders, Tally<T>* tally, double* best_point,
              double* recent) {
  Kokkos::parallel_for(
      "quadriga::optimize::keep_best"_label, teams(exec, 1, 128), QUADRIGA_LAMBDA(Team const& team) {
        Index const iteration = tally->iteration, count = leaders.points.count;
        T const before = iteration == 0 ? T(HUGE_VAL) : tally->best_value;
        T best = before;
        for (Index i = team.team_rank(); i < count; i += team.team_size()) best = math::fmin(best, leaders.merits[i]);
        team.team_reduce(Kokkos::Min<T>(best));
        team.team_barrier();
        if (best < before) {
          Index leader = count;
          for (Index i = team.team_rank(); i < count && leader == count; i += team.team_size()) {
            if (leaders.merits[i] == best) leader = i;
          }
          team.team_reduce(Kokkos::Min<Index>(leader));
          for (Index d = team.team_rank(); d < leaders.points.dimension; d += team.team_size()) {
            best_point[d] = leaders.points(leader, d);
          }
        }
        if (team.team_rank() != 0) return;
        tally->best_value = best;
        tally->iteration = iteration + 1;
        recent[iteration % longest_batch] = best;
      });
}

}  // namespace

template <class T>
struct Optimizer<T>::Implementation {
  Implementation(Context const& place, Objective<T> const& objective, Bounds const& bounds, OptimizeOptions given)
      : context(&place),
        options(checked(std::move(given))),
        tally(allocate<Tally<T>>("quadriga::optimize::tally"_label, 1)),
        device_best(allocate<double>("quadriga::optimize::best_point"_label, bounds.dimension())),
        recent(allocate<double>("quadriga::optimize::recent_bests"_label, longest_batch)),
        best_point(bounds.dimension()) {
    detail::Problem<T> const problem{context, &objective,
                                     to_device(place.exec(), "quadriga::optimize::box"_label, make_box<T>(bounds)),
                                     tally.data(), options.seed};
    search = options.method == Method::bees ? make_bees(problem, options) : make_bees_simple(problem, options);
    iterations = count_iterations(options, bounds.dimension(), search->evaluations_per_iteration());
    history.reserve(std::min(iterations, longest_history));
    if (objective.replayable()) replay.emplace(place, [this] { iterate(); });
  }

  void iterate() { conclude(context->exec(), search->iterate(), tally.data(), device_best.data(), recent.data()); }

  Context const* context;
  OptimizeOptions options;
  Vector<Tally<T>> tally;
  Vector<double> device_best, recent;
  std::vector<double> best_point, history;
  std::unique_ptr<detail::Search<T>> search;
  Index iterations = 0;
  std::optional<Replay> replay;
};

template <class T>
Optimizer<T>::Optimizer(Context const& context, Objective<T> const& objective, Bounds const& bounds,
                        OptimizeOptions options)
    : implementation_(std::make_unique<Implementation>(context, objective, bounds, std::move(options))) {}

template <class T>
Optimizer<T>::Optimizer(Optimizer&&) noexcept = default;

template <class T>
Optimizer<T>::~Optimizer() = default;

template <class T>
OptimizeResult Optimizer<T>::run() {
  Region const region("quadriga::optimize::run"_label);
  Implementation& self = *implementation_;
  Exec const& exec = self.context->exec();
  OptimizeOptions const& options = self.options;
  zero(exec, self.tally);
  std::fill(self.best_point.begin(), self.best_point.end(), std::numeric_limits<double>::quiet_NaN());
  copy(exec, self.device_best, self.best_point);
  self.history.clear();

  // With a target the host looks at every iteration, so that no evaluation is made after it is met.
  Index const batch = runs_on_host || options.target ? 1 : longest_batch;
  std::array<double, longest_batch> bests{};
  Index done = 0;
  double best = HUGE_VAL;
  auto const reached = [&] { return options.target && best <= *options.target; };  // Every rank has the same bits.
  while (done < self.iterations && !reached()) {
    Index const count = std::min(batch, self.iterations - done);
    for (Index i = 0; i < count; ++i) self.replay ? self.replay->run() : self.iterate();
    copy(exec, bests, slice(self.recent, done % longest_batch, count));
    exec.fence();
    for (Index i = 0; i < count && done + i < longest_history; ++i) self.history.push_back(bests[i]);
    best = bests[count - 1];
    done += count;
    if (options.progress) options.progress(done, self.iterations);
  }
  copy(exec, self.best_point, self.device_best);
  Index const invalid = self.context->comm().all_reduce(read_item(exec, self.tally, 0).invalid, Reduce::sum);
  return {.best_value = best,
          .best_point = self.best_point,
          .history = self.history,
          .population = self.search->population(),
          .iterations = done,
          .evaluations = done * self.search->evaluations_per_iteration(),
          .invalid_evaluations = invalid,
          .reached_target = reached()};
}

template class Optimizer<float>;
template class Optimizer<double>;

}  // namespace quadriga::optimize
