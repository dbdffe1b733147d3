#include "quadriga/core/optimize/detail/jury.hpp"

#include <algorithm>
#include <chrono>

#include "quadriga/core/optimize/detail/team.hpp"
#include "quadriga/core/runtime/kernel_lambda.hpp"

namespace quadriga::optimize::detail {
namespace {

int count_tiles(Islands const& islands) {
  return static_cast<int>(std::clamp<Index>(std::min(islands.size(0), islands.own) / 1024, 1, 1024));
}

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

template <class T>
struct Verdicts {
  Step<T> step;
  Islands who;
  Points<T> points;
  T const *values, *violations;
  double sign;
  Merit* merits;
  int pass, tiles;
  typename Jury<T>::Record* records;
  double* recorded;

  /// One team for each tile of each island turns values into merits, and improves its record.
  KOKKOS_INLINE_FUNCTION void operator()(Team const& team) const {
    int const island = team.league_rank() / tiles, tile = team.league_rank() % tiles;
    auto const own = [&](int member) {
      return member < who.first_own ? 0 : (who.owns(member) ? member - who.first_own : who.own);
    };
    Index const island_first = own(who.first(island)), island_own = own(who.first(island + 1)) - island_first;
    Index const first = island_first + island_own * tile / tiles, end = island_first + island_own * (tile + 1) / tiles;
    Merit const before = records[team.league_rank()].merit;
    Index const slot = step.iteration() % review_interval;
    Merit own_best = invalid_merit;
    int own_leader = 0;
    unsigned long long invalid = 0;
    for (Index i = first + team.team_rank(); i < end; i += team.team_size()) {
      Merit const merit = merit_of(sign * values[i], violations == nullptr ? 0 : violations[i]);
      merits[i] = merit;
      invalid += merit == invalid_merit ? 1 : 0;
      if (merit < own_best) own_leader = int(i);
      if (merit < own_best) own_best = merit;
    }
    if (invalid > 0) Kokkos::atomic_add(&step.ledger->counts.invalid, invalid);
    Merit const best = over_team<Kokkos::Min>(team, own_best);
    if (best >= before) return;
    int const leader = over_team<Kokkos::Min>(team, own_best == best ? own_leader : int(end));
    double* const numbers = recorded + Index{team.league_rank()} * (step.dimension + 2);
    share_out(team, step.dimension, [&](int d) { numbers[d] = points(leader, d); });
    if (team.team_rank() != 0) return;
    numbers[step.dimension] = values[leader];
    numbers[step.dimension + 1] = violations == nullptr ? 0 : violations[leader];
    records[team.league_rank()] = {
        best, std::uint64_t(slot << 48 | Index{pass} << 32 | (who.global_member + who.first_own + leader))};
    Kokkos::atomic_fetch_min(&step.ledger->merits[slot], static_cast<unsigned long long>(best));
  }
};

void advance_ledger(Exec const& exec, Ledger* ledger, int iterations) {
  Kokkos::parallel_for(
      "quadriga::optimize::advance_ledger"_label, range(exec, 1),
      QUADRIGA_LAMBDA(Index) { ledger->iteration += iterations; });
}

template <class Record>
void clear_records(Exec const& exec, Record* records, Index count) {
  Kokkos::parallel_for(
      "quadriga::optimize::clear_records"_label, range(exec, count), QUADRIGA_LAMBDA(Index i) {
        records[i] = Record{invalid_merit, 0};
      });
}

}  // namespace

template <class T>
double Jury<T>::need(Problem<T> const& problem, Islands const& islands) {
  return 2.0 * sizeof(T) * islands.own + 16.0 * islands.count * (count_tiles(islands) + 1) * (problem.dimension() + 4);
}

template <class T>
Jury<T>::Jury(Problem<T> const& problem, Layout const& layout, Relaxer<T> const* relaxer)
    : problem_(&problem),
      relaxer_(relaxer),
      islands_(layout.islands()),
      all_islands_(layout.all_islands()),
      tiles_(count_tiles(islands_)),
      values_(allocate<T>("quadriga::optimize::values"_label, Index{islands_.own} * (problem.violation ? 2 : 1))),
      guests_(allocate<T>("quadriga::optimize::guests"_label, Index{islands_.count} * problem.dimension())),
      ledger_(allocate<Ledger>("quadriga::optimize::ledger"_label, 1)),
      records_(allocate<Record>("quadriga::optimize::records"_label, Index{islands_.count} * tiles_)),
      recorded_(zeros<double>(problem.context->exec(), "quadriga::optimize::recorded"_label,
                              length(records_) * (problem.dimension() + 2))),
      host_ledger_(allocate<Ledger, PinnedMemory>("quadriga::optimize::host_ledger"_label, 1)),
      host_records_(allocate<Record, PinnedMemory>("quadriga::optimize::host_records"_label, length(records_))),
      host_recorded_(allocate<double, PinnedMemory>("quadriga::optimize::host_recorded"_label, length(recorded_))),
      host_guests_(guests_.size()),
      merits_(all_islands_),
      stamps_(all_islands_),
      words_(all_islands_ * (problem.dimension() + 2)),
      winners_(islands_.count) {
  forget();
}

template <class T>
void Jury<T>::forget() const {
  clear_records(problem_->context->exec(), records_.data(), length(records_));
}

template <class T>
void Jury<T>::score(Step<T> const& step, Islands const& who, Points<T> const& points, Merit* merits, int pass) const {
  if (points.count == 0) return;
  Exec const& exec = problem_->context->exec();
  if (relaxer_ != nullptr && relaxation_ >= relaxer_->effort().least) {
    relaxer_->relax(exec, {points, step.box, relaxation_, false, &step.ledger->counts});
  }
  T* const violations = problem_->violation == nullptr ? nullptr : values_.data() + islands_.own;
  problem_->score(points, values_.data(), violations);
  Kokkos::parallel_for("quadriga::optimize::record_scores"_label,
                       teams(exec, length(records_), who.size(0) > 64 || step.dimension > 64 ? 256 : 64),
                       Verdicts<T>{step, who, points, values_.data(), violations, problem_->sign, merits, pass, tiles_,
                                   records_.data(), recorded_.data()});
}

template <class T>
void Jury<T>::begin(Stretch const& stretch) {
  Exec const& exec = problem_->context->exec();
  started_ = seconds_now();
  relaxation_ = stretch.relaxation;
  if (stretch.first == 0) forget();
  if (!stretch.guests.empty()) {
    std::copy_n(&stretch.guests[Index{islands_.global_island} * problem_->dimension()], host_guests_.size(),
                host_guests_.begin());
    copy(exec, guests_, host_guests_);
  }
  Ledger& ledger = host_ledger_(0);
  ledger = {stretch.seed, stretch.first, stretch.guests.empty() ? -1 : stretch.first, {0, 0}, 0, {}};
  std::fill_n(ledger.merits, review_interval, invalid_merit);
  copy(exec, ledger_, host_ledger_);
}

template <class T>
Step<T> Jury<T>::step(int offset) const {
  return {ledger_.data(), offset, problem_->dimension(), problem_->box.data(), islands_, guests_.data()};
}

template <class T>
void Jury<T>::advance(int iterations) const {
  advance_ledger(problem_->context->exec(), ledger_.data(), iterations);
}

template <class T>
void Jury<T>::fetch_records() {
  copy(problem_->context->exec(), host_records_, records_);
  copy(problem_->context->exec(), host_recorded_, recorded_);
  fetched_ = true;
}

template <class T>
Report Jury<T>::report(bool collects) {
  Context const& context = *problem_->context;
  copy(context.exec(), host_ledger_, ledger_);
  if (collects) fetch_records();
  context.exec().fence();
  Ledger const& ledger = host_ledger_(0);
  // The least over the ranks of each merit, of having converged, and of the nanoseconds' complement.
  std::array<std::uint64_t, review_interval + 2> least{};
  std::copy_n(ledger.merits, review_interval, least.begin());
  least[review_interval] = Index(ledger.converged) == islands_.count ? 1 : 0;
  least[review_interval + 1] = ~static_cast<std::uint64_t>(1e9 * (seconds_now() - started_));
  std::array<Index, 2> sums{Index(ledger.counts.relaxing), Index(ledger.counts.invalid)};
  context.comm().all_reduce(std::span<std::uint64_t>(least), Reduce::min);
  context.comm().all_reduce(std::span<Index>(sums), Reduce::sum);
  Report report{sums[0], sums[1], least[review_interval] == 1, {}, 1e-9 * double(~least[review_interval + 1])};
  std::copy_n(least.begin(), review_interval, report.merits.begin());
  return report;
}

template <class T>
Index Jury<T>::collect(std::vector<Leader>& leaders) {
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
    auto const order = [](Record const& record) { return std::pair(record.merit, record.stamp); };
    winners_[island] = std::ranges::min_element(first, first + tiles_, {}, order) - host_records_.data();
  }
  std::ranges::fill(merits_, invalid_merit);
  for_each_winner([&](Index island, Record const& record, Index) { merits_[island] = record.merit; });
  context.comm().all_reduce(std::span(merits_), Reduce::min);
  auto const gains = [&](Index island) { return merits_[island] < leaders[island].merit; };
  bool any_gains = false;
  for (Index island = 0; island < all_islands_; ++island) any_gains = any_gains || gains(island);
  if (!any_gains) return -1;

  std::ranges::fill(stamps_, ~std::uint64_t{0});
  for_each_winner([&](Index island, Record const& record, Index) {
    if (record.merit == merits_[island]) stamps_[island] = record.stamp;
  });
  context.comm().all_reduce(std::span(stamps_), Reduce::min);
  Index const width = problem_->dimension() + 2;
  std::ranges::fill(words_, 0);
  for_each_winner([&](Index island, Record const& record, Index number) {
    if (!gains(island) || record.merit != merits_[island] || record.stamp != stamps_[island]) return;
    std::memcpy(&words_[island * width], &host_recorded_(number * width), width * sizeof(double));
  });
  context.comm().all_reduce(std::span(words_), Reduce::sum);

  Index best = -1;
  for (Index island = 0; island < all_islands_; ++island) {
    if (!gains(island)) continue;
    if (best < 0 || std::pair(merits_[island], stamps_[island]) < std::pair(merits_[best], stamps_[best]))
      best = island;
    leaders[island].merit = merits_[island];
    std::memcpy(leaders[island].numbers.data(), &words_[island * width], width * sizeof(double));
  }
  return best;
}

template class Jury<float>;
template class Jury<double>;

}  // namespace quadriga::optimize::detail
