#include "quadriga/core/optimize/driver/evaluator.hpp"

#include <algorithm>

#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/optimize/driver/clock.hpp"
#include "quadriga/core/optimize/methods/team.hpp"

namespace quadriga::optimize::detail {
namespace {

int count_tiles(Islands const& islands) {
  return static_cast<int>(std::clamp<Index>(std::min(islands.size(0), islands.own) / 1024, 1, 1024));
}

template <class T>
struct Verdicts {
  Step<T> step;
  Islands who;
  Points<T> points;
  T const *values, *violations;
  double sign;
  Fitness* fitnesses;
  int pass, tiles;
  typename Evaluator<T>::Record* records;
  double* recorded;

  /// One team for each tile of each island turns values into fitnesses, and improves its record.
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team) const {
    int const island = team.league_rank() / tiles, tile = team.league_rank() % tiles;
    auto const own = [&](int member) {
      return member < who.first_own ? 0 : (who.owns(member) ? member - who.first_own : who.own);
    };
    Index const island_first = own(who.first(island)), island_own = own(who.first(island + 1)) - island_first;
    Index const first = island_first + island_own * tile / tiles, end = island_first + island_own * (tile + 1) / tiles;
    Fitness const before = records[team.league_rank()].fitness;
    Index const slot = step.iteration() % review_interval;
    Fitness own_best = invalid_fitness;
    int own_leader = 0;
    std::uint64_t invalid = 0;
    for (Index i = first + team.team_rank(); i < end; i += team.team_size()) {
      Fitness const fitness = fitness_of(sign * values[i], violations == nullptr ? 0 : violations[i]);
      fitnesses[i] = fitness;
      invalid += fitness == invalid_fitness ? 1 : 0;
      if (fitness < own_best) own_leader = int(i);
      if (fitness < own_best) own_best = fitness;
    }
    if (invalid > 0) device::atomic_add(&step.iteration_state->counts.invalid, invalid);
    Fitness const best = device::team_reduce<Kokkos::Min>(team, own_best);
    if (best >= before) return;
    int const leader = device::team_reduce<Kokkos::Min>(team, own_best == best ? own_leader : int(end));
    double* const numbers = recorded + Index{team.league_rank()} * (step.dimension + 2);
    share_out(team, step.dimension, [&](int d) { numbers[d] = points(leader, d); });
    if (team.team_rank() != 0) return;
    numbers[step.dimension] = values[leader];
    numbers[step.dimension + 1] = violations == nullptr ? 0 : violations[leader];
    records[team.league_rank()] = {
        best, std::uint64_t(slot << 48 | Index{pass} << 32 | (who.global_member + who.first_own + leader))};
    device::atomic_min(&step.iteration_state->fitnesses[slot], static_cast<std::uint64_t>(best));
  }
};

void advance_iteration_state(Exec const& exec, IterationState* iteration_state, int iterations) {
  Kokkos::parallel_for(
      "quadriga::optimize::advance_iteration_state"_label, range(exec, 1),
      QUADRIGA_LAMBDA(Index) { iteration_state->iteration += iterations; });
}

template <class Record>
void clear_records(Exec const& exec, Record* records, Index count) {
  Kokkos::parallel_for(
      "quadriga::optimize::clear_records"_label, range(exec, count), QUADRIGA_LAMBDA(Index i) {
        records[i] = Record{invalid_fitness, 0};
      });
}

}  // namespace

template <class T>
double Evaluator<T>::need(Problem<T> const& problem, Islands const& islands) {
  return 2.0 * sizeof(T) * islands.own + 16.0 * islands.count * (count_tiles(islands) + 1) * (problem.dimension() + 4);
}

template <class T>
Evaluator<T>::Evaluator(Problem<T> const& problem, Layout const& layout, Relaxer<T> const* relaxer)
    : problem_(&problem),
      relaxer_(relaxer),
      islands_(layout.islands()),
      all_islands_(layout.all_islands()),
      tiles_(count_tiles(islands_)),
      values_(allocate<T>("quadriga::optimize::values"_label, Index{islands_.own} * (problem.violation ? 2 : 1))),
      migrants_(allocate<T>("quadriga::optimize::migrants"_label, Index{islands_.count} * problem.dimension())),
      iteration_state_(allocate<IterationState>("quadriga::optimize::iteration_state"_label, 1)),
      records_(allocate<Record>("quadriga::optimize::records"_label, Index{islands_.count} * tiles_)),
      recorded_(zeros<double>(problem.context->exec(), "quadriga::optimize::recorded"_label,
                              length(records_) * (problem.dimension() + 2))),
      host_iteration_state_(
          allocate<IterationState, PinnedMemory>("quadriga::optimize::host_iteration_state"_label, 1)),
      host_records_(allocate<Record, PinnedMemory>("quadriga::optimize::host_records"_label, length(records_))),
      host_recorded_(allocate<double, PinnedMemory>("quadriga::optimize::host_recorded"_label, length(recorded_))),
      host_migrants_(migrants_.size()),
      fitnesses_(all_islands_),
      stamps_(all_islands_),
      words_(all_islands_ * (problem.dimension() + 2)),
      winners_(islands_.count) {
  forget();
}

template <class T>
void Evaluator<T>::forget() const {
  clear_records(problem_->context->exec(), records_.data(), length(records_));
}

