// Success-history adaptive differential evolution (Tanabe and Fukunaga, CEC 2013, with the means of CEC 2014).
//
// Each member tries x + F (leader - x) + F (donor - other), crossed with itself at the rate CR, and keeps the trial
// unless that is worse. F and CR are drawn round values that have lately succeeded. `other` may also be a member that
// was replaced.
//
// Leaders, donors and successes come from a panel of at most 256 members of the island, which moves on by its own
// length in each iteration. Members are alike in law, so the panel is a fair sample. Thus nothing is sorted but the
// panel, donors stay in the cache, and the panel is all that ranks exchange, however large the population is.
#include <limits>

#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/optimize/methods/ranking.hpp"
#include "quadriga/core/optimize/methods/search.hpp"
#include "quadriga/core/optimize/methods/team.hpp"

namespace quadriga::optimize::detail {
namespace {

constexpr int largest_panel = 256, remembered = 6, leading_percent = 11;

struct Rates {
  float scale, crossover;
};

/// A member of the panel.
struct Seat {
  Fitness fitness;
  double gain;  ///< By its last trial, with these rates.
  Rates rates;
};

/// Of one island.
struct Experience {
  Rates rates[remembered];
  Index next;  ///< The rates to be replaced.
  Fitness lowest_median;
  Index lowest_at;
};

template <class T>
struct Herd {
  Step<T> step;
  int panel;
  Points<T> members, trials;             ///< This rank's.
  Fitness *fitnesses, *trial_fitnesses;  ///< Of the members there are two sets, which the iterations use in turn.
  Rates* rates;
  /// For each island: the seats, then the panel's points and as many replaced ones.
  Index* panels;
  Index panel_size;
  int* order;  ///< Of the seats.
  Experience* experience;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Seat* seats(int island) const {
    return reinterpret_cast<Seat*>(panels + island * panel_size);
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Points<T> donors(int island) const {
    return lay_out(reinterpret_cast<T*>(seats(island) + panel), 2 * panel, step.dimension);
  }

  /// How far the panel has moved in an iteration.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION int shift(int island, Index iteration) const {
    auto const size = static_cast<unsigned>(step.islands.size(island));
    // The count of iterations wraps before the product does.
    return size == unsigned(panel) ? 0 : int(unsigned(iteration & 0xffffff) * panel % size);
  }

  /// It is on the panel if this is less than `panel`.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION int seat_of(int island, int member, Index iteration) const {
    int const seat = member - step.islands.first(island) - shift(island, iteration);
    return seat < 0 ? seat + step.islands.size(island) : seat;
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION int member_at(int island, int seat, Index iteration) const {
    Index const within = Index{seat} + shift(island, iteration), size = step.islands.size(island);
    return step.islands.first(island) + int(within < size ? within : within - size);
  }

  /// Of an own member, before its trial is judged.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Fitness fitness(Index own, Index iteration) const {
    return iteration == 0 ? invalid_fitness : fitnesses[(iteration & 1) * members.count + own];
  }

  /// Of an own member, after it.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Seat outcome(Index own, Index iteration) const {
    Fitness const tried = trial_fitnesses[own], before = fitness(own, iteration);
    // A member that was not feasible has no gain to weigh, and counts only if no other has.
    double const gain = before >= first_infeasible ? 1e-290 : math::fmin(value_of(before) - value_of(tried), 1e290);
    return {tried < before ? tried : before, tried < before ? gain : 0, rates[own]};
  }
};

/// F is Cauchy, cut off below 0 and capped at 1, and CR is normal.
KOKKOS_INLINE_FUNCTION Rates draw_rates(Rates const& centre, RandomBits const& bits) {
  constexpr float spread = 0.1F, quarter_turn = 1.5707963F;
  float const least = -math::atan(centre.scale / spread);
  float const scale = centre.scale + spread * math::tan(least + (quarter_turn - least) * open_unit(bits.word[1]));
  float const crossover = centre.crossover + spread * NormalPair(bits.word[2], bits.word[3]).first;
  return {math::fmin(math::fabs(scale), 1.0F), math::fmin(math::fmax(crossover, 0.0F), 1.0F)};
}

/// Uniform in [0, count) without `avoided`, unless there is nothing else.
KOKKOS_INLINE_FUNCTION int pick_other(std::uint32_t word, int count, int avoided) {
  if (avoided >= count || count == 1) return pick(word, count);
  int const choice = pick(word, count - 1);
  return choice < avoided ? choice : choice + 1;
}

