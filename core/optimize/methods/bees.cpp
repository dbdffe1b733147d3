// The standard Bees Algorithm (Pham and Castellani, Proc. IMechE C 223, 2009).
//
// In each iteration, recruits sample the patch round each site, more of them at the elite sites, and the remaining
// bees scout the whole box. A site moves to its best recruit if that is better; otherwise its patch shrinks, and a site
// that stays stale is abandoned. The best of the sites and scouts are the next iteration's sites.
//
// Ranks that share an island exchange only fitnesses. A bee's place is a pure function of its site and its number, so
// every rank makes the winners again for its own copy of the sites. Relaxed bees have moved, and their places are sent.
#include "quadriga/core/optimize/methods/ranking.hpp"
#include "quadriga/core/optimize/methods/search.hpp"
#include "quadriga/core/optimize/methods/team.hpp"

namespace quadriga::optimize::detail {
namespace {

/// Which bee of an island does what: first the recruits of each site in turn, and then the scouts.
struct Colony {
  int sites, elite_sites, elite_recruits, recruits;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION int first_recruit(int site) const {
    return site < elite_sites ? site * elite_recruits : elite_sites * elite_recruits + (site - elite_sites) * recruits;
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION int first_scout() const { return first_recruit(sites); }

  /// -1 for a scout.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION int site_of(int bee) const {
    if (bee >= first_scout()) return -1;
    int const elite = elite_sites * elite_recruits;
    return bee < elite ? bee / elite_recruits : elite_sites + (bee - elite) / recruits;
  }

