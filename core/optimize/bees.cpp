// The standard Bees Algorithm (Pham and Castellani, Proc. IMechE C 223, 2009).
//
// In each iteration, recruits sample the patch round each site, more of them at the elite sites, and the remaining
// bees scout the whole box. A site moves to its best recruit if that is better; otherwise its patch shrinks, and a site
// that stays stale is abandoned. The best of the sites and scouts are the next iteration's sites.
//
// Each rank makes and scores its share of the bees, and only their values are exchanged. A bee's place is a pure
// function of its site and its number, so every rank makes the winners again for its own copy of the sites.
#include "quadriga/core/optimize/detail/ranking.hpp"
#include "quadriga/core/optimize/detail/search.hpp"
#include "quadriga/core/runtime/exchange.hpp"
#include "quadriga/core/runtime/kernel_lambda.hpp"
#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::optimize::detail {
namespace {

/// Which bee does what: first the recruits of each site in turn, and then the scouts.
struct Colony {
  std::int32_t bees, sites, elite_sites, elite_recruits, recruits;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index first_recruit(Index site) const {
    return site < elite_sites ? site * elite_recruits
                              : Index{elite_sites} * elite_recruits + (site - elite_sites) * recruits;
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index first_scout() const { return first_recruit(sites); }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index scouts() const { return bees - first_scout(); }

  /// -1 for a scout.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION std::int32_t site_of(std::int32_t bee) const {
    if (bee >= first_scout()) return -1;
    std::int32_t const elite = elite_sites * elite_recruits;
    return bee < elite ? bee / elite_recruits : elite_sites + (bee - elite) / recruits;
  }
};

Colony plan_colony(OptimizeOptions const& options) {
  BeesOptions const& given = options.bees;
  Index const bees = options.population.value_or(std::min<Index>(100, options.evaluations.value_or(100)));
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
                     std::to_string(bees) + "; raise the population, or have fewer sites or recruits");
  }
  using Small = std::int32_t;
  return {Small(bees), Small(sites), Small(elite_sites), Small(elite_recruits), Small(given.recruits)};
}

template <class T>
struct Site {
  T merit;  ///< Infinite if the site is vacant; its recruits then scout.
  T patch;  ///< The reach each way, in half widths of the box.
  std::int32_t stale;
  std::int32_t winner;  ///< The bee whose place the site is about to take, or -1.
};

