// CMA-ES for small populations and dear evaluations: lq-CMA-ES (Hansen, GECCO 2019), on the host.
//
// A generation is evaluated in the order that the surrogate predicts, and only until that ranks the latest values well.
// The surrogate then ranks the rest, and its optimum joins the next generation.
#include <algorithm>
#include <utility>

#include "quadriga/core/dense/factorizations.hpp"
#include "quadriga/core/optimize/local/triangle.hpp"
#include "quadriga/core/optimize/methods/cmaes_constants.hpp"
#include "quadriga/core/optimize/portfolio/host_search.hpp"
#include "quadriga/core/optimize/portfolio/surrogate.hpp"

namespace quadriga::optimize::detail {
namespace {

class SurrogateCmaes final : public HostSearch {
 public:
  SurrogateCmaes(SharedState& shared, HostDraws draws, Place mean, double sigma, Index population)
      : shared_(shared),
        draws_(draws),
        n_(std::ssize(mean)),
        lambda_(population),
        rates_(make_cmaes_constants(double(n_), int(population), true, weights_)),
        mean_(std::move(mean)),
        sigma_(sigma),
        path_(n_),
        sigma_path_(n_),
        covariance_(n_ * n_),
        surrogate_(n_, population) {
    for (Index i = 0; i < n_; ++i) covariance_[i * n_ + i] = 1;
    root_ = inverse_root_ = covariance_;
  }

  std::vector<Place> next(std::vector<Sample> const& last) override {
    for (Sample const& sample : last) take(sample);
    if (!last.empty() && evaluated_ < lambda_) refit();
    if (!last.empty() && (evaluated_ == lambda_ || is_model_trusted())) {
      rank();
      adapt();
      if (has_converged()) return {};
      members_.clear();
    }
    if (members_.empty()) draw_generation();
    return most_promising();
  }

 private:
  struct Member {
    std::vector<double> z, y;  ///< y = C^(1/2) z.
    Place drawn, place;        ///< The second is allowed, and is where the value is from.
    double predicted = 0;
    Fitness fitness = invalid_fitness;
  };

  [[nodiscard]] std::vector<double> times(std::vector<double> const& symmetric, std::span<double const> vector) const {
    std::vector<double> product(n_);
    for (Index j = 0; j < n_; ++j) {
      for (Index i = 0; i < n_; ++i) product[i] += symmetric[j * n_ + i] * vector[j];
    }
    return product;
  }

  void draw_generation() {
    evaluated_ = 0;
    uses_model_ = shared_.surrogate_work > 0 && generation_ >= model_resumes_;
    for (Index k = 0; k < lambda_; ++k) {
      Member& member = members_.emplace_back();
      member.z.resize(n_);
      for (double& part : member.z) part = draws_.normal();
      if (k == 0 && !injected_.empty()) member.z = std::exchange(injected_, {});
      member.y = times(root_, member.z);
      for (Index i = 0; i < n_; ++i) member.drawn.push_back(mean_[i] + sigma_ * member.y[i]);
      if (!uses_model_) continue;
      std::vector<double> point = shared_.space.point_at(member.drawn);
      shared_.space.repair(point);
      member.place = shared_.space.place_of(point);
    }
    if (!uses_model_) return;
    std::vector<double> whitening = inverse_root_;
    for (double& entry : whitening) entry /= sigma_;
    surrogate_.set_frame(mean_, std::move(whitening));
    refit();
  }

  void refit() {
    if (!uses_model_) return;
    shared_.surrogate_work -= surrogate_.fit();
    if (!surrogate_.has_model()) return;
    for (Member& member : members_) member.predicted = surrogate_.predict(member.place);
    std::ranges::stable_sort(members_.begin() + evaluated_, members_.end(), {}, &Member::predicted);
  }

  [[nodiscard]] std::vector<Place> most_promising() const {
    Index count = lambda_ - evaluated_;
    if (uses_model_ && surrogate_.has_model()) {
      count = std::min(count, std::max({1 + lambda_ / 50, (evaluated_ + 1) / 2, shared_.parallelism / 2}));
    }
    std::vector<Place> batch;
    for (Index k = 0; k < count; ++k) batch.push_back(members_[evaluated_ + k].drawn);
    return batch;
  }

  /// The surrogate knows nothing of where points fail, so it rests while they do.
  void take(Sample const& sample) {
    Member& member = members_[evaluated_++];
    member.place = sample.place;
    member.fitness = sample.fitness;
    if (sample.is_feasible()) return surrogate_.add(sample.place, sample.value);
    uses_model_ = false;
    model_resumes_ = generation_ + 3;
  }

