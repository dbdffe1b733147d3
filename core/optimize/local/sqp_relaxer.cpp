// Local refinement by sqp.cpp. It takes one point at a time on the host, and has the device score the objective.
#include <limits>

#include "quadriga/core/optimize/formula/machine.hpp"
#include "quadriga/core/optimize/local/relaxer.hpp"
#include "quadriga/core/optimize/local/scale.hpp"
#include "quadriga/core/optimize/local/sqp.hpp"

namespace quadriga::optimize::detail {
namespace {

constexpr int slopes_in_a_pass = 8;
using Sloped = Dual<slopes_in_a_pass>;

/// The variables of a point for run_program(), with derivatives by those whose place is `first` and the next few.
struct SlopedVariables {
  double const* point;
  int const* places;
  int first;

  KOKKOS_INLINE_FUNCTION Sloped operator()(int d) const {
    Sloped number = Sloped::constant(point[d]);
    if (int const lane = places[d] - first; lane >= 0 && lane < slopes_in_a_pass) number.slope.lane[lane] = 1;
    return number;
  }
};

struct PlainVariables {
  double const* point;

  KOKKOS_INLINE_FUNCTION Lanes<1> operator()(int d) const { return Lanes<1>::constant(point[d]); }
};

template <class T>
class DeviceProblem final : public LocalProblem {
 public:
  DeviceProblem(Problem<T> const& problem, std::span<Inequality const> constraints)
      : problem_(problem),
        exec_(problem.context->exec()),
        dimension_(problem.dimension()),
        squares_(problem.sign > 0 ? dynamic_cast<SumOfSquares const*>(problem.objective) : nullptr),
        box_(to_host(exec_, problem.box)),
        whole_(dimension_),
        places_(dimension_, -1) {
    for (int d = 0; d < dimension_; ++d) {
      if (!box_[d].slides()) continue;
      places_[d] = int(sliding_.size());
      sliding_.push_back(d);
      lower.push_back(box_[d].lower);
      upper.push_back(box_[d].upper);
    }
    inequalities = constraints;
    is_sum_of_squares = squares_ != nullptr;
    single = sizeof(T) == 4;
    gradient_cost = is_sum_of_squares || problem.objective->differentiable() ? 1 : 2 * std::ssize(sliding_);
    Index const batch = std::max<Index>(gradient_cost, 2);
    points_ = allocate<T>("quadriga::optimize::sqp_points"_label, batch * dimension_);
    values_ = allocate<T>("quadriga::optimize::sqp_values"_label, batch);
  }

  /// Refines point i of a batch on the host, and returns its value.
  double refine(Points<T> const& points, Index i, Index evaluations, bool thorough) {
    std::vector<double> point;
    for (int d = 0; d < dimension_; ++d) whole_[d] = points(i, d);
    for (Index const d : sliding_) point.push_back(whole_[d]);
    double const value = descend_by_sqp(*this, point, evaluations, thorough).value;
    for (std::size_t k = 0; k < point.size(); ++k) points(i, sliding_[k]) = T(point[k]);
    return problem_.sign * value;
  }

  Score score(std::span<double const> point) override {
    stage(point, 1);
    problem_.score(send(1), values_.data(), values_.data() + 1);
    std::vector<T> const found = to_host(exec_, slice(values_, 0, 2));
    double const value = problem_.sign * found[0];
    Fitness const fitness = fitness_of(value, problem_.violation == nullptr ? 0 : found[1]);
    counts.relaxing += 1;
    counts.invalid += fitness == invalid_fitness ? 1 : 0;
    return {fitness, value};
  }

  std::vector<double> gradient(std::span<double const> point, double value) override {
    counts.relaxing += gradient_cost;
    if (!problem_.objective->differentiable()) return differences(point, value);
    stage(point, 1);
    problem_.objective->differentiate(exec_, send(1), lay_out(points_.data() + dimension_, 1, dimension_));
    std::vector<T> const all = to_host(exec_, slice(points_, dimension_, dimension_));
    std::vector<double> slopes;
    for (Index const d : sliding_) slopes.push_back(problem_.sign * all[d]);
    return slopes;
  }

  Triangle residuals(std::span<double const> point) override {
    counts.relaxing += 1;
    spread(point);
    return squares_->linearise(exec_, whole_, sliding_).triangle;
  }

  double inequality(Index which, std::span<double const> point, std::span<double> slopes) override {
    spread(point);
    std::vector<Instruction> const& code = inequalities[which].code;
    Program const program{code.data(), int(code.size()), dimension_};
    // A constraint has no columns, so what stands for them is never called.
    for (int first = 0; first < std::ssize(slopes); first += slopes_in_a_pass) {
      SlopedVariables const variables{whole_.data(), places_.data(), first};
      Sloped const number = run_program<Sloped>(program, variables, variables);
      std::copy_n(number.slope.lane, std::min<Index>(slopes_in_a_pass, std::ssize(slopes) - first), &slopes[first]);
    }
    PlainVariables const variables{whole_.data()};
    return run_program<Lanes<1>>(program, variables, variables).lead();
  }