template <class T>
void Evaluator<T>::score(Step<T> const& step, Islands const& who, Points<T> const& points, Fitness* fitnesses,
                         int pass) const {
  if (points.count == 0) return;
  Exec const& exec = problem_->context->exec();
  if (relaxer_ != nullptr && relaxation_ >= relaxer_->effort().least) {
    relaxer_->relax(exec, {points, step.box, relaxation_, false, &step.iteration_state->counts});
  }
  T* const violations = problem_->violation == nullptr ? nullptr : values_.data() + islands_.own;
  problem_->score(points, values_.data(), violations);
  Kokkos::parallel_for("quadriga::optimize::record_scores"_label,
                       teams(exec, length(records_), who.size(0) > 64 || step.dimension > 64 ? 256 : 64),
                       Verdicts<T>{step, who, points, values_.data(), violations, problem_->sign, fitnesses, pass,
                                   tiles_, records_.data(), recorded_.data()});
}

template <class T>
void Evaluator<T>::begin(IterationRange const& chunk) {
  Exec const& exec = problem_->context->exec();
  started_ = steady_seconds();
  relaxation_ = chunk.relaxation;
  if (chunk.first == 0) forget();
  if (!chunk.migrants.empty()) {
    std::copy_n(&chunk.migrants[Index{islands_.global_island} * problem_->dimension()], host_migrants_.size(),
                host_migrants_.begin());
    copy(exec, migrants_, host_migrants_);
  }
  IterationState& iteration_state = host_iteration_state_(0);
  iteration_state = {chunk.seed, chunk.first, chunk.migrants.empty() ? -1 : chunk.first, {0, 0}, 0, {}};
  std::fill_n(iteration_state.fitnesses, review_interval, invalid_fitness);
  copy(exec, iteration_state_, host_iteration_state_);
}

template <class T>
Step<T> Evaluator<T>::step(int offset) const {
  return {iteration_state_.data(), offset, problem_->dimension(), problem_->box.data(), islands_, migrants_.data()};
}

template <class T>
void Evaluator<T>::advance(int iterations) const {
  advance_iteration_state(problem_->context->exec(), iteration_state_.data(), iterations);
}

template <class T>
void Evaluator<T>::fetch_records() {
  copy(problem_->context->exec(), host_records_, records_);
  copy(problem_->context->exec(), host_recorded_, recorded_);
  fetched_ = true;
}

template <class T>
Report Evaluator<T>::report(bool collects) {
  Context const& context = *problem_->context;
  copy(context.exec(), host_iteration_state_, iteration_state_);
  if (collects) fetch_records();
  context.exec().fence();
  IterationState const& iteration_state = host_iteration_state_(0);
  // The least over the ranks of each fitness, of having converged, and of the nanoseconds' complement.
  std::array<std::uint64_t, review_interval + 2> least{};
  std::copy_n(iteration_state.fitnesses, review_interval, least.begin());
  least[review_interval] = Index(iteration_state.converged) == islands_.count ? 1 : 0;
  least[review_interval + 1] = ~static_cast<std::uint64_t>(1e9 * (steady_seconds() - started_));
  std::array<Index, 2> sums{Index(iteration_state.counts.relaxing), Index(iteration_state.counts.invalid)};
  context.comm().all_reduce(std::span<std::uint64_t>(least), Reduce::min);
  context.comm().all_reduce(std::span<Index>(sums), Reduce::sum);
  Report report{sums[0], sums[1], least[review_interval] == 1, {}, 1e-9 * double(~least[review_interval + 1])};
  std::copy_n(least.begin(), review_interval, report.fitnesses.begin());
  return report;
}

template <class T>
Index Evaluator<T>::collect(std::vector<Leader>& leaders) {
  Context const& context = *problem_->context;
  if (!fetched_) {
    fetch_records();
    context.exec().fence();
  }
  fetched_ = false;
  forget();
  auto const for_each_winner = [&](auto const& use) {
    for (int island = 0; island < islands_.count; ++island) {
      use(islands_.global_island + island, host_records_(winners_[island]), winners_[island]);
    }
  };
  for (Index island = 0; island < islands_.count; ++island) {
    Record const* const first = &host_records_(island * tiles_);
    auto const order = [](Record const& record) { return std::pair(record.fitness, record.stamp); };
    winners_[island] = std::ranges::min_element(first, first + tiles_, {}, order) - host_records_.data();
  }
  std::ranges::fill(fitnesses_, invalid_fitness);
  for_each_winner([&](Index island, Record const& record, Index) { fitnesses_[island] = record.fitness; });
  context.comm().all_reduce(std::span(fitnesses_), Reduce::min);
  auto const gains = [&](Index island) { return fitnesses_[island] < leaders[island].fitness; };
  bool any_gains = false;
  for (Index island = 0; island < all_islands_; ++island) any_gains = any_gains || gains(island);
  if (!any_gains) return -1;

  std::ranges::fill(stamps_, ~std::uint64_t{0});
  for_each_winner([&](Index island, Record const& record, Index) {
    if (record.fitness == fitnesses_[island]) stamps_[island] = record.stamp;
  });
  context.comm().all_reduce(std::span(stamps_), Reduce::min);
  Index const width = problem_->dimension() + 2;
  std::ranges::fill(words_, 0);
  for_each_winner([&](Index island, Record const& record, Index number) {
    if (!gains(island) || record.fitness != fitnesses_[island] || record.stamp != stamps_[island]) return;
    std::memcpy(&words_[island * width], &host_recorded_(number * width), width * sizeof(double));
  });
  context.comm().all_reduce(std::span(words_), Reduce::sum);

  Index best = -1;
  for (Index island = 0; island < all_islands_; ++island) {
    if (!gains(island)) continue;
    if (best < 0 || std::pair(fitnesses_[island], stamps_[island]) < std::pair(fitnesses_[best], stamps_[best]))
      best = island;
    leaders[island].fitness = fitnesses_[island];
    std::memcpy(leaders[island].numbers.data(), &words_[island * width], width * sizeof(double));
  }
  return best;
}

template class Evaluator<float>;
template class Evaluator<double>;

}  // namespace quadriga::optimize::detail
