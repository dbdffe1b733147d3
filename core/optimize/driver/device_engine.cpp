#include "quadriga/core/optimize/driver/device_engine.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "quadriga/core/device/replay.hpp"
#include "quadriga/core/optimize/driver/returned.hpp"
#include "quadriga/core/optimize/driver/sides.hpp"
#include "quadriga/core/optimize/formula.hpp"
#include "quadriga/core/optimize/methods/search.hpp"

namespace quadriga::optimize::detail {
namespace {

/// See Engine::narrow().
template <class T>
std::vector<Side<T>> narrowed(std::vector<Side<T>> box, double reach) {
  for (Side<T>& side : box) {
    if (!is_wide(side.lower, side.upper)) continue;
    double const centre = std::clamp<double>(0, side.lower, side.upper);
    double const extent = (side.is_integer ? std::max(reach, 1.0) : reach) * std::max(std::abs(centre), 1.0);
    side = make_side(T(std::max<double>(side.lower, centre - extent)), T(std::min<double>(side.upper, centre + extent)),
                     side.is_integer);
  }
  return box;
}

/// Once a fallible objective has thrown, this keeps the reason and marks every point as invalid. So all ranks come to
/// the end of the iteration.
template <class T>
class Guarded final : public Objective<T> {
 public:
  explicit Guarded(Objective<T> const& objective) : objective_(objective) {}

  void score(Exec const& exec, Points<T> const& points, Vector<T> const& values) const override {
    try {
      if (!failure) return objective_.score(exec, points, values);
    } catch (std::exception const& error) {
      failure = Failure::from(error);
    }
    fill(exec, values, std::numeric_limits<T>::quiet_NaN());
  }
  [[nodiscard]] Outputs outputs() const override { return objective_.outputs(); }
  [[nodiscard]] bool differentiable() const override { return objective_.differentiable(); }
  void differentiate(Exec const& exec, Points<T> const& points, Points<T> const& gradients) const override {
    objective_.differentiate(exec, points, gradients);
  }

  mutable std::optional<Failure> failure;

 private:
  Objective<T> const& objective_;
};

/// The constraints that local refinement can follow: those of a formula, unless its dense matrices would be too large.
template <class T>
std::span<Inequality const> followed_constraints(Objective<T> const* violation, Index dimension) {
  constexpr Index most_followed_variables = 1000, most_inequalities = 4000;
  auto const* const formula = dynamic_cast<Formula<T> const*>(violation);
  if (formula == nullptr) return {};
  std::span<Inequality const> const all = formula->inequalities();
  if (dimension <= most_followed_variables && std::ssize(all) <= most_inequalities) return all;
  if (std::ranges::none_of(all, &Inequality::is_equality)) return {};
  throw InputError("with an equality, there may be at most " + std::to_string(most_followed_variables) +
                   " variables and " + std::to_string(most_inequalities / 2) +
                   " constraints; use the equality to eliminate a variable");
}

template <class T>
class DeviceRunner final : public Runner {
 public:
  DeviceRunner(Problem<T> const& problem, std::unique_ptr<Search<T>> search) : search_(std::move(search)) {
    bool const replayable = problem.objective->replayable() && (!problem.violation || problem.violation->replayable());
    if (runs_on_host || !replayable || search_->evaluator.relaxes()) return;
    one_.emplace(*problem.context, [this] { iterate(1); });
    several_.emplace(*problem.context, [this] { iterate(several); });
  }

  [[nodiscard]] Index evaluations_per_iteration() const override { return search_->evaluations_per_iteration(); }

  Report run(IterationRange const& chunk) override {
    search_->evaluator.begin(chunk);
    if (chunk.first == 0) search_->begin(search_->evaluator.step(0));
    auto left = static_cast<int>(chunk.count);
    for (; several_ && left >= several; left -= several) several_->run();
    for (; one_ && left > 0; --left) one_->run();
    for (int offset = 0; offset < left; ++offset) search_->iterate(search_->evaluator.step(offset));
    bool const reviews = (chunk.first + chunk.count) % review_interval == 0;
    if (reviews) search_->review(search_->evaluator.step(left - 1));
    Report report = search_->evaluator.report(reviews);
    report.evaluations += chunk.count * evaluations_per_iteration();
    return report;
  }

  Index collect(std::vector<Leader>& leaders) override { return search_->evaluator.collect(leaders); }
  void transfer(Transfer const& transfer) override {
    search_->evaluator.forget();
    search_->transfer(transfer);
  }

 private:
  static constexpr int several = 8;