  [[nodiscard]] bool is_model_trusted() const {
    Index const latest = std::max<Index>(15, std::min(evaluated_ * 6 / 5, lambda_ * 3 / 4));
    return uses_model_ && surrogate_.has_model() && surrogate_.agreement(latest) >= 0.85;
  }

  /// Puts the members in order. One that was drawn outside what is allowed pays for that, as in methods/cmaes.cpp.
  void rank() {
    lowest_ = std::ranges::min(members_, {}, &Member::fitness).fitness;
    if (uses_model_) consult_model();
    std::ranges::stable_sort(members_, {}, &Member::fitness);
    Index upper = lambda_ * 3 / 4;
    while (upper > 0 && members_[upper].fitness >= first_infeasible) upper /= 2;
    if (upper > 0) spread_ = value_of(members_[upper].fitness) - value_of(members_[upper / 3].fitness);
    level_for_ = are_level(members_[0].fitness, members_[lambda_ * 3 / 4].fitness, 1e-13) ? level_for_ + 1 : 0;
    for (Member& member : members_) {
      double strayed = 0;
      for (Index i = 0; i < n_; ++i) {
        double const outside = std::abs(member.drawn[i] - member.place[i]) - shared_.space.grain(i) / 2 - 1e-15;
        if (outside > 0) strayed += outside * outside / covariance_[i * n_ + i];
      }
      double const penalty = 3 * spread_ * strayed / (sigma_ * sigma_ * double(n_));
      if (penalty > 0 && member.fitness < first_infeasible)
        member.fitness = fitness_of(std::min(value_of(member.fitness) + penalty, 1e308));
    }
    std::ranges::stable_sort(members_, {}, &Member::fitness);
  }

  /// A model that saves nothing for long rests for a while, since fitting it takes time.
  void consult_model() {
    if (evaluated_ < lambda_) {
      double const least = std::ranges::min(members_, {}, &Member::predicted).predicted;
      for (Member& member : members_) member.fitness = fitness_of(member.predicted - least + value_of(lowest_));
    }
    failures_ = evaluated_ < lambda_ ? 0 : failures_ + 1;
    model_resumes_ = generation_ + 1 + std::min<Index>(failures_ / 3, 8);
    if (std::optional<std::vector<double>> const z = surrogate_.optimum()) {
      optimum_ = times(root_, *z);
      for (Index i = 0; i < n_; ++i) optimum_[i] = std::clamp(mean_[i] + sigma_ * optimum_[i], -1.0, 1.0);
    }
  }

  void adapt() {
    CmaesConstants const& c = rates_;
    std::vector<double> y(n_), z(n_);
    for (Index k = 0; k < lambda_ && weights_[k] > 0; ++k) {
      for (Index i = 0; i < n_; ++i) {
        y[i] += weights_[k] * members_[k].y[i];
        z[i] += weights_[k] * members_[k].z[i];
      }
    }
    for (Index i = 0; i < n_; ++i) sigma_path_[i] = (1 - c.c_sigma) * sigma_path_[i] + c.sigma_gain * z[i];
    double const norm = std::sqrt(dot_product(sigma_path_, sigma_path_));
    double const warmth = std::sqrt(1 - std::pow(1 - c.c_sigma, 2.0 * double(++generation_)));
    bool const steady = norm < (1.4 + 2.0 / double(n_ + 1)) * c.expected_norm * warmth;
    for (Index i = 0; i < n_; ++i) {
      double const reach = 1 + 3 * sigma_ * std::sqrt(covariance_[i * n_ + i]);
      mean_[i] = std::clamp(mean_[i] + sigma_ * y[i], -reach, reach);
      path_[i] = (1 - c.c_c) * path_[i] + (steady ? c.path_gain * y[i] : 0);
    }
    double const kept = 1 + (steady ? 0 : c.c_1 * c.c_c * (2 - c.c_c)) - c.c_1 - c.c_mu * c.weight_sum;
    for (double& entry : covariance_) entry *= kept;
    add_square(c.c_1, path_);
    for (Index k = 0; k < lambda_; ++k) {
      double const square = dot_product(members_[k].z, members_[k].z) + 1e-30;
      add_square(c.c_mu * weights_[k] * (weights_[k] < 0 ? double(n_) / square : 1), members_[k].y);
    }
    if (generation_ % (1 + n_ / 8) == 0 || lambda_ > 4 * n_) factor();
    sigma_ *= std::exp(std::min(1.0, c.c_sigma / c.d_sigma * (norm / c.expected_norm - 1)));
    sigma_ = std::min(sigma_, 1 / widest());
    inject();
  }