  /// What is ranked: each island's sites, and then its scouts.
  [[nodiscard]] Islands entries(Islands islands) const {
    islands.smallest -= first_scout() - sites;
    return islands;
  }
};

Colony plan_colony(Index bees, BeesOptions const& given) {
  Index const sites = given.sites.value_or(std::max({Index{1}, bees / 25, given.elite_sites.value_or(0)}));
  Index const elite_sites = given.elite_sites.value_or(std::max<Index>(1, sites / 2));
  Index const elite_recruits = given.elite_recruits.value_or(std::clamp<Index>(bees * 4 / 5, 1, 30));
  if (elite_sites > sites) {
    throw InputError(std::to_string(elite_sites) + " elite sites are more than the " + std::to_string(sites) +
                     " sites");
  }
  Index const recruits = elite_sites * elite_recruits + (sites - elite_sites) * given.recruits;
  if (recruits > bees) {
    throw InputError("the sites have " + std::to_string(recruits) + " recruits, which is more than the population of " +
                     std::to_string(bees) + " on an island; raise the population, or have fewer sites or recruits");
  }
  return {int(sites), int(elite_sites), int(elite_recruits), int(given.recruits)};
}

struct Site {
  Fitness fitness;  ///< Invalid if the site is vacant; its recruits then scout.
  double patch;     ///< The reach each way, in half widths of the box.
  int stale;
  int winner;  ///< The member whose place the site is about to take, or -1.
};

/// Everything on the device. Sites and their centres are kept twice, and the iterations use the two sets in turn.
template <class T>
struct Hive {
  Step<T> step;
  Colony colony;
  Islands entries;
  Points<T> bees;
  Fitness *fitnesses, *entry_fitnesses;
  int* order;
  Site *sites, *outcomes;
  T* centres;
  T* fresh_centres;  ///< If bees are relaxed: where the centres go first, to be merged with those of the other ranks.
  double first_patch, shrink;
  int stale_limit;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index slot(int island, Index iteration, int site) const {
    return (2 * island + (iteration & 1)) * colony.sites + site;
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Site site(int island, int number) const {
    Index const iteration = step.iteration();
    return iteration == 0 || number < 0 ? Site{invalid_fitness, 0, 0, -1} : sites[slot(island, iteration, number)];
  }

  /// Calls `use(coordinate, place)` for this thread's part of a bee's point.
  template <class Use>
  KOKKOS_INLINE_FUNCTION void fly(int member, DrawGrid const& grid, Index thread, Use const& use) const {
    int const island = step.islands.of(member), number = colony.site_of(member - step.islands.first(island));
    if (T const* const migrant = step.migrant(island, member)) {
      return grid.for_each_coordinate(thread, [&](int d) { use(d, step.box[d].confine(migrant[d])); });
    }
    Site const home = site(island, number);
    RandomStream const stream = step.stream(member);
    bool const scouts = home.fitness == invalid_fitness;
    T const* const centre = centres + (scouts ? 0 : slot(island, stream.iteration, number) * step.dimension);
    T const patch = scouts ? 1 : T(home.patch);
    grid.for_each_draw(thread, [&](int draw) {
      // All reads come before the first write, which the compiler could not know to be elsewhere.
      T places[coordinates_per_draw] = {};
      for_each_fraction<T>(stream, step.dimension, draw, [&](int d, T fraction) {
        Side<T> const side = step.box[d];
        places[d - draw * coordinates_per_draw] =
            side.near(scouts ? side.middle : centre[d], patch * side.half_width, fraction);
      });
      for (int k = 0; k < coordinates_per_draw; ++k) {
        if (int const d = draw * coordinates_per_draw + k; d < step.dimension) use(d, places[k]);
      }
    });
  }

  /// Decides what becomes of a site, and enters it or a scout for the ranking.
  KOKKOS_INLINE_FUNCTION void judge(int island, int entry) const {
    int const base = step.islands.first(island);
    Fitness& entered = entry_fitnesses[entries.first(island) + entry];
    if (entry >= colony.sites) {
      entered = fitnesses[base + colony.first_scout() + entry - colony.sites];
      return;
    }
    Fitness best = invalid_fitness;
    int winner = -1;
    for (int member = base + colony.first_recruit(entry); member < base + colony.first_recruit(entry + 1); ++member) {
      Fitness const fitness = fitnesses[member];
      winner = fitness < best ? member : winner;
      best = fitness < best ? fitness : best;
    }
    Site outcome = site(island, entry);
    if (outcome.fitness == invalid_fitness) outcome.patch = first_patch;
    if (best < outcome.fitness) {
      outcome = {best, outcome.patch, 0, winner};
    } else {
      outcome = {outcome.stale + 1 < stale_limit ? outcome.fitness : invalid_fitness, outcome.patch * shrink,
                 outcome.stale + 1, -1};
    }
    outcomes[Index{island} * colony.sites + entry] = outcome;
    entered = outcome.fitness;
  }

  /// Makes this thread's part of one of the next iteration's sites, from the entry at that place.
  KOKKOS_INLINE_FUNCTION void settle(int island, int number, DrawGrid const& grid, Index thread) const {
    int const first = entries.first(island), entry = order[first + number];
    Site const next = entry < colony.sites
                          ? outcomes[Index{island} * colony.sites + entry]
                          : Site{entry_fitnesses[first + entry], first_patch, 0,
                                 step.islands.first(island) + colony.first_scout() + entry - colony.sites};
    Index const iteration = step.iteration();
    if (grid.first_draw(thread) == 0)
      sites[slot(island, iteration + 1, number)] = {next.fitness, next.patch, next.stale, -1};
    T* const centre = centres + slot(island, iteration + 1, number) * step.dimension;
    if (fresh_centres != nullptr) {
      bool const own = next.winner >= 0 && step.islands.owns(next.winner);
      T* const fresh = fresh_centres + (Index{island} * colony.sites + number) * step.dimension;
      grid.for_each_coordinate(thread,
                               [&](int d) { fresh[d] = own ? bees(next.winner - step.islands.first_own, d) : 0; });
      if (grid.first_draw(thread) == 0) sites[slot(island, iteration + 1, number)].winner = next.winner;
    }
    if (next.fitness == invalid_fitness) return;
    if (next.winner < 0) {
      T const* const old = centres + slot(island, iteration, entry) * step.dimension;
      grid.for_each_coordinate(thread, [&](int d) { centre[d] = old[d]; });
    } else if (fresh_centres == nullptr) {
      fly(next.winner, grid, thread, [&](int d, T place) { centre[d] = place; });
    }
  }
};

template <class T>
void send_bees(Exec const& exec, Hive<T> const& hive) {
  DrawGrid const grid(hive.bees.count, hive.step.dimension);
  Kokkos::parallel_for(
      "quadriga::optimize::send_bees"_label, range(exec, grid.threads()), QUADRIGA_LAMBDA(Index thread) {
        Index const point = grid.point(thread);
        hive.fly(hive.step.islands.first_own + int(point), grid, thread,
                 [&](int d, T place) { hive.bees(point, d) = place; });
      });
}

/// For small islands, one team each does all three stages, which saves launches.
template <class T>
void choose_sites_by_teams(Exec const& exec, Hive<T> const& hive) {
  DrawGrid const grid(hive.colony.sites, hive.step.dimension, true);
  Kokkos::parallel_for(
      "quadriga::optimize::choose_sites"_label, teams(exec, hive.entries.count, 128),
      QUADRIGA_LAMBDA(Team const& team) {
        int const island = team.league_rank(), first = hive.entries.first(island), size = hive.entries.size(island);
        share_out(team, size, [&](int entry) { hive.judge(island, entry); });
        team.team_barrier();
        share_out(team, size, [&](int entry) {
          hive.order[first + place_among(hive.entry_fitnesses + first, size, entry)] = entry;
        });
        team.team_barrier();
        share_out(team, int(grid.threads()),
                  [&](int thread) { hive.settle(island, int(grid.point(thread)), grid, thread); });
      });
}

template <class T>
void choose_sites_in_stages(Exec const& exec, Hive<T> const& hive, Ranking const& ranking) {
  Kokkos::parallel_for(
      "quadriga::optimize::judge_patches"_label, range(exec, hive.entries.members()), QUADRIGA_LAMBDA(Index entry) {
        int const island = hive.entries.of(int(entry));
        hive.judge(island, int(entry) - hive.entries.first(island));
      });
  ranking.sort(exec, hive.entry_fitnesses);
  DrawGrid const grid(Index{hive.entries.count} * hive.colony.sites, hive.step.dimension, true);
  Kokkos::parallel_for(
      "quadriga::optimize::settle_sites"_label, range(exec, grid.threads()), QUADRIGA_LAMBDA(Index thread) {
        auto const site = static_cast<int>(grid.point(thread));
        hive.settle(site / hive.colony.sites, site % hive.colony.sites, grid, thread);
      });
}

template <class T>
void take_fresh_centres(Exec const& exec, Hive<T> const& hive, Index count) {
  Kokkos::parallel_for(
      "quadriga::optimize::take_fresh_centres"_label, range(exec, count), QUADRIGA_LAMBDA(Index i) {
        auto const site = static_cast<int>(i / hive.step.dimension);
        Index const slot = hive.slot(site / hive.colony.sites, hive.step.iteration() + 1, site % hive.colony.sites);
        if (hive.sites[slot].winner < 0) return;
        hive.centres[slot * hive.step.dimension + i % hive.step.dimension] = hive.fresh_centres[i];
      });
}

template <class T>
class Bees final : public Search<T> {
 public:
  Bees(Setting<T> const& setting, Colony colony)
      : Search<T>(setting),
        options_(setting.options->bees),
        colony_(colony),
        entries_(colony.entries(setting.layout.islands())),
        bees_(entries_.own, setting.problem->dimension()),
        fitnesses_(allocate<Fitness>("quadriga::optimize::fitnesses"_label, setting.layout.islands().members())),
        entry_fitnesses_(allocate<Fitness>("quadriga::optimize::entry_fitnesses"_label, entries_.members())),
        outcomes_(allocate<Site>("quadriga::optimize::outcomes"_label, Index{entries_.count} * colony.sites)),
        sites_(zeros<Site>(this->exec, "quadriga::optimize::sites"_label, 2 * length(outcomes_))),
        centres_(
            zeros<T>(this->exec, "quadriga::optimize::centres"_label, length(sites_) * setting.problem->dimension())),
        ranking_(entries_) {
    if (this->evaluator.relaxes())
      fresh_centres_ = allocate<T>("quadriga::optimize::fresh_centres"_label, length(centres_) / 2);
  }