  void iterate(int count) {
    for (int offset = 0; offset < count; ++offset) search_->iterate(search_->evaluator.step(offset));
    search_->evaluator.advance(count);
  }

  std::unique_ptr<Search<T>> search_;
  std::optional<Replay> one_, several_;
};

template <class T>
class DeviceEngine final : public Engine {
 public:
  DeviceEngine(Context const& context, Objective<T> const& objective, Objective<T> const* violation,
               Bounds const& bounds, OptimizeOptions const& options)
      : options_(options),
        guarded_(objective),
        returned_value_(objective.fallible() ? guarded_ : objective),
        returned_violation_(returned_value_, violation),
        problem_{&context,
                 returns() ? &returned_value_ : (objective.fallible() ? &guarded_ : &objective),
                 returns() ? &returned_violation_ : violation,
                 to_device(context.exec(), "quadriga::optimize::box"_label, make_box<T>(bounds)),
                 options.maximize ? -1.0 : 1.0,
                 {}},
        numbers_(allocate<T>("quadriga::optimize::polished"_label, bounds.dimension() + 3)),
        counts_(allocate<Counts>("quadriga::optimize::polish_counts"_label, 1)),
        host_numbers_(numbers_.size()) {
    inequalities_ = followed_constraints(violation, bounds.dimension());
    std::span<Inequality const> const constraints = returns() ? std::span<Inequality const>() : inequalities_;
    bool const is_fit = !options.maximize && dynamic_cast<SumOfSquares const*>(&objective) != nullptr;
    general_ = constraints.empty() ? make_quasi_newton(problem_) : make_sqp(problem_, constraints);
    relaxer_ = general_.get();
    if (violation != nullptr || !is_fit) polishers_ = {general_.get()};
    auto const* const structured = dynamic_cast<Structured<T> const*>(&objective);
    if (structured != nullptr && !options.maximize && structured->advice().walkers > 0) {
      // Its own method is the fastest, but knows nothing of constraints.
      problem_.advice = structured->advice();
      if (!is_fit || constraints.empty()) relaxer_ = structured;
      if (violation == nullptr) polishers_ = {structured};
    }
    if (violation == nullptr && is_fit) {
      gauss_newton_ = make_sqp(problem_, {});  // It goes on where the normal equations are too ill-conditioned.
      polishers_.push_back(gauss_newton_.get());
    }
    problem_.advice.follows_constraints = !constraints.empty() && general_->effort().thorough > 0;
    problem_.advice.fallible = objective.fallible();
    problem_.advice.costly = objective.costly();
    problem_.advice.returned = returned_value_.constraints();
    problem_.advice.hides_constraints = violation != nullptr && inequalities_.empty();
    problem_.advice.single = sizeof(T) == 4;
  }

  [[nodiscard]] Communicator const& comm() const override { return problem_.context->comm(); }
  [[nodiscard]] std::span<Inequality const> inequalities() const override { return inequalities_; }
  [[nodiscard]] Advice const& advice() const override { return problem_.advice; }
  [[nodiscard]] Effort relaxing() const override { return relaxer_->effort(); }
  [[nodiscard]] Effort polishing() const override { return polishers_.front()->effort(); }

  void narrow(double reach) override {
    if (reach == reach_) return;
    Exec const& exec = problem_.context->exec();
    if (whole_box_.empty()) whole_box_ = to_host(exec, problem_.box);
    std::vector<Side<T>> const box = narrowed(whole_box_, reach);
    copy(exec, problem_.box, box);
    exec.fence();
    reach_ = reach;
  }

  void raise_failure() override {
    if (!problem_.advice.fallible) return;
    std::optional<Failure> const own = std::exchange(guarded_.failure, std::nullopt);
    if (auto const first = problem_.context->comm().first_failure(own)) throw ObjectiveError(first->message);
  }

  [[nodiscard]] std::unique_ptr<Runner> make(Method method, Index population, bool relaxes) override {
    Setting<T> const setting{&problem_, &options_, Layout(*problem_.context, population, options_.islands),
                             relaxes ? relaxer_ : nullptr};
    return std::make_unique<DeviceRunner<T>>(problem_, make_search(method, setting));
  }