template <class T>
void make_trials(Exec const& exec, Herd<T> const& herd) {
  DrawGrid const grid(herd.trials.count, herd.step.dimension);
  Kokkos::parallel_for(
      "quadriga::optimize::make_trials"_label, range(exec, grid.threads()), QUADRIGA_LAMBDA(Index thread) {
        Step<T> const& step = herd.step;
        Index const own = grid.point(thread);
        int const member = step.islands.first_own + int(own), island = step.islands.of(member);
        RandomStream const stream = step.stream(member);
        T const* const migrant = step.migrant(island, member);
        if (migrant != nullptr || stream.iteration == 0) {
          if (thread == own) herd.rates[own] = {0, 0};
          grid.for_each_draw(thread, [&](int draw) {
            for_each_fraction<T>(stream, step.dimension, draw, [&](int d, T fraction) {
              herd.trials(own, d) =
                  migrant != nullptr ? step.box[d].confine(migrant[d]) : step.box[d].anywhere(fraction);
            });
          });
          return;
        }
        RandomBits const tuning = step.draw(member, 0), choices = step.draw(member, 1);
        int const leaders = (leading_percent * herd.panel + 50) / 100;
        int const leader =
            herd.order[island * herd.panel + pick(choices.word[0], leaders > 2 || herd.panel < 2 ? leaders : 2)];
        int const donor = pick_other(choices.word[1], herd.panel, herd.seat_of(island, member, stream.iteration - 1));
        int const other = pick_other(choices.word[2], 2 * herd.panel, donor),
                  forced = pick(choices.word[3], step.dimension);
        Rates const rates = draw_rates(herd.experience[island].rates[pick(tuning.word[0], remembered)], tuning);
        if (thread == own) herd.rates[own] = rates;
        Points<T> const donors = herd.donors(island);
        T const scale = rates.scale, threshold = 2 * rates.crossover - 1;
        grid.for_each_draw(thread, [&](int draw) {
          // All reads come before the first write, which the compiler could not know to be elsewhere.
          T places[coordinates_per_draw] = {};
          for_each_fraction<T>(stream, step.dimension, draw, [&](int d, T fraction) {
            Side<T> const side = step.box[d];
            T const old = herd.members(own, d);
            T place = std::fma(scale, (donors(leader, d) - old) + (donors(donor, d) - donors(other, d)), old);
            if (place < side.lower) place = old / 2 + side.lower / 2;
            if (place > side.upper) place = old / 2 + side.upper / 2;
            places[d - draw * coordinates_per_draw] = fraction < threshold || d == forced ? side.confine(place) : old;
          });
          for (int k = 0; k < coordinates_per_draw; ++k) {
            if (int const d = draw * coordinates_per_draw + k; d < step.dimension) herd.trials(own, d) = places[k];
          }
        });
      });
}

/// Clears what other ranks have on the panel, for a merge to fill.
template <class T>
void clear_others_seats(Exec const& exec, Herd<T> const& herd) {
  Kokkos::parallel_for(
      "quadriga::optimize::clear_seats"_label, range(exec, herd.step.islands.count * herd.panel),
      QUADRIGA_LAMBDA(Index i) {
        Islands const& islands = herd.step.islands;
        int const island = int(i) / herd.panel, seat = int(i) % herd.panel;
        if (islands.owns(herd.member_at(island, seat, herd.step.iteration()))) return;
        herd.seats(island)[seat] = {};
        Points<T> const donors = herd.donors(island);
        for (int d = 0; d < herd.step.dimension; ++d) donors(seat, d) = donors(herd.panel + seat, d) = 0;
      });
}

/// One thread's part of replacing a member by its trial, and of seating it.
template <class T>
KOKKOS_INLINE_FUNCTION void keep_better(Herd<T> const& herd, DrawGrid const& grid, Index thread) {
  Step<T> const& step = herd.step;
  Index const own = grid.point(thread), iteration = step.iteration();
  int const member = step.islands.first_own + int(own), island = step.islands.of(member);
  int const seat = herd.seat_of(island, member, iteration);
  Fitness const tried = herd.trial_fitnesses[own], before = herd.fitness(own, iteration);
  bool const moves = tried <= before, sits = seat < herd.panel;
  if (thread == own) herd.fitnesses[(~iteration & 1) * herd.members.count + own] = moves ? tried : before;
  if (!moves && !sits) return;
  Points<T> const donors = herd.donors(island);
  grid.for_each_draw(thread, [&](int draw) {
    T olds[coordinates_per_draw] = {}, news[coordinates_per_draw] = {};
    for (int k = 0, d = draw * coordinates_per_draw; k < coordinates_per_draw; ++k, ++d) {
      if (d >= step.dimension) continue;
      news[k] = herd.trials(own, d);
      olds[k] = sits && iteration > 0 ? herd.members(own, d) : news[k];
    }
    for (int k = 0, d = draw * coordinates_per_draw; k < coordinates_per_draw; ++k, ++d) {
      if (d >= step.dimension) continue;
      if (moves) herd.members(own, d) = news[k];
      if (sits) donors(seat, d) = moves ? news[k] : olds[k];
      if (sits && (tried < before || iteration == 0)) donors(herd.panel + seat, d) = olds[k];
    }
  });
  if (thread == own && sits) herd.seats(island)[seat] = herd.outcome(own, iteration);
}