/// Everything on the device. Sites and their centres are kept twice, and the iterations use the two sets in turn.
template <class T>
struct Hive {
  Colony colony;
  Index dimension;
  std::uint64_t seed;
  Side<T> const* box;
  Tally<T>* tally;
  Site<T>* sites;
  T* centres;
  T first_patch, shrink;
  Index stale_limit;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index slot(Index iteration, Index site) const {
    return iteration % 2 * colony.sites + site;
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Site<T> site(Index iteration, Index number) const {
    return iteration == 0 || number < 0 ? Site<T>{T(HUGE_VAL), 0, 0, -1} : sites[slot(iteration, number)];
  }

  /// Calls `use(coordinate, place)` for this thread's part of a bee's point.
  template <class Use>
  KOKKOS_INLINE_FUNCTION void fly(Index iteration, Index bee, DrawGrid const& grid, Index thread,
                                  Use const& use) const {
    Index const number = colony.site_of(static_cast<std::int32_t>(bee));
    Site<T> const home = site(iteration, number);
    T const* const centre = math::isfinite(home.merit) ? centres + slot(iteration, number) * dimension : nullptr;
    grid.for_each_draw(thread, [&](Index draw) {
      for_each_fraction<T>({seed, bee, iteration}, dimension, draw, [&](Index d, T fraction) {
        Side<T> const side = box[d];
        use(d,
            centre == nullptr ? side.anywhere(fraction) : side.near(centre[d], home.patch * side.half_width, fraction));
      });
    });
  }
};

template <class T>
void send_bees(Exec const& exec, Hive<T> const& hive, Index first_bee, Points<T> const& points) {
  DrawGrid const grid(points.count, points.dimension);
  Kokkos::parallel_for(
      "quadriga::optimize::send_bees"_label, range(exec, grid.threads()), QUADRIGA_LAMBDA(Index thread) {
        Index const point = grid.point(thread);
        hive.fly(hive.tally->iteration, first_bee + point, grid, thread,
                 [&](Index d, T place) { points(point, d) = place; });
      });
}

/// Decides what becomes of each site, and enters the sites and then the scouts for the ranking.
template <class T>
void judge_patches(Exec const& exec, Hive<T> const& hive, Vector<T> const& values, Index first_own, Index end_own,
                   Vector<Site<T>> const& outcomes, Vector<T> const& merits) {
  Kokkos::parallel_for(
      "quadriga::optimize::judge_patches"_label, range(exec, length(merits)), QUADRIGA_LAMBDA(Index entry) {
        Colony const& colony = hive.colony;
        bool const is_site = entry < colony.sites;
        Index const first = is_site ? colony.first_recruit(entry) : colony.first_scout() + entry - colony.sites;
        Index const end = is_site ? colony.first_recruit(entry + 1) : first + 1;
        Site<T> site = hive.site(hive.tally->iteration, is_site ? entry : -1);
        if (!math::isfinite(site.merit)) site.patch = hive.first_patch;
        site.winner = -1;
        Index invalid = 0;
        for (Index bee = first; bee < end; ++bee) {
          T const found = merit(values(bee));
          invalid += !math::isfinite(found) && bee >= first_own && bee < end_own ? 1 : 0;
          if (found < site.merit) site = {found, site.patch, 0, static_cast<std::int32_t>(bee)};
        }
        if (invalid > 0) Kokkos::atomic_add(&hive.tally->invalid, invalid);
        if (site.winner < 0) {
          site.patch *= hive.shrink;
          if (++site.stale >= hive.stale_limit) site = {T(HUGE_VAL), 0, 0, -1};
        }
        if (is_site) outcomes(entry) = site;
        merits(entry) = site.merit;
      });
}

/// Makes the next iteration's sites from the best entries, and shows the very best as `leader`.
template <class T>
void settle_sites(Exec const& exec, Hive<T> const& hive, ConstVector<Ranked<T>> const& ranking,
                  Vector<Site<T>> const& outcomes, Vector<T> const& leader) {
  DrawGrid const grid(hive.colony.sites, hive.dimension);
  Kokkos::parallel_for(
      "quadriga::optimize::settle_sites"_label, range(exec, grid.threads()), QUADRIGA_LAMBDA(Index thread) {
        Colony const& colony = hive.colony;
        Index const number = grid.point(thread), iteration = hive.tally->iteration, entry = ranking(number).index;
        Site<T> const site = entry < colony.sites ? outcomes(entry)
                                                  : Site<T>{ranking(number).merit, hive.first_patch, 0,
                                                            std::int32_t(colony.first_scout() + entry - colony.sites)};
        if (thread == number) hive.sites[hive.slot(iteration + 1, number)] = site;
        if (thread == 0) leader(hive.dimension) = site.merit;
        if (!math::isfinite(site.merit)) return;
        auto const put = [&](Index d, T place) {
          hive.centres[hive.slot(iteration + 1, number) * hive.dimension + d] = place;
          if (number == 0) leader(d) = place;
        };
        if (site.winner >= 0) return hive.fly(iteration, site.winner, grid, thread, put);
        T const* const centre = hive.centres + hive.slot(iteration, entry) * hive.dimension;
        grid.for_each_draw(thread, [&](Index draw) {
          Index const first = draw * coordinates_per_draw;
          for (Index d = first; d < first + coordinates_per_draw && d < hive.dimension; ++d) put(d, centre[d]);
        });
      });
}

template <class T>
class Bees final : public Search<T> {
 public:
  Bees(Problem<T> const& problem, Colony colony, BeesOptions const& options)
      : problem_(problem),
        dimension_(length(problem.box)),
        shares_(Partition::even(colony.bees, problem.context->ranks())),
        batch_(shares_.count(problem.context->rank()), dimension_),
        values_(allocate<T>("quadriga::optimize::values"_label, colony.bees)),
        centres_(allocate<T>("quadriga::optimize::centres"_label, 2 * dimension_ * colony.sites)),
        leader_(allocate<T>("quadriga::optimize::leader"_label, dimension_ + 1)),
        sites_(allocate<Site<T>>("quadriga::optimize::sites"_label, 2 * Index{colony.sites})),
        outcomes_(allocate<Site<T>>("quadriga::optimize::outcomes"_label, colony.sites)),
        ranking_(colony.sites + colony.scouts()),
        exchange_(*problem.context),
        hive_{colony,        dimension_,      problem.seed,         problem.box.data(), problem.tally,
              sites_.data(), centres_.data(), T(2 * options.patch), T(options.shrink),  options.stale_limit} {}

  [[nodiscard]] Index population() const override { return hive_.colony.bees; }
  [[nodiscard]] Index evaluations_per_iteration() const override { return hive_.colony.bees; }

  Leaders<T> iterate() override {
    Exec const& exec = problem_.context->exec();
    Points<T> const& points = batch_.points();
    Index const first = shares_.first(problem_.context->rank());
    send_bees(exec, hive_, first, points);
    if (points.count > 0) problem_.objective->score(exec, points, slice(values_, first, points.count));
    exchange_.all_gather(values_, shares_);
    judge_patches(exec, hive_, values_, first, first + points.count, outcomes_, ranking_.merits());
    settle_sites(exec, hive_, ranking_.sort(exec), outcomes_, leader_);
    return {{leader_.data(), 1, dimension_, dimension_, 1}, leader_.data() + dimension_};
  }

 private:
  Problem<T> problem_;
  Index dimension_;
  Partition shares_;
  Batch<T> batch_;
  Vector<T> values_, centres_;
  Vector<T> leader_;  ///< A point, and then its merit.
  Vector<Site<T>> sites_, outcomes_;
  Ranking<T> ranking_;
  Exchange exchange_;
  Hive<T> hive_;
};

}  // namespace

template <class T>
std::unique_ptr<Search<T>> make_bees(Problem<T> const& problem, OptimizeOptions const& options) {
  Colony const colony = plan_colony(options);
  double const points = double(colony.bees) / problem.context->ranks() + 2.0 * colony.sites;
  double const numbers =
      points * double(length(problem.box)) + colony.bees + 17.0 * colony.sites + 5.0 * double(colony.scouts());
  require_memory(*problem.context, {.device = sizeof(T) * numbers}, "a population of " + std::to_string(colony.bees));
  return std::make_unique<Bees<T>>(problem, colony, options.bees);
}

template std::unique_ptr<Search<float>> make_bees(Problem<float> const&, OptimizeOptions const&);
template std::unique_ptr<Search<double>> make_bees(Problem<double> const&, OptimizeOptions const&);

}  // namespace quadriga::optimize::detail
