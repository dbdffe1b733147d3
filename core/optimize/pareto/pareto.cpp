// Every rank holds the whole population and makes the same offspring. Each evaluates its part of them, and does its
// part of the comparisons.
#include "quadriga/core/optimize/pareto.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "quadriga/core/optimize/driver/check_options.hpp"
#include "quadriga/core/optimize/driver/plan.hpp"
#include "quadriga/core/optimize/driver/sides.hpp"
#include "quadriga/core/optimize/formula.hpp"
#include "quadriga/core/optimize/pareto/device_fronts.hpp"
#include "quadriga/core/optimize/pareto/selection.hpp"
#include "quadriga/core/optimize/pareto/variation.hpp"
#include "quadriga/core/optimize/portfolio/space.hpp"
#include "quadriga/core/optimize/verify/problem.hpp"
#include "quadriga/core/runtime/checkpoint.hpp"
#include "quadriga/core/runtime/context.hpp"
#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::optimize {

class ParetoSolver::Implementation {
 public:
  Implementation(Context const& context, Problem const& problem, OptimizeOptions options, detail::ParetoPlan plan)
      : context_(context),
        exec_(context.exec()),
        problem_(problem),
        options_(std::move(options)),
        plan_(plan),
        outputs_(outputs_of(problem)),
        n_(problem.bounds.dimension()),
        width_(outputs_.objectives + 1),
        box_(to_device(exec_, "quadriga::optimize::box"_label, detail::make_box<double>(problem.bounds))),
        parents_(plan.population, n_),
        offspring_(plan.population, n_),
        next_(plan.population, n_),
        returned_(allocate<double>("quadriga::optimize::outputs"_label, plan.population * (outputs_.total() + 1))),
        device_standings_(allocate<detail::Standing>("quadriga::optimize::standings"_label, plan.population)),
        members_(allocate<int>("quadriga::optimize::survivors"_label, plan.population)),
        kernels_(context, outputs_.objectives, 2 * plan.population),
        selection_(kernels_, outputs_.objectives, plan.population, plan.by_directions) {
    for (Expression const& expression : problem.objectives) formulas_.emplace_back(exec_, expression);
    if (!problem.violation) return;
    violation_.emplace(exec_, *problem.violation);
    if (problem.violation->has_equalities()) space_.emplace(problem.bounds, problem.violation->inequalities());
  }

  void run(RunControl const& control) {
    iterations_ = invalid_ = 0;
    scores_.clear();
    standings_.clear();
    control.restore([&](CheckpointReader& reader) { restore(reader); });
    Region const region("quadriga::optimize::run"_label);
    Progress const& progress = control.progress ? control.progress : options_.progress;
    auto const advance = [&](Pause const& interrupt) {
      while (iterations_ < plan_.iterations) {
        iterate();
        if (progress) progress(iterations_ * plan_.population, plan_.iterations * plan_.population);
        if (iterations_ < plan_.iterations && interrupt()) return false;
      }
      return true;
    };
    control.drive(advance, [&](CheckpointWriter& writer) { save(writer); });
  }