/// One team ranks an island's panel, and remembers the Lehmer means of its successful rates. Unless the seats have been
/// merged, they are all this rank's, and may not be written yet.
template <class T>
KOKKOS_INLINE_FUNCTION void learn_rates(Team const& team, Herd<T> const& herd, int island, bool merged) {
  int const panel = herd.panel;
  Index const iteration = herd.step.iteration();
  Experience experience = herd.experience[island];
  auto* const fitnesses = reinterpret_cast<Fitness*>(scratch_numbers(team, largest_panel));
  double sums[4] = {};
  share_out(team, panel, [&](int i) {
    Seat const seat = merged ? herd.seats(island)[i] : herd.outcome(herd.member_at(island, i, iteration), iteration);
    double const scale = seat.rates.scale, crossover = seat.rates.crossover;
    fitnesses[i] = seat.fitness;
    sums[0] = std::fma(seat.gain, scale, sums[0]);
    sums[1] = std::fma(seat.gain, scale * scale, sums[1]);
    sums[2] = std::fma(seat.gain, crossover, sums[2]);
    sums[3] = std::fma(seat.gain, crossover * crossover, sums[3]);
  });
  for (double& sum : sums) sum = device::team_reduce<Kokkos::Sum>(team, sum);
  share_out(team, panel, [&](int i) {
    int const place = place_among(fitnesses, panel, i);
    herd.order[island * panel + place] = i;
    if (place != panel / 2) return;
    Rates const learnt{float(sums[1] / sums[0]), sums[2] > 0 ? float(sums[3] / sums[2]) : 0};
    for (int k = 0; k < remembered; ++k) {
      if (sums[0] > 0 && k == experience.next) experience.rates[k] = learnt;
      if (iteration == 0) experience.rates[k] = {0.5F, 0.5F};
    }
    if (sums[0] > 0) ++experience.next;
    if (iteration == 0 || experience.next == remembered) experience.next = 0;
    if (iteration == 0 || fitnesses[i] < experience.lowest_median) {
      experience.lowest_median = fitnesses[i];
      experience.lowest_at = iteration;
    }
    herd.experience[island] = experience;
  });
}

/// The two need nothing of each other, so where no rank waits for another's seats they share a launch.
template <class T>
void keep_and_learn(Exec const& exec, Herd<T> const& herd, bool keeps, bool learns) {
  constexpr int threads = 256;
  DrawGrid const grid(keeps ? herd.trials.count : 0, herd.step.dimension);
  int const learners = learns ? herd.step.islands.count : 0, each = runs_on_host ? 32 : threads;
  Kokkos::parallel_for(
      "quadriga::optimize::keep_and_learn"_label,
      teams_with_scratch(exec, learners + ceil_div(grid.threads(), each), threads, largest_panel),
      QUADRIGA_LAMBDA(Team const& team) {
        if (team.league_rank() < learners) return learn_rates(team, herd, team.league_rank(), !keeps);
        share_out(team, each, [&](int k) {
          Index const thread = Index{team.league_rank() - learners} * each + k;
          if (thread < grid.threads()) keep_better(herd, grid, thread);
        });
      });
}

