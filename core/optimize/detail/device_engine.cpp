#include "quadriga/core/optimize/detail/device_engine.hpp"

#include <algorithm>
#include <limits>

#include "quadriga/core/optimize/detail/search.hpp"
#include "quadriga/core/runtime/replay.hpp"

namespace quadriga::optimize::detail {
namespace {

/// Rounds the bounds inwards, so that no point of type T lies outside them, unless no such point lies inside.
template <class T>
std::vector<Side<T>> make_box(Bounds const& bounds) {
  std::vector<bool> is_integer(bounds.dimension());
  for (Index const d : bounds.integers) is_integer[d] = true;
  std::vector<Side<T>> box;
  for (Index d = 0; d < bounds.dimension(); ++d) {
    double least = bounds.lower[d], most = bounds.upper[d];
    double const limit = std::numeric_limits<T>::max();
    if (!(-limit <= least && least <= most && most <= limit)) {
      throw InputError("the bounds of x" + std::to_string(d + 1) +
                       " must be finite in the working precision, and in order");
    }
    if (is_integer[d]) {
      least = std::ceil(least) + 0.0;
      most = std::floor(most);
      if (least > most)
        throw InputError("the bounds of integer variable " + std::to_string(d + 1) + " hold no whole number");
    }
    T lower = T(least), upper = T(most);
    if (lower < least) lower = std::nextafter(lower, T(limit));
    if (upper > most) upper = std::nextafter(upper, T(-limit));
    if (lower > upper) lower = upper = T(least);
    T const margin = is_integer[d] ? T(0.5) : 0;
    box.push_back({lower, upper, lower / 2 + upper / 2, upper / 2 - lower / 2 + margin, is_integer[d]});
  }
  return box;
}

template <class T>
class DeviceRunner final : public Runner {
 public:
  DeviceRunner(Problem<T> const& problem, std::unique_ptr<Search<T>> search) : search_(std::move(search)) {
    bool const replayable = problem.objective->replayable() && (!problem.violation || problem.violation->replayable());
    if (runs_on_host || !replayable || search_->jury.relaxes()) return;
    one_.emplace(*problem.context, [this] { iterate(1); });
    several_.emplace(*problem.context, [this] { iterate(several); });
  }

  [[nodiscard]] Index evaluations_per_iteration() const override { return search_->evaluations_per_iteration(); }

  Report run(Stretch const& stretch) override {
    search_->jury.begin(stretch);
    auto left = static_cast<int>(stretch.count);
    for (; several_ && left >= several; left -= several) several_->run();
    for (; one_ && left > 0; --left) one_->run();
    for (int offset = 0; offset < left; ++offset) search_->iterate(search_->jury.step(offset));
    bool const reviews = (stretch.first + stretch.count) % review_interval == 0;
    if (reviews) search_->review(search_->jury.step(left - 1));
    Report report = search_->jury.report(reviews);
    report.evaluations += stretch.count * evaluations_per_iteration();
    return report;
  }

  Index collect(std::vector<Leader>& leaders) override { return search_->jury.collect(leaders); }
  void transfer(Transfer const& transfer) override {
    search_->jury.forget();
    search_->transfer(transfer);
  }

 private:
  static constexpr int several = 8;

  void iterate(int count) {
    for (int offset = 0; offset < count; ++offset) search_->iterate(search_->jury.step(offset));
    search_->jury.advance(count);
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
        problem_{&context,
                 &objective,
                 violation,
                 to_device(context.exec(), "quadriga::optimize::box"_label, make_box<T>(bounds)),
                 options.maximize ? -1.0 : 1.0,
                 {}},
        general_(make_quasi_newton(problem_)),
        relaxer_(general_.get()),
        polisher_(general_.get()),
        numbers_(allocate<T>("quadriga::optimize::polished"_label, bounds.dimension() + 2)),
        counts_(allocate<Counts>("quadriga::optimize::polish_counts"_label, 1)),
        host_numbers_(numbers_.size()) {
    auto const* const structured = dynamic_cast<Structured<T> const*>(&objective);
    if (structured == nullptr || options.maximize || structured->advice().walkers == 0) return;
    problem_.advice = structured->advice();
    relaxer_ = structured;
    if (violation == nullptr) polisher_ = structured;  // Which knows nothing of constraints.
  }

  [[nodiscard]] Advice const& advice() const override { return problem_.advice; }
  [[nodiscard]] Effort relaxing() const override { return relaxer_->effort(); }
  [[nodiscard]] Effort polishing() const override { return polisher_->effort(); }

  [[nodiscard]] std::unique_ptr<Runner> make(Method method, Index population, bool relaxes) override {
    Setting<T> const setting{&problem_, &options_, Layout(*problem_.context, population, options_.islands),
                             relaxes ? relaxer_ : nullptr};
    return std::make_unique<DeviceRunner<T>>(problem_, make_search(method, setting));
  }

  /// The first rank does the work, so that each evaluation is made once.
  Report polish(Leader& leader, Index evaluations) override {
    Context const& context = *problem_.context;
    Index const dimension = problem_.dimension();
    Counts counts{};
    context.comm().agree([&] {
      if (context.rank() != 0) return;
      std::ranges::copy(leader.numbers, host_numbers_.begin());
      copy(context.exec(), numbers_, host_numbers_);
      zero(context.exec(), counts_);
      Points<T> const point = lay_out(numbers_.data(), 1, dimension);
      polisher_->relax(context.exec(), {point, problem_.box.data(), evaluations - 1, true, counts_.data()});
      problem_.score(point, point.data + dimension, point.data + dimension + 1);
      copy(context.exec(), host_numbers_, numbers_);
      counts = read_item(context.exec(), counts_, 0);
    });
    context.comm().broadcast(std::span(host_numbers_), 0);
    context.comm().broadcast(std::span(&counts, 1), 0);
    Merit const merit = merit_of(problem_.sign * host_numbers_[dimension], host_numbers_[dimension + 1]);
    if (merit < leader.merit) {
      leader.merit = merit;
      std::ranges::copy(host_numbers_, leader.numbers.begin());
    }
    return {.evaluations = Index(counts.relaxing) + 1,
            .invalid = Index(counts.invalid) + (merit == invalid_merit ? 1 : 0)};
  }

 private:
  OptimizeOptions const& options_;
  Problem<T> problem_;
  std::unique_ptr<Relaxer<T>> general_;
  Relaxer<T> const *relaxer_, *polisher_;
  Vector<T> numbers_;  ///< Those of a Leader.
  Vector<Counts> counts_;
  std::vector<T> host_numbers_;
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