  void add_square(double weight, std::vector<double> const& vector) {
    for (Index i = 0; i < n_; ++i) {
      for (Index j = 0; j < n_; ++j) covariance_[i * n_ + j] += weight * vector[i] * vector[j];
    }
  }

  void factor() {
    std::vector<double> vectors = covariance_;
    std::vector<double> const values = dense::diagonalise(vectors, n_);
    is_singular_ = !(values.front() > 1e-15 * values.back());
    if (is_singular_) return;
    std::ranges::fill(root_, 0);
    std::ranges::fill(inverse_root_, 0);
    for (Index k = 0; k < n_; ++k) {
      double const root = std::sqrt(values[k]), *const axis = &vectors[k * n_];
      for (Index i = 0; i < n_; ++i) {
        double const stretched = axis[i] * root, shrunk = axis[i] / root;
        for (Index j = 0; j < n_; ++j) {
          root_[i * n_ + j] += stretched * axis[j];
          inverse_root_[i * n_ + j] += shrunk * axis[j];
        }
      }
    }
  }

  /// The step to the surrogate's optimum is cut to the length of a likely sample (Hansen, arXiv:1110.4181).
  void inject() {
    if (optimum_.empty()) return;
    for (Index i = 0; i < n_; ++i) optimum_[i] = (optimum_[i] - mean_[i]) / sigma_;
    injected_ = times(inverse_root_, std::exchange(optimum_, {}));
    double const longest = std::sqrt(double(n_)) + 2 * double(n_) / double(n_ + 2);
    double const cut = std::min(1.0, longest / std::sqrt(dot_product(injected_, injected_)));
    for (double& part : injected_) part *= cut;
  }

  [[nodiscard]] double widest() const {
    double most = 0;
    for (Index i = 0; i < n_; ++i) most = std::max(most, covariance_[i * n_ + i]);
    return std::sqrt(most);
  }

  /// That includes a search whose values differ by next to nothing of what parts them from the best point.
  bool has_converged() {
    lows_.push_back(lowest_);
    Index const window = 10 + 30 * n_ / lambda_, count = std::ssize(lows_);
    if (is_singular_ || level_for_ >= 3 || !(sigma_ * widest() > 1e-15)) return true;
    if (count < window) return false;
    auto const [low, high] = std::ranges::minmax(std::span(lows_).last(window / 2));
    bool const is_behind = high < first_infeasible && shared_.best.is_feasible();
    if (is_behind && value_of(high) - value_of(low) + spread_ < 1e-2 * (value_of(low) - shared_.best.value))
      return true;
    Index const patience = rates_.patience;
    return count >= patience && count % 8 == 0 && median_low(count - 20) >= median_low(count - patience);
  }

  [[nodiscard]] Fitness median_low(Index first) const {
    std::vector<Fitness> some(lows_.begin() + first, lows_.begin() + first + 20);
    std::ranges::nth_element(some, some.begin() + 10);
    return some[10];
  }

  SharedState& shared_;
  HostDraws draws_;
  Index n_, lambda_;
  std::vector<double> weights_;
  CmaesConstants rates_;
  Place mean_;
  double sigma_, spread_ = 0;  ///< The second is the distance between the quartiles of the last values.
  std::vector<double> path_, sigma_path_, covariance_, root_, inverse_root_;
  std::vector<Member> members_;  ///< Those that have been evaluated come first.
  Index evaluated_ = 0, generation_ = 0, level_for_ = 0;
  bool is_singular_ = false;
  Fitness lowest_ = invalid_fitness;
  std::vector<Fitness> lows_;  ///< The best of each generation.

  Surrogate surrogate_;
  bool uses_model_ = false;
  Index model_resumes_ = 0, failures_ = 0;
  std::vector<double> optimum_, injected_;
};

}  // namespace

std::unique_ptr<HostSearch> make_surrogate_cmaes(SharedState& shared, HostDraws draws, Place mean, double sigma,
                                                 Index population) {
  return std::make_unique<SurrogateCmaes>(shared, draws, std::move(mean), sigma, population);
}

}  // namespace quadriga::optimize::detail