  void iterate(Step<T> const& step) override {
    Hive<T> const hive{step,
                       colony_,
                       entries_,
                       bees_.points(),
                       fitnesses_.data(),
                       entry_fitnesses_.data(),
                       ranking_.order(),
                       sites_.data(),
                       outcomes_.data(),
                       centres_.data(),
                       fresh_centres_.data(),
                       2 * options_.patch,
                       options_.shrink,
                       int(options_.stale_limit)};
    send_bees(this->exec, hive);
    this->evaluator.score(step, step.islands, hive.bees, hive.fitnesses + step.islands.first_own);
    this->layout.gather(fitnesses_);
    bool const is_small = entries_.size(0) <= 256 && Index{colony_.sites} * step.dimension <= 2048;
    is_small ? choose_sites_by_teams(this->exec, hive) : choose_sites_in_stages(this->exec, hive, ranking_);
    if (!this->evaluator.relaxes()) return;
    this->layout.merge(fresh_centres_);
    take_fresh_centres(this->exec, hive, length(fresh_centres_));
  }

  void transfer(Transfer const& transfer) const override {
    this->layout.keep_of_islands(transfer, "sites", sites_);
    this->layout.keep_of_islands(transfer, "centres", centres_);
  }

 private:
  BeesOptions options_;
  Colony colony_;
  Islands entries_;
  Batch<T> bees_;
  Vector<Fitness> fitnesses_, entry_fitnesses_;
  Vector<Site> outcomes_, sites_;
  Vector<T> centres_, fresh_centres_;
  Ranking ranking_;
};

}  // namespace

template <class T>
std::unique_ptr<Search<T>> make_bees(Setting<T> const& setting) {
  Islands const& islands = setting.layout.islands();
  Colony const colony = plan_colony(islands.smallest, setting.options->bees);
  double const sites = double(islands.count) * colony.sites;
  setting.require(sizeof(T) * (islands.own + 3 * sites) * setting.problem->dimension() + 3 * sizeof(Site) * sites +
                  8.0 * islands.members() + (8 + Ranking::bytes_per_member) * colony.entries(islands).members());
  return std::make_unique<Bees<T>>(setting, colony);
}

template std::unique_ptr<Search<float>> make_bees(Setting<float> const&);
template std::unique_ptr<Search<double>> make_bees(Setting<double> const&);

}  // namespace quadriga::optimize::detail