/// An island has converged if its panel's values or places are the same but for rounding, or its median has long stood
/// still.
template <class T>
void review_panels(Exec const& exec, Herd<T> const& herd) {
  Kokkos::parallel_for(
      "quadriga::optimize::review_panels"_label, teams(exec, herd.step.islands.count, 64),
      QUADRIGA_LAMBDA(Team const& team) {
        constexpr double epsilon = std::numeric_limits<T>::epsilon();
        int const island = team.league_rank();
        int const* const order = herd.order + island * herd.panel;
        int const best = order[0], middle = order[herd.panel / 2], poor = order[herd.panel - 1 - herd.panel / 8];
        Points<T> const donors = herd.donors(island);
        double const apart = team_max(team, herd.step.dimension, [&](int d) {
          double const place = donors(best, d);
          double const far = math::fmax(math::fabs(donors(middle, d) - place), math::fabs(donors(poor, d) - place));
          Side<T> const side = herd.step.box[d];
          return far - 4 * epsilon * (math::fabs(place) + 1e-4 * unit_at(place, side.lower, side.upper));
        });
        Seat const* const seats = herd.seats(island);
        bool const stands =
            herd.step.iteration() - herd.experience[island].lowest_at > 100 + Index{10} * herd.step.dimension;
        bool const converged =
            apart <= 0 || are_level(seats[best].fitness, seats[poor].fitness, 16 * epsilon) || stands;
        if (converged && team.team_rank() == 0) herd.step.report_convergence();
      });
}

template <class T>
class DifferentialEvolution final : public Search<T> {
 public:
  DifferentialEvolution(Setting<T> const& setting, Islands const& islands, int panel, Index panel_size)
      : Search<T>(setting),
        panel_(panel),
        panel_size_(panel_size),
        members_(islands.own, setting.problem->dimension()),
        trials_(islands.own, setting.problem->dimension()),
        fitnesses_(zeros<Fitness>(this->exec, "quadriga::optimize::fitnesses"_label, Index{2} * islands.own)),
        trial_fitnesses_(allocate<Fitness>("quadriga::optimize::trial_fitnesses"_label, islands.own)),
        rates_(allocate<Rates>("quadriga::optimize::rates"_label, islands.own)),
        panels_(allocate<Index>("quadriga::optimize::panels"_label, islands.count * panel_size)),
        order_(allocate<int>("quadriga::optimize::panel_order"_label, islands.count * panel)),
        experience_(zeros<Experience>(this->exec, "quadriga::optimize::experience"_label, islands.count)) {}

  void iterate(Step<T> const& step) override {
    Herd<T> const herd = herd_at(step);
    make_trials(this->exec, herd);
    this->evaluator.score(step, step.islands, herd.trials, herd.trial_fitnesses);
    keep_and_learn(this->exec, herd, true, !this->layout.is_shared());
    if (!this->layout.is_shared()) return;
    clear_others_seats(this->exec, herd);
    this->layout.merge(panels_);
    keep_and_learn(this->exec, herd, false, true);
  }

  void review(Step<T> const& last) const override { review_panels(this->exec, herd_at(last)); }

  void transfer(Transfer const& transfer) const override {
    Index const own = length(trial_fitnesses_);
    this->layout.keep_of_members(transfer, "members", members_.points());
    this->layout.keep_of_members(transfer, "even_merits", slice(fitnesses_, 0, own));
    this->layout.keep_of_members(transfer, "odd_merits", slice(fitnesses_, own, own));
    this->layout.keep_of_islands(transfer, "panels", panels_);
    this->layout.keep_of_islands(transfer, "order", order_);
    this->layout.keep_of_islands(transfer, "experience", experience_);
  }

 private:
  [[nodiscard]] Herd<T> herd_at(Step<T> const& step) const {
    return {
        step,          panel_,         members_.points(), trials_.points(), fitnesses_.data(), trial_fitnesses_.data(),
        rates_.data(), panels_.data(), panel_size_,       order_.data(),    experience_.data()};
  }

  int panel_;
  Index panel_size_;
  Batch<T> members_, trials_;
  Vector<Fitness> fitnesses_, trial_fitnesses_;
  Vector<Rates> rates_;
  Vector<Index> panels_;
  Vector<int> order_;
  Vector<Experience> experience_;
};

}  // namespace

template <class T>
std::unique_ptr<Search<T>> make_de(Setting<T> const& setting) {
  Islands const& islands = setting.layout.islands();
  int const panel = std::min(islands.smallest, largest_panel);
  double const row = 2.0 * sizeof(T) * setting.problem->dimension();
  setting.require((row + 32) * (islands.own + double(islands.count) * panel));
  Index const panel_size = panel * (Index{sizeof(Seat)} + Index(row)) / Index{sizeof(Index)};
  return std::make_unique<DifferentialEvolution<T>>(setting, islands, panel, panel_size);
}

template std::unique_ptr<Search<float>> make_de(Setting<float> const&);
template std::unique_ptr<Search<double>> make_de(Setting<double> const&);

}  // namespace quadriga::optimize::detail