  [[nodiscard]] std::vector<double> score(std::span<double const> points) override {
    Context const& context = *problem_.context;
    Index const n = problem_.dimension(), width = 2 + problem_.advice.returned;
    Partition const parts = Partition::even(std::ssize(points) / n, context.ranks());
    Index const first = parts.first(context.rank()), own = parts.count(context.rank());
    std::vector<Index> words(parts.total() * width);  // Summed as integers, all bits arrive unchanged.
    if (own > 0) {
      std::vector<T> staged(own * (n + width));
      for (Index e = 0; e < own * n; ++e) lay_out(staged.data(), own, n)(e / n, e % n) = T(points[first * n + e]);
      grow(batch_, "quadriga::optimize::points"_label, std::ssize(staged));
      copy(context.exec(), batch_, staged);
      Vector<T> const scores = slice(batch_, own * n, own * width);
      problem_.score(lay_out(batch_.data(), own, n), scores.data(), scores.data() + own);
      if (returns())
        copy(context.exec(), slice(scores, 2 * own, own * (width - 2)), returned_value_.last_constraints(own));
      std::vector<T> const found = to_host(context.exec(), scores);
      for (Index e = 0; e < own * width; ++e)
        words[(first + e % own) * width + e / own] = std::bit_cast<Index>(double(found[e]));
    }
    context.comm().all_reduce(std::span(words), Reduce::sum);
    std::vector<double> scores(words.size());
    std::ranges::transform(words, scores.begin(), [](Index word) { return std::bit_cast<double>(word); });
    return scores;
  }

  /// The first rank does the work, so that each evaluation is made once.
  Report polish(Leader& leader, Index evaluations) override {
    Context const& context = *problem_.context;
    Index const dimension = problem_.dimension();
    Counts counts{};
    narrow(HUGE_VAL);
    context.comm().agree([&] {
      if (context.rank() != 0) return;
      std::ranges::copy(leader.numbers, host_numbers_.begin());
      host_numbers_.back() = std::numeric_limits<T>::quiet_NaN();
      copy(context.exec(), numbers_, host_numbers_);
      zero(context.exec(), counts_);
      Points<T> const point = lay_out(numbers_.data(), 1, dimension);
      for (Relaxer<T> const* const polisher : polishers_) {
        Index const left = std::min(evaluations - 1 - Index(counts.relaxing), polisher->effort().thorough);
        polisher->relax(context.exec(), {point, problem_.box.data(), polisher == polishers_.back() ? left : left / 2,
                                         true, counts_.data(), point.data + dimension + 2});
        counts = read_element(context.exec(), counts_, 0);
      }
      problem_.score(point, point.data + dimension, point.data + dimension + 1);
      copy(context.exec(), host_numbers_, numbers_);
      context.exec().fence();
      if (guarded_.failure) host_numbers_[dimension] = host_numbers_.back();
    });
    context.comm().broadcast(std::span(host_numbers_), 0);
    context.comm().broadcast(std::span(&counts, 1), 0);
    Fitness const fitness = fitness_of(problem_.sign * host_numbers_[dimension], host_numbers_[dimension + 1]);
    if (fitness < leader.fitness) {
      leader.fitness = fitness;
      std::copy_n(host_numbers_.begin(), leader.numbers.size(), leader.numbers.begin());
    }
    return {.evaluations = Index(counts.relaxing) + 1,
            .invalid = Index(counts.invalid) + (fitness == invalid_fitness ? 1 : 0)};
  }

 private:
  [[nodiscard]] bool returns() const { return returned_value_.constraints() > 0; }

  OptimizeOptions const& options_;
  Guarded<T> guarded_;
  ReturnedValue<T> returned_value_;
  ReturnedViolation<T> returned_violation_;
  Problem<T> problem_;
  double reach_ = HUGE_VAL;
  std::vector<Side<T>> whole_box_;  ///< Once it has been narrowed.
  std::unique_ptr<Relaxer<T>> general_, gauss_newton_;
  Relaxer<T> const* relaxer_ = nullptr;
  std::vector<Relaxer<T> const*> polishers_;  ///< One after another.
  Vector<T> numbers_;                         ///< Those of a Leader, and then the last value that the polish saw.
  Vector<Counts> counts_;
  std::vector<T> host_numbers_;
  std::span<Inequality const> inequalities_;
  Vector<T> batch_;  ///< For score(): the points, and then their scores.
};

}  // namespace

template <class T>
std::unique_ptr<Engine> make_engine(Context const& context, Objective<T> const& objective,
                                    Objective<T> const* violation, Bounds const& bounds,
                                    OptimizeOptions const& options) {
  return std::make_unique<DeviceEngine<T>>(context, objective, violation, bounds, options);
}

template std::unique_ptr<Engine> make_engine(Context const&, Objective<float> const&, Objective<float> const*,
                                             Bounds const&, OptimizeOptions const&);
template std::unique_ptr<Engine> make_engine(Context const&, Objective<double> const&, Objective<double> const*,
                                             Bounds const&, OptimizeOptions const&);

}  // namespace quadriga::optimize::detail