  [[nodiscard]] ParetoFront result() const {
    ParetoFront front{.objectives = outputs_.objectives,
                      .method = plan_.method,
                      .population = plan_.population,
                      .iterations = iterations_,
                      .evaluations = iterations_ * plan_.population,
                      .invalid_evaluations = invalid_,
                      .finished = iterations_ >= plan_.iterations};
    if (iterations_ == 0 || !is_valid(score(0))) return front;
    front.violation = std::max(score(0).back(), 0.0);
    front.feasible = front.violation == 0;
    std::vector<Index> order(std::ranges::count(standings_, 0.0, &detail::Standing::front));
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order,
                      [&](Index a, Index b) { return std::ranges::lexicographical_compare(score(a), score(b)); });
    std::vector<double> const points = detail::download(exec_, parents_.points());
    for (Index const i : order) {
      front.points.insert(front.points.end(), points.begin() + i * n_, points.begin() + (i + 1) * n_);
      for (double const value : score(i).first(outputs_.objectives)) front.values.push_back(sign() * value);
    }
    return front;
  }

  void save(CheckpointWriter& writer) const {
    std::vector<double> standings;
    for (auto const& [front, crowding, patch] : standings_) standings.insert(standings.end(), {front, crowding, patch});
    Index const members = std::ssize(standings_);
    writer.write_integer("iterations", iterations_);
    writer.write_integer("invalid_evaluations", invalid_);
    writer.write_whole("state/points", {members, n_},
                       members > 0 ? detail::download(exec_, parents_.points()) : std::vector<double>());
    writer.write_whole("state/scores", {members, width_}, scores_);
    writer.write_whole("state/standings", {members, 3}, standings);
    write_front(writer, result(), n_);
  }

  bool verify() {
    ParetoFront const front = result();
    std::vector<double> again;  // An objective that is no formula is asked for the whole front once more.
    if (problem_.objective != nullptr && front.size() > 0) {
      upload(offspring_.points(), front.points);
      again = evaluate(front.size());
      for (double& value : again) value *= sign();
    }
    return context_.comm().all(detail::is_right(problem_, options_.maximize, front, again));
  }

 private:
  [[nodiscard]] double sign() const { return options_.maximize ? -1 : 1; }
  [[nodiscard]] std::span<double const> score(Index member) const {
    return std::span(scores_).subspan(member * width_, width_);
  }
  static bool is_valid(std::span<double const> score) {
    return std::all_of(score.begin(), score.end() - 1, [](double value) { return std::isfinite(value); }) &&
           !std::isnan(score.back());
  }

  /// The points lie one after another in `rows`.
  void upload(Points<double> points, std::span<double const> rows) const {
    Vector<double> const storage(points.data, points.count * n_);
    std::vector<double> stored(storage.size());
    points.data = stored.data();
    for (Index e = 0; e < std::ssize(rows); ++e) points(e / n_, e % n_) = rows[e];
    copy(exec_, storage, stored);
    exec_.fence();
  }

  void restore(CheckpointReader const& reader) {
    iterations_ = reader.read_count("iterations", plan_.iterations);
    invalid_ = reader.read_count("invalid_evaluations", iterations_ * plan_.population);
    if (iterations_ == 0) return;
    upload(parents_.points(), reader.read<double>("state/points", 0, plan_.population * n_));
    scores_ = reader.read<double>("state/scores", 0, plan_.population * width_);
    std::vector<double> const kept = reader.read<double>("state/standings", 0, plan_.population * 3);
    for (std::size_t e = 0; e < kept.size(); e += 3) standings_.push_back({kept[e], kept[e + 1], kept[e + 2]});
  }

  [[nodiscard]] detail::Brood brood() const {
    Points<double> parents = parents_.points();
    parents.count = std::ssize(standings_);
    return {parents, offspring_.points(), box_.data(), device_standings_.data(), options_.seed, iterations_};
  }

  void make_offspring() {
    BeesOptions const& bees = options_.bees;
    copy(exec_, device_standings_, standings_);
    if (iterations_ == 0) {
      detail::scatter_offspring(exec_, brood(), 0);
    } else if (plan_.sites > 0) {
      detail::recruit_offspring(exec_, brood(), plan_.sites, bees.recruits,
                                plan_.method == Method::bees ? 0 : bees.step);
      detail::scatter_offspring(exec_, brood(), plan_.sites * bees.recruits);
    } else {
      detail::cross_and_mutate(exec_, brood(), plan_.by_directions ? 30 : 15);
    }
    bool const has_start = iterations_ == 0 && !options_.start.empty();
    if (!has_start && !space_) return;
    std::vector<double> points = detail::download(exec_, offspring_.points());
    if (has_start) std::ranges::copy(detail::rounded_start(problem_.bounds, options_.start), points.begin());
    if (space_) repair(points);
    upload(offspring_.points(), points);
  }

  /// No random point meets an equality. Each rank moves its part of them on to it.
  void repair(std::vector<double>& points) const {
    Partition const parts = Partition::even(plan_.population, context_.ranks());
    std::vector<Index> words(points.size());  // Summed as integers, all bits arrive unchanged.
    for (Index i = parts.first(context_.rank()), end = i + parts.count(context_.rank()); i < end; ++i) {
      std::vector<double> point(&points[i * n_], &points[i * n_] + n_);
      space_->repair(point);
      std::memcpy(&words[i * n_], point.data(), n_ * sizeof(double));
    }
    context_.comm().all_reduce(std::span(words), Reduce::sum);
    std::memcpy(points.data(), words.data(), points.size() * sizeof(double));
  }

  /// The scores of the first `count` offspring. Collective.
  std::vector<double> evaluate(Index count) {
    Partition const parts = Partition::even(count, context_.ranks());
    Index const first = parts.first(context_.rank()), own = parts.count(context_.rank());
    std::vector<Index> words(count * width_);  // Summed as integers, all bits arrive unchanged.
    std::optional<Failure> failure;
    try {
      std::vector<double> const found = own > 0 ? evaluate_own(first, own) : std::vector<double>();
      for (Index i = 0; i < own; ++i) {
        double violation = found[outputs_.total() * own + i];
        for (Index k = 0; k < outputs_.total(); ++k) {
          double const output = found[k * own + i];
          if (k < outputs_.objectives) words[(first + i) * width_ + k] = std::bit_cast<Index>(sign() * output + 0.0);
          if (k >= outputs_.objectives && !(output <= 0)) violation += output;
        }
        words[(first + i + 1) * width_ - 1] = std::bit_cast<Index>(violation);
      }
    } catch (std::exception const& error) {
      if (problem_.objective == nullptr || !problem_.objective->fallible()) throw;
      failure = Failure::from(error);
    }
    if (auto const failed = context_.comm().first_failure(failure)) throw ObjectiveError(failed->message);
    context_.comm().all_reduce(std::span(words), Reduce::sum);
    std::vector<double> scores(words.size());
    std::ranges::transform(words, scores.begin(), [](Index word) { return std::bit_cast<double>(word); });
    return scores;
  }

  /// Each output of all points, and last the violation of the known constraints.
  std::vector<double> evaluate_own(Index first, Index count) {
    Points<double> points = offspring_.points();
    points.data = &points(first, 0);
    points.count = count;
    Index const total = outputs_.total() * count;
    if (problem_.objective != nullptr) problem_.objective->score(exec_, points, slice(returned_, 0, total));
    for (Index k = 0; k < std::ssize(formulas_); ++k)
      formulas_[k].score(exec_, points, slice(returned_, k * count, count));
    Vector<double> const violations = slice(returned_, total, count);
    violation_ ? violation_->score(exec_, points, violations) : zero(exec_, violations);
    return to_host(exec_, slice(returned_, 0, total + count));
  }

  /// A recruit inherits its site's patch. The patch of a site none of whose recruits survives shrinks, and after
  /// `stale_limit` such rounds it starts again.
  [[nodiscard]] std::vector<double> next_patches(std::vector<detail::Survivor> const& survivors) const {
    BeesOptions const& bees = options_.bees;
    Index const parents = std::ssize(standings_), sites = std::min(plan_.sites, parents);
    std::vector<double> patches(parents + plan_.population, bees.patch);
    for (Index i = 0; i < parents; ++i) patches[i] = standings_[i].patch * (i < sites ? bees.shrink : 1);
    for (detail::Survivor const& survivor : survivors) {
      Index const site = (survivor.member - parents) / bees.recruits;
      if (survivor.member >= parents && site < sites) patches[survivor.member] = patches[site] = standings_[site].patch;
    }
    double const least = bees.patch * std::pow(bees.shrink, double(bees.stale_limit));
    std::ranges::replace_if(
        patches, [&](double patch) { return patch < least; }, bees.patch);
    return patches;
  }

  void iterate() {
    make_offspring();
    std::vector<double> const found = evaluate(plan_.population);
    for (Index i = 0; i < plan_.population; ++i)
      invalid_ += is_valid(std::span(found).subspan(i * width_, width_)) ? 0 : 1;
    scores_.insert(scores_.end(), found.begin(), found.end());
    std::vector<detail::Survivor> const survivors = selection_.choose(scores_, options_.seed, iterations_);
    std::vector<double> const patches = next_patches(survivors);
    std::vector<int> members;
    std::vector<double> scores;
    std::vector<detail::Standing> standings;
    for (auto const& [member, front, crowding] : survivors) {
      members.push_back(member);
      std::ranges::copy(score(member), std::back_inserter(scores));
      standings.push_back({double(front), crowding, patches[member]});
    }
    copy(exec_, members_, members);
    detail::gather_survivors(exec_, brood(), members_.data(), next_.points());
    exec_.fence();
    std::swap(parents_, next_);
    scores_ = std::move(scores);
    standings_ = std::move(standings);
    ++iterations_;
  }

  Context const& context_;
  Exec const& exec_;
  Problem const& problem_;
  OptimizeOptions options_;
  detail::ParetoPlan plan_;
  Outputs outputs_;
  Index n_, width_;  ///< The second counts the numbers of a score: the objectives, to be minimised, and the violation.
  Vector<detail::Side<double>> box_;
  detail::Batch<double> parents_, offspring_, next_;
  Vector<double> returned_;
  Vector<detail::Standing> device_standings_;
  Vector<int> members_;
  detail::DeviceFronts kernels_;
  detail::Selection selection_;
  std::vector<Formula<double>> formulas_;
  std::optional<Formula<double>> violation_;
  std::optional<detail::Space> space_;

  Index iterations_ = 0, invalid_ = 0;
  std::vector<double> scores_;  ///< Of the parents, as are the standings.
  std::vector<detail::Standing> standings_;
};

