// The plain parallel form of the Bees Algorithm.
//
// Each iteration scores and ranks the whole population. Each of the best members is a site that tries its recruits in
// turn, each within a fixed step of the site's best so far. The worse half is replaced by scouts.
//
// Ranks that share an island each search a part of its sites, so fitnesses and sites are exchanged.
#include "quadriga/core/optimize/methods/ranking.hpp"
#include "quadriga/core/optimize/methods/search.hpp"

namespace quadriga::optimize::detail {
namespace {

/// Everything on the device.
template <class T>
struct Swarm {
  Step<T> step;
  Islands sites;  ///< As members of the islands.
  Index population, recruits;
  T reach;
  Points<T> members, trials;  ///< This rank's.
  Points<T> centres;          ///< Of all held sites.
  Fitness *fitnesses, *trial_fitnesses, *site_fitnesses;
  int* places;  ///< Each own member's place in its island's last ranking.
};

/// Members that were sites take what their search found, and the worse half scout. At the start, all scout.
template <class T>
void renew_members(Exec const& exec, Swarm<T> const& swarm) {
  DrawGrid const grid(swarm.members.count, swarm.step.dimension);
  Kokkos::parallel_for(
      "quadriga::optimize::renew_members"_label, range(exec, grid.threads()), QUADRIGA_LAMBDA(Index thread) {
        Step<T> const& step = swarm.step;
        Index const own = grid.point(thread);
        int const member = step.islands.first_own + int(own), island = step.islands.of(member);
        int const size = step.islands.size(island), place = step.iteration() == 0 ? size : swarm.places[own];
        T const* source = step.migrant(island, member);
        if (source == nullptr && place < swarm.sites.smallest)
          source = &swarm.centres(swarm.sites.first(island) + place, 0);
        if (source != nullptr) {
          grid.for_each_coordinate(thread, [&](int d) { swarm.members(own, d) = step.box[d].confine(source[d]); });
        } else if (place >= size - size / 2) {
          grid.for_each_draw(thread, [&](int draw) {
            for_each_fraction<T>(step.stream(member), step.dimension, draw,
                                 [&](int d, T fraction) { swarm.members(own, d) = step.box[d].anywhere(fraction); });
          });
        }
      });
}

/// Notes each member's place, and copies the best to the sites. Another rank's member leaves zeros, for a merge to
/// fill.
template <class T>
void pick_sites(Exec const& exec, Swarm<T> const& swarm, int const* order) {
  Kokkos::parallel_for(
      "quadriga::optimize::pick_sites"_label, range(exec, swarm.step.islands.members()), QUADRIGA_LAMBDA(Index i) {
        Islands const& islands = swarm.step.islands;
        int const island = islands.of(int(i)), place = int(i) - islands.first(island);
        int const member = islands.first(island) + order[i], own = member - islands.first_own;
        if (islands.owns(member)) swarm.places[own] = place;
        if (place >= swarm.sites.smallest) return;
        int const site = swarm.sites.first(island) + place;
        swarm.site_fitnesses[site] = swarm.fitnesses[member];
        for (int d = 0; d < swarm.step.dimension; ++d)
          swarm.centres(site, d) = islands.owns(member) ? swarm.members(own, d) : 0;
      });
}

/// Moves each own site to the recruit before `turn` if that was better, and sends out recruit `turn` if there is one.
/// After the last, the sites of other ranks are cleared for a merge.
template <class T>
void try_recruit(Exec const& exec, Swarm<T> const& swarm, Index turn) {
  Kokkos::parallel_for(
      "quadriga::optimize::try_recruit"_label, range(exec, swarm.sites.members()), QUADRIGA_LAMBDA(Index site) {
        Step<T> const& step = swarm.step;
        if (!swarm.sites.owns(int(site))) {
          for (int d = 0; d < step.dimension && turn == swarm.recruits; ++d) swarm.centres(site, d) = 0;
          return;
        }
        Index const trial = site - swarm.sites.first_own;
        if (turn > 0 && swarm.trial_fitnesses[trial] < swarm.site_fitnesses[site]) {
          swarm.site_fitnesses[site] = swarm.trial_fitnesses[trial];
          for (int d = 0; d < step.dimension; ++d) swarm.centres(site, d) = swarm.trials(trial, d);
        }
        if (turn == swarm.recruits) return;
        RandomStream const stream{step.iteration_state->seed,
                                  swarm.population + (swarm.sites.global_member + site) * swarm.recruits + turn,
                                  step.iteration()};
        for (int draw = 0; draw * coordinates_per_draw < step.dimension; ++draw) {
          for_each_fraction<T>(stream, step.dimension, draw, [&](int d, T fraction) {
            Side<T> const side = step.box[d];
            T const reach = side.is_integer && swarm.reach < 1 ? 1 : swarm.reach;
            swarm.trials(trial, d) = side.near(swarm.centres(site, d), reach, fraction);
          });
        }
      });
}

template <class T>
class BeesSimple final : public Search<T> {
 public:
  BeesSimple(Setting<T> const& setting, Layout const& sites)
      : Search<T>(setting),
        options_(setting.options->bees),
        sites_(sites.islands()),
        all_sites_(sites.population()),
        members_(setting.layout.islands().own, setting.problem->dimension()),
        trials_(sites_.own, setting.problem->dimension()),
        centres_(
            allocate<T>("quadriga::optimize::centres"_label, Index{sites_.members()} * setting.problem->dimension())),
        fitnesses_(allocate<Fitness>("quadriga::optimize::fitnesses"_label, setting.layout.islands().members())),
        trial_fitnesses_(allocate<Fitness>("quadriga::optimize::trial_fitnesses"_label, sites_.own)),
        site_fitnesses_(allocate<Fitness>("quadriga::optimize::site_fitnesses"_label, sites_.members())),
        places_(allocate<int>("quadriga::optimize::places"_label, members_.points().count)),
        ranking_(setting.layout.islands()) {}

