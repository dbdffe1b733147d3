// The plain parallel form of the Bees Algorithm.
//
// Each iteration scores and ranks the whole population. Each of the best members is a site that tries its recruits in
// turn, each within a fixed step of the site's best so far. The worse half is replaced by scouts.
//
// Each rank holds a share of the population and searches a share of the sites, so values and sites are exchanged.
#include "quadriga/core/optimize/detail/ranking.hpp"
#include "quadriga/core/optimize/detail/search.hpp"
#include "quadriga/core/runtime/exchange.hpp"
#include "quadriga/core/runtime/kernel_lambda.hpp"
#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::optimize::detail {
namespace {

/// Everything on the device.
template <class T>
struct Swarm {
  Index population, recruits;
  Index first_member, first_site;  ///< Of this rank's shares.
  std::uint64_t seed;
  T step;
  Side<T> const* box;
  Tally<T>* tally;
  Points<T> members, trials;  ///< This rank's.
  Points<T> sites;            ///< All of them.
  T *values, *trial_values, *site_merits;
  std::int32_t* places;  ///< Each of this rank's members' place in the last ranking.

  KOKKOS_INLINE_FUNCTION void count_if_invalid(T value) const {
    if (!math::isfinite(value)) Kokkos::atomic_add(&tally->invalid, Index{1});
  }
};

/// Members that were sites take what their search found, and the worse half scout. At the start, all scout.
template <class T>
void renew_members(Exec const& exec, Swarm<T> const& swarm) {
  Index const dimension = swarm.members.dimension;
  DrawGrid const grid(swarm.members.count, dimension);
  Kokkos::parallel_for(
      "quadriga::optimize::renew_members"_label, range(exec, grid.threads()), QUADRIGA_LAMBDA(Index thread) {
        Index const member = grid.point(thread), iteration = swarm.tally->iteration;
        Index const place = iteration == 0 ? swarm.population : swarm.places[member];
        bool const is_site = place < swarm.sites.count;
        if (!is_site && place < ceil_div(swarm.population, 2)) return;
        grid.for_each_draw(thread, [&](Index draw) {
          for_each_fraction<T>(
              {swarm.seed, swarm.first_member + member, iteration}, dimension, draw, [&](Index d, T fraction) {
                swarm.members(member, d) = is_site ? swarm.sites(place, d) : swarm.box[d].anywhere(fraction);
              });
        });
      });
}

template <class T>
void enter_members(Exec const& exec, Swarm<T> const& swarm, Vector<T> const& merits) {
  Kokkos::parallel_for(
      "quadriga::optimize::enter_members"_label, range(exec, swarm.population), QUADRIGA_LAMBDA(Index i) {
        merits(i) = merit(swarm.values[i]);
        if (i >= swarm.first_member && i < swarm.first_member + swarm.members.count) swarm.count_if_invalid(merits(i));
      });
}

/// Notes each member's place, and copies the best to the sites. Another rank's member leaves zeros, for a sum to fill.
template <class T>
void choose_sites(Exec const& exec, Swarm<T> const& swarm, ConstVector<Ranked<T>> const& ranking) {
  Kokkos::parallel_for(
      "quadriga::optimize::choose_sites"_label, range(exec, swarm.population), QUADRIGA_LAMBDA(Index place) {
        Index const member = ranking(place).index - swarm.first_member;
        bool const own = member >= 0 && member < swarm.members.count;
        if (own) swarm.places[member] = static_cast<std::int32_t>(place);
        if (place >= swarm.sites.count) return;
        swarm.site_merits[place] = ranking(place).merit;
        for (Index d = 0; d < swarm.sites.dimension; ++d) swarm.sites(place, d) = own ? swarm.members(member, d) : 0;
      });
}

/// Moves each site to the recruit before `turn` if that was better, and sends out recruit `turn` if there is one.
template <class T>
void try_recruit(Exec const& exec, Swarm<T> const& swarm, Index turn) {
  Index const dimension = swarm.sites.dimension;
  Kokkos::parallel_for(
      "quadriga::optimize::try_recruit"_label, range(exec, swarm.trials.count), QUADRIGA_LAMBDA(Index trial) {
        Index const site = swarm.first_site + trial;
        if (turn > 0) swarm.count_if_invalid(swarm.trial_values[trial]);
        if (turn > 0 && merit(swarm.trial_values[trial]) < swarm.site_merits[site]) {
          swarm.site_merits[site] = swarm.trial_values[trial];
          for (Index d = 0; d < dimension; ++d) swarm.sites(site, d) = swarm.trials(trial, d);
        }
        if (turn == swarm.recruits) return;
        Flight const flight{swarm.seed, swarm.population + site * swarm.recruits + turn, swarm.tally->iteration};
        for (Index draw = 0; draw * coordinates_per_draw < dimension; ++draw) {
          for_each_fraction<T>(flight, dimension, draw, [&](Index d, T fraction) {
            swarm.trials(trial, d) = swarm.box[d].near(swarm.sites(site, d), swarm.step, fraction);
          });
        }
      });
}

/// Splits the coordinates of points as `shares` splits the points.
Partition by_coordinates(Partition const& shares, Index dimension) {
  std::vector<Index> offsets;
  for (Index const offset : shares.offsets()) offsets.push_back(offset * dimension);
  return Partition(std::move(offsets));
}

template <class T>
class BeesSimple final : public Search<T> {
 public:
  BeesSimple(Problem<T> const& problem, Index population, Index sites, BeesOptions const& options)
      : problem_(problem),
        dimension_(length(problem.box)),
        member_shares_(Partition::even(population, problem.context->ranks())),
        site_shares_(Partition::even(sites, problem.context->ranks())),
        coordinate_shares_(by_coordinates(site_shares_, dimension_)),
        members_(member_shares_.count(problem.context->rank()), dimension_),
        trials_(site_shares_.count(problem.context->rank()), dimension_),
        sites_(allocate<T>("quadriga::optimize::centres"_label, sites * dimension_)),
        values_(allocate<T>("quadriga::optimize::values"_label, population)),
        trial_values_(allocate<T>("quadriga::optimize::trial_values"_label, trials_.points().count)),
        site_merits_(allocate<T>("quadriga::optimize::site_merits"_label, sites)),
        places_(allocate<std::int32_t>("quadriga::optimize::places"_label, members_.points().count)),
        ranking_(population),
        exchange_(*problem.context),
        swarm_{.population = population,
               .recruits = options.recruits,
               .first_member = member_shares_.first(problem.context->rank()),
               .first_site = site_shares_.first(problem.context->rank()),
               .seed = problem.seed,
               .step = T(options.step),
               .box = problem.box.data(),
               .tally = problem.tally,
               .members = members_.points(),
               .trials = trials_.points(),
               .sites = {sites_.data(), sites, dimension_, dimension_, 1},
               .values = values_.data(),
               .trial_values = trial_values_.data(),
               .site_merits = site_merits_.data(),
               .places = places_.data()} {}