ParetoSolver::ParetoSolver(Context const& context, Problem const& problem, OptimizeOptions const& options) {
  Outputs const outputs = outputs_of(problem);
  if (outputs.objectives < 2 || (problem.objective != nullptr && !problem.objectives.empty()))
    throw InputError("a Pareto front needs several formulas, or one objective that returns several values");
  detail::check_options(problem.bounds, options);
  detail::check_outputs(outputs, options);
  bool const costly = problem.objective != nullptr && problem.objective->costly();
  detail::ParetoPlan const plan = detail::plan_pareto(problem.bounds, options, outputs.objectives, costly);
  auto const members = double(plan.population), n = double(problem.bounds.dimension()), m = double(outputs.total());
  require_memory(context, {.device = 8 * members * (3 * n + 5 * m + 8), .host = 8 * members * (3 * n + 16 * m + 40)},
                 "a population of " + std::to_string(plan.population));
  implementation_ = std::make_unique<Implementation>(context, problem, options, plan);
}

ParetoSolver::ParetoSolver(ParetoSolver&&) noexcept = default;
ParetoSolver::~ParetoSolver() = default;

ParetoFront ParetoSolver::run(RunControl const& control) {
  implementation_->run(control);
  return result();
}

ParetoFront ParetoSolver::result() const { return implementation_->result(); }
void ParetoSolver::save(CheckpointWriter& writer) { implementation_->save(writer); }
bool ParetoSolver::verify() { return implementation_->verify(); }

void write_front(CheckpointWriter& writer, ParetoFront const& front, Index dimension) {
  writer.write_whole("pareto_points", {front.size(), dimension}, front.points);
  writer.write_whole("pareto_values", {front.size(), front.objectives}, front.values);
  writer.write_integer("evaluations", front.evaluations);
  writer.write_integer("feasible", front.feasible ? 1 : 0);
}

}  // namespace quadriga::optimize