  Counts counts{0, 0};

 private:
  void spread(std::span<double const> point) {
    for (std::size_t k = 0; k < point.size(); ++k) whole_[sliding_[k]] = point[k];
  }

  /// Makes a batch on the host of `count` copies of a point.
  Points<T> stage(std::span<double const> point, Index count) {
    spread(point);
    staged_.resize(count * dimension_);
    Points<T> const batch = lay_out(staged_.data(), count, dimension_);
    for (Index i = 0; i < count; ++i) {
      for (int d = 0; d < dimension_; ++d) batch(i, d) = T(whole_[d]);
    }
    return batch;
  }

  Points<T> send(Index count) {
    copy(exec_, points_, staged_);
    return lay_out(points_.data(), count, dimension_);
  }

  /// Central ones, in one batch. Where one of two probes is invalid, the point itself stands in for it.
  std::vector<double> differences(std::span<double const> point, double value) {
    Points<T> const probes = stage(point, gradient_cost);
    for (Index i = 0; i < probes.count; ++i) {
      double const place = point[i / 2], unit = unit_at(place, lower[i / 2], upper[i / 2]);
      double const reach =
          std::max(difference_step<T>(place, unit), 8.0 * std::numeric_limits<T>::epsilon() * std::abs(place));
      probes(i, sliding_[i / 2]) = box_[sliding_[i / 2]].confine(T(i % 2 == 1 ? place + reach : place - reach));
    }
    problem_.objective->score(exec_, send(probes.count), slice(values_, 0, probes.count));
    std::vector<T> const found = to_host(exec_, slice(values_, 0, probes.count));
    std::vector<double> rises(point.size()), runs(point.size());
    for (Index i = 0; i < probes.count; ++i) {
      bool const valid = std::isfinite(found[i]);
      double const side = i % 2 == 1 ? 1 : -1;
      rises[i / 2] += side * (valid ? problem_.sign * found[i] : value);
      runs[i / 2] += side * (valid ? double(probes(i, sliding_[i / 2])) : point[i / 2]);
      counts.invalid += valid ? 0 : 1;
    }
    for (std::size_t k = 0; k < point.size(); ++k) rises[k] /= runs[k];
    return rises;
  }

  Problem<T> const& problem_;
  Exec const& exec_;
  int dimension_;
  SumOfSquares const* squares_;
  std::vector<Side<T>> box_;
  std::vector<double> whole_;  ///< The point at hand, with the variables that are held.
  std::vector<int> places_;    ///< Of each variable among those that slide, or -1.
  std::vector<Index> sliding_;
  std::vector<T> staged_;
  Vector<T> points_, values_;
};

template <class T>
class SqpRelaxer final : public Relaxer<T> {
 public:
  SqpRelaxer(Problem<T> const& problem, std::span<Inequality const> inequalities) : local_(problem, inequalities) {}

  [[nodiscard]] Effort effort() const override {
    if (local_.lower.empty()) return {2, 0, 0};
    Index const step = local_.gradient_cost + 1;
    Index const n = std::ssize(local_.lower);  // A step may take time cubic in it.
    return {2, (local_.is_sum_of_squares ? 50 : 80) * step,
            std::clamp<Index>(30'000'000'000 / (n * n * n), 100, 1000) * step};
  }

  void relax(Exec const& exec, Relaxation<T> const& work) const override {
    if (local_.lower.empty() || work.evaluations < 1) return;
    Points<T> points = work.points;
    Vector<T> const on_device(points.data, &points(points.count - 1, points.dimension - 1) - points.data + 1);
    Vector<Counts> const counts(work.counts, 1);
    std::vector<T> coordinates = to_host(exec, on_device), values;
    points.data = coordinates.data();
    local_.counts = read_element(exec, counts, 0);
    for (Index i = 0; i < points.count; ++i)
      values.push_back(T(local_.refine(points, i, work.evaluations, work.thorough)));
    copy(exec, on_device, coordinates);
    copy(exec, counts, std::span(&local_.counts, 1));
    if (work.values != nullptr) copy(exec, std::span(work.values, values.size()), values);
    exec.fence();
  }

 private:
  mutable DeviceProblem<T> local_;
};

}  // namespace

template <class T>
std::unique_ptr<Relaxer<T>> make_sqp(Problem<T> const& problem, std::span<Inequality const> inequalities) {
  return std::make_unique<SqpRelaxer<T>>(problem, inequalities);
}

template std::unique_ptr<Relaxer<float>> make_sqp(Problem<float> const&, std::span<Inequality const>);
template std::unique_ptr<Relaxer<double>> make_sqp(Problem<double> const&, std::span<Inequality const>);

}  // namespace quadriga::optimize::detail
