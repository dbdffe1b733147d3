#include "quadriga/core/optimize/driver/driver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "quadriga/core/optimize/driver/check_options.hpp"
#include "quadriga/core/optimize/local/scale.hpp"
#include "quadriga/core/runtime/error.hpp"

namespace quadriga::optimize::detail {
namespace {

constexpr Index longest_history = Index{1} << 24;
/// Independent searches that end at the best point, after which a run with no budget or target stops.
constexpr Index enough_agreeing = 6;
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

Leader const& foremost(std::vector<Leader> const& leaders) {
  return *std::ranges::min_element(leaders, {}, &Leader::fitness);
}

void transfer_leaders(Transfer const& transfer, std::span<Leader> leaders) {
  std::vector<Index> fitnesses;
  std::vector<double> numbers;
  for (Leader const& leader : leaders) {
    fitnesses.push_back(static_cast<Index>(leader.fitness));
    numbers.insert(numbers.end(), leader.numbers.begin(), leader.numbers.end());
  }
  transfer.whole("merits", fitnesses);
  transfer.whole("numbers", numbers);
  for (std::size_t i = 0; i < leaders.size(); ++i) {
    leaders[i].fitness = static_cast<Fitness>(fitnesses[i]);
    std::copy_n(&numbers[i * leaders[i].numbers.size()], leaders[i].numbers.size(), leaders[i].numbers.begin());
  }
}

}  // namespace

Driver::Driver(Engine& engine, Plan plan, Bounds const& bounds, OptimizeOptions const& options)
    : engine_(engine),
      plan_(std::move(plan)),
      bounds_(bounds),
      options_(options),
      refined_(bounds.dimension()),
      opening_(engine, plan_, bounds, options),
      best_(bounds.dimension()),
      agreed_(bounds.dimension()) {
  for (Entry const& entry : plan_.entries) {
    lanes_.push_back({.entry = entry, .population = entry.population, .leaders = {}});
    Index const each = runner(lanes_.back()).evaluations_per_iteration();
    if (each > plan_.evaluations) {
      throw InputError("one iteration takes " + std::to_string(each) + " evaluations, but the budget is " +
                       std::to_string(plan_.evaluations) + "; raise the budget or lower the population");
    }
    lanes_.back().leaders.assign(options.islands, best_);
    history_.reserve(std::min({plan_.iterations, plan_.evaluations / each, longest_history}));
  }
  migrants_.resize(options.islands * bounds.dimension());
  start();
}

Runner& Driver::runner(Lane const& lane) {
  std::unique_ptr<Runner>& runner = runners_[{lane.entry.method, lane.population}];
  if (!runner) runner = engine_.make(lane.entry.method, lane.population, lane.entry.relaxes);
  return *runner;
}

void Driver::start() {
  for (Lane& lane : lanes_) {
    lane.population = lane.entry.population;
    lane.round = lane.iteration = 0;
    lane.polished = invalid_fitness;
    for (Leader& leader : lane.leaders) leader.fitness = invalid_fitness;
  }
  opening_.start();
  stage_ = Stage::before_polish;
  turn_ = turn_start_ = iterations_ = evaluations_ = invalid_ = agreeing_ = 0;
  fitness_ = agreed_.fitness = best_.fitness = invalid_fitness;
  std::ranges::fill(best_.numbers, not_a_number);
  found_by_ = lanes_.front().entry.method;
  history_.clear();
}

bool Driver::advance(Progress const& progress, Pause const& pause) {
  while (stage_ != Stage::ended) {
    opening_.has_ended() || reached_target() ? step(progress) : open(progress);
    engine_.raise_failure();
    if (stage_ != Stage::ended && pause && pause()) return false;
  }
  return true;
}

Index Driver::evaluations_left() const {
  bool const reserves = plan_.polishes && stage_ == Stage::before_polish;
  Index const reserve = reserves ? std::min(plan_.evaluations / 5, engine_.polishing().thorough) : 0;
  return std::max<Index>(plan_.evaluations - reserve - evaluations_, 0);
}

bool Driver::reached_target() const {
  return options_.target && fitness_ <= fitness_of(options_.maximize ? -*options_.target : *options_.target);
}

bool Driver::is_near_best(Leader const& leader) const {
  if (leader.fitness == invalid_fitness) return false;
  if (are_level(leader.fitness, best_.fitness, 1e-10)) return true;
  for (Index d = 0; d < bounds_.dimension(); ++d) {
    double const unit = unit_at(best_.numbers[d], bounds_.lower[d], bounds_.upper[d]);
    if (std::abs(leader.numbers[d] - best_.numbers[d]) > 2e-7 * unit) return false;
  }
  return true;
}

/// At the very beginning the user's point visits the first island. Later, each island's best visits the next.
std::span<double const> Driver::migrants(Lane const& lane) {
  bool const begins = lane.iteration == 0 && lane.round == 0 && !options_.start.empty();
  bool const migrates = options_.islands > 1 && lane.iteration > 0 && lane.iteration % options_.migration_interval == 0;
  if (!begins && !migrates) return {};
  std::ranges::fill(migrants_, not_a_number);
  if (begins) std::ranges::copy(options_.start, migrants_.begin());
  for (Index island = 0; migrates && island < options_.islands; ++island) {
    if (lane.leaders[island].fitness == invalid_fitness) continue;
    std::ranges::copy(lane.leaders[island].point(), &migrants_[(island + 1) % options_.islands * bounds_.dimension()]);
  }
  return migrants_;
}

/// Walkers draw orders of magnitude themselves, and their descents need the whole box.
double Driver::reach(Lane const& lane) const {
  if (lane.round % 2 == 0 || lane.entry.relaxes || plan_.reaches.empty()) return HUGE_VAL;
  return plan_.reaches[lane.round / 2 % plan_.reaches.size()];
}

/// A search may leave the basin of the user's point before it has seen the bottom.
void Driver::descend_from_start(Index evaluations) {
  refined_.fitness = invalid_fitness;
  std::ranges::copy(rounded_start(bounds_, options_.start), refined_.numbers.begin());
  refine(found_by_, evaluations);
  engine_.raise_failure();
}

/// A batch of the opening counts as an iteration.
void Driver::open(Progress const& progress) {
  Report const report = opening_.step(refined_);
  offer(refined_, Method::portfolio);
  turn_start_ = evaluations_ += report.evaluations;
  invalid_ += report.invalid;
  if (++iterations_ <= longest_history)
    history_.push_back(options_.maximize ? -value_of(fitness_) : value_of(fitness_));
  if (progress) progress(evaluations_, plan_.evaluations);
}

void Driver::step(Progress const& progress) {
  Lane& lane = lanes_[turn_];
  Runner& search = runner(lane);
  Index const each = search.evaluations_per_iteration();
  bool const begins = iterations_ == 0 && !options_.start.empty();
  if (begins) descend_from_start(evaluations_left() - each);
  Index const left = evaluations_left();
  Index count =
      std::min({left / each, plan_.iterations - iterations_, review_interval - lane.iteration % review_interval});
  bool const agreed = plan_.stops_on_agreement && agreeing_ >= enough_agreeing;
  if (count == 0 || (reached_target() && !begins) || agreed) return end_stage();
  Index const interval = options_.migration_interval;
  if (options_.islands > 1) count = std::min(count, interval - lane.iteration % interval);
  // With a target the host looks at every iteration, so that no evaluation is made after it is met; so too for a
  // failure.
  count = options_.target || lane.entry.relaxes || engine_.advice().fallible ? 1 : std::min(count, chunk_);
  engine_.narrow(reach(lane));

  auto const lane_and_round = static_cast<std::uint64_t>(lane.round * std::ssize(lanes_) + turn_);
  Report const report =
      search.run({.seed = options_.seed + lane_and_round * 0x9e3779b97f4a7c15,
                  .first = lane.iteration,
                  .count = count,
                  .relaxation = lane.entry.relaxes ? std::min(engine_.relaxing().usual, left / each - 1) : 0,
                  .migrants = migrants(lane)});
  if (lane.entry.method == Method::exhaustive) engine_.raise_failure();  // A resumed run must not skip these points.
  constexpr double longest_wait = 0.02;                                  // Seconds.
  chunk_ = report.seconds * review_interval < longest_wait * static_cast<double>(count) ? review_interval : 1;
  for (Index i = 0; i < count; ++i) {
    fitness_ = std::min(fitness_, report.fitnesses[(lane.iteration + i) % review_interval]);
    if (iterations_ + i < longest_history)
      history_.push_back(options_.maximize ? -value_of(fitness_) : value_of(fitness_));
  }
  lane.iteration += count;
  iterations_ += count;
  evaluations_ += report.evaluations;
  invalid_ += report.invalid;
  if (lane.iteration % review_interval == 0 || lane.entry.relaxes) {
    review(lane, report.converged);
  } else if (options_.islands > 1 && lane.iteration % interval == 0) {
    collect(lane);
  }
  if (!progress) return;
  double const foreseen = double(evaluations_) / double(iterations_) * double(plan_.iterations);
  progress(evaluations_, static_cast<Index>(std::min({foreseen, double(plan_.evaluations), 0x1p62})));
}

void Driver::review(Lane& lane, bool converged) {
  collect(lane);
  Leader const& leader = foremost(lane.leaders);
  bool const has_run_out = lane.iteration >= lane.entry.round;
  bool const ends_turn = has_run_out || evaluations_ - turn_start_ >= lane.entry.turn;
  converged = converged || has_run_out;
  bool const polishes =
      converged ? plan_.polishes_each_round : ends_turn && plan_.polishes_each_turn && leader.fitness < lane.polished;
  if (polishes) lane.polished = leader.fitness;
  Leader const& polished =
      polishes ? polish(leader, lane.entry.method, std::min(evaluations_left(), lane.entry.turn / 4)) : leader;
  if (!is_near_best(agreed_)) {
    agreed_ = best_;
    agreeing_ = 0;
  }
  // A population that only its polish brought to the best point is worth no more than one descent.
  if (converged && is_near_best(has_run_out ? polished : leader)) ++agreeing_;
  if (converged) restart(lane);
  if (!ends_turn) return;
  turn_ = (turn_ + 1) % std::ssize(lanes_);
  turn_start_ = evaluations_;
}

void Driver::restart(Lane& lane) {
  constexpr Index fewest_iterations = 200;  // A larger population is of no use unless it can converge.
  Index const most = std::min(lane.entry.largest, evaluations_left() / std::ssize(lanes_) / fewest_iterations);
  lane.population = 2 * lane.population <= most ? 2 * lane.population : lane.entry.population;
  ++lane.round;
  lane.iteration = 0;
  lane.polished = invalid_fitness;
  for (Leader& leader : lane.leaders) leader.fitness = invalid_fitness;
}

void Driver::collect(Lane& lane) {
  if (lane.iteration == 0) return;
  Index const island = runner(lane).collect(lane.leaders);
  if (island >= 0) offer(lane.leaders[island], lane.entry.method);
}

void Driver::offer(Leader const& leader, Method finder) {
  if (leader.fitness >= best_.fitness) return;
  best_ = leader;
  found_by_ = finder;
  fitness_ = std::min(fitness_, best_.fitness);
}

Leader const& Driver::polish(Leader const& leader, Method finder, Index evaluations) {
  if (leader.fitness == invalid_fitness) return leader;
  refined_ = leader;
  return refine(finder, evaluations);
}

/// Polishes `refined_`. What it gains counts towards the last iteration.
Leader const& Driver::refine(Method finder, Index evaluations) {
  Effort const effort = engine_.polishing();
  evaluations = std::min(evaluations, effort.thorough);
  if (evaluations < effort.least || reached_target()) return refined_;
  Report const report =
      plan_.polishes_on_host ? opening_.descend(refined_, evaluations) : engine_.polish(refined_, evaluations);
  evaluations_ += report.evaluations;
  invalid_ += report.invalid;
  offer(refined_, finder);
  if (iterations_ > 0 && iterations_ <= longest_history)
    history_.back() = options_.maximize ? -value_of(fitness_) : value_of(fitness_);
  return refined_;
}

void Driver::end_stage() {
  collect(lanes_[turn_]);
  bool const polishes = plan_.polishes && stage_ == Stage::before_polish;
  if (polishes) polish(best_, found_by_, plan_.evaluations - evaluations_);
  engine_.raise_failure();  // Before the stage ends, so that a resumed run polishes again.
  stage_ = polishes ? Stage::after_polish : Stage::ended;
}

OptimizeResult Driver::result() {
  collect(lanes_[turn_]);
  bool const valid = best_.fitness != invalid_fitness;
  Index restarts = opening_.restarts();
  for (Lane const& lane : lanes_) restarts += lane.round;
  return {.best_value = valid ? best_.value() : (options_.maximize ? -HUGE_VAL : HUGE_VAL),
          .best_point = best_.point(),
          .history = history_,
          .population = lanes_.front().entry.population,
          .iterations = iterations_,
          .evaluations = evaluations_,
          .invalid_evaluations = invalid_,
          .reached_target = reached_target(),
          .feasible = best_.fitness < first_infeasible,
          .violation = std::max(best_.violation(), 0.0),
          .restarts = restarts,
          .found_by = found_by_,
          .finished = stage_ == Stage::ended};
}

void Driver::transfer(Transfer const& transfer) {
  if (!transfer.restores()) collect(lanes_[turn_]);
  transfer.counts("course", stage_, turn_, turn_start_, iterations_, evaluations_, invalid_, agreeing_, fitness_,
                  found_by_);
  auto const require_sane = [&](Transfer const& part, bool sane) {
    if (sane) return;
    start();
    part.refuse("course");
  };
  // Another method has begun on a grid that is now scored whole, which finds all that it can have found.
  if (lanes_.front().entry.method == Method::exhaustive && found_by_ != Method::exhaustive) return start();
  auto const is_finder = [&](Lane const& lane) {
    return lane.entry.method == found_by_ || found_by_ == Method::portfolio;
  };
  require_sane(transfer, stage_ >= Stage::before_polish && stage_ <= Stage::ended && turn_ >= 0 &&
                             turn_ < std::ssize(lanes_) && iterations_ >= 0 && iterations_ <= plan_.iterations &&
                             std::ranges::any_of(lanes_, is_finder));
  history_.resize(std::min(iterations_, longest_history));
  transfer.whole("history", history_);
  opening_.transfer(transfer.under("opening"));
  transfer_leaders(transfer.under("best"), {&best_, 1});
  transfer_leaders(transfer.under("agreed"), {&agreed_, 1});
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    Lane& lane = lanes_[i];
    Transfer const own = transfer.under("search_" + std::to_string(i));
    if (i > 0 && own.lacks("course")) continue;
    own.counts("course", lane.population, lane.round, lane.iteration, lane.polished);
    if (lane.entry.relaxes && lane.population > lane.entry.population && !options_.population) {
      // More walkers were saved than this plan has. They start afresh, and their best point is kept.
      restart(lane);
      continue;
    }
    require_sane(own, lane.iteration >= 0 && lane.population >= lane.entry.population &&
                          lane.population <= std::max(lane.entry.population, lane.entry.largest));
    transfer_leaders(own.under("leaders"), lane.leaders);
    if (lane.iteration > 0) runner(lane).transfer(own);
  }
}

}  // namespace quadriga::optimize::detail