  [[nodiscard]] Index population() const override { return swarm_.population; }
  [[nodiscard]] Index evaluations_per_iteration() const override {
    return swarm_.population + swarm_.sites.count * swarm_.recruits;
  }

  Leaders<T> iterate() override {
    Exec const& exec = problem_.context->exec();
    renew_members(exec, swarm_);
    score(swarm_.members, slice(values_, swarm_.first_member, swarm_.members.count));
    exchange_.all_gather(values_, member_shares_);
    enter_members(exec, swarm_, ranking_.merits());
    choose_sites(exec, swarm_, ranking_.sort(exec));
    // Summed as integers, the bits of every coordinate arrive unchanged.
    Index const words = length(sites_) * Index{sizeof(T) / sizeof(std::uint32_t)};
    exchange_.all_reduce(Vector<std::uint32_t>(reinterpret_cast<std::uint32_t*>(sites_.data()), words), Reduce::sum);

    for (Index turn = 0; turn < swarm_.recruits; ++turn) {
      try_recruit(exec, swarm_, turn);
      score(swarm_.trials, trial_values_);
    }
    try_recruit(exec, swarm_, swarm_.recruits);
    exchange_.all_gather(sites_, coordinate_shares_);
    exchange_.all_gather(site_merits_, site_shares_);
    return {swarm_.sites, swarm_.site_merits};
  }

 private:
  void score(Points<T> const& points, Vector<T> const& values) const {
    if (points.count > 0) problem_.objective->score(problem_.context->exec(), points, values);
  }

  Problem<T> problem_;
  Index dimension_;
  Partition member_shares_, site_shares_, coordinate_shares_;
  Batch<T> members_, trials_;
  Vector<T> sites_, values_, trial_values_, site_merits_;
  Vector<std::int32_t> places_;
  Ranking<T> ranking_;
  Exchange exchange_;
  Swarm<T> swarm_;
};

}  // namespace

template <class T>
std::unique_ptr<Search<T>> make_bees_simple(Problem<T> const& problem, OptimizeOptions const& options) {
  // A small budget gets a small population, with which an iteration takes up to twice as many evaluations.
  Index const population =
      options.population.value_or(std::clamp<Index>(options.evaluations.value_or(512) / 2, 1, 256));
  Index const sites = options.bees.sites.value_or(std::max<Index>(1, population / 10));
  if (sites > population) {
    throw InputError(std::to_string(sites) + " sites are more than the population of " + std::to_string(population));
  }
  double const points = double(population + sites) / problem.context->ranks() + double(sites);
  require_memory(*problem.context,
                 {.device = sizeof(T) * (points * double(length(problem.box)) + 8.0 * double(population))},
                 "a population of " + std::to_string(population));
  return std::make_unique<BeesSimple<T>>(problem, population, sites, options.bees);
}

template std::unique_ptr<Search<float>> make_bees_simple(Problem<float> const&, OptimizeOptions const&);
template std::unique_ptr<Search<double>> make_bees_simple(Problem<double> const&, OptimizeOptions const&);

}  // namespace quadriga::optimize::detail