  [[nodiscard]] Index evaluations_per_iteration() const override {
    return this->layout.population() + all_sites_ * options_.recruits;
  }

  void iterate(Step<T> const& step) override {
    Swarm<T> const swarm{step,
                         sites_,
                         this->layout.population(),
                         options_.recruits,
                         T(options_.step),
                         members_.points(),
                         trials_.points(),
                         {centres_.data(), sites_.members(), step.dimension, step.dimension, 1},
                         fitnesses_.data(),
                         trial_fitnesses_.data(),
                         site_fitnesses_.data(),
                         places_.data()};
    renew_members(this->exec, swarm);
    this->evaluator.score(step, step.islands, swarm.members, swarm.fitnesses + step.islands.first_own);
    this->layout.gather(fitnesses_);
    ranking_.sort(this->exec, swarm.fitnesses);
    pick_sites(this->exec, swarm, ranking_.order());
    this->layout.merge(centres_);
    for (int turn = 0; turn < swarm.recruits; ++turn) {
      try_recruit(this->exec, swarm, turn);
      this->evaluator.score(step, sites_, swarm.trials, swarm.trial_fitnesses, turn + 1);
    }
    try_recruit(this->exec, swarm, swarm.recruits);
    this->layout.merge(centres_);
  }

  void transfer(Transfer const& transfer) const override {
    this->layout.keep_of_members(transfer, "members", members_.points());
    this->layout.keep_of_members(transfer, "places", places_);
    this->layout.keep_of_islands(transfer, "centres", centres_);
  }

 private:
  BeesOptions options_;
  Islands sites_;
  Index all_sites_;
  Batch<T> members_, trials_;
  Vector<T> centres_;
  Vector<Fitness> fitnesses_, trial_fitnesses_, site_fitnesses_;
  Vector<int> places_;
  Ranking ranking_;
};

}  // namespace

template <class T>
std::unique_ptr<Search<T>> make_bees_simple(Setting<T> const& setting) {
  Islands const& islands = setting.layout.islands();
  Index const each = setting.options->bees.sites.value_or(std::max(1, islands.smallest / 10));
  if (each > islands.smallest) {
    throw InputError(std::to_string(each) + " sites are more than the population of " +
                     std::to_string(islands.smallest) + " on an island");
  }
  Layout const sites(*setting.problem->context, each * setting.layout.all_islands(), setting.layout.all_islands());
  double const points = double(islands.own) + sites.islands().own + sites.islands().members();
  setting.require(sizeof(T) * points * setting.problem->dimension() +
                  (28 + Ranking::bytes_per_member) * islands.members());
  return std::make_unique<BeesSimple<T>>(setting, sites);
}

template std::unique_ptr<Search<float>> make_bees_simple(Setting<float> const&);
template std::unique_ptr<Search<double>> make_bees_simple(Setting<double> const&);

}  // namespace quadriga::optimize::detail
