#include "quadriga/core/optimize/verify/optimality.hpp"

#include <algorithm>
#include <cmath>

#include "quadriga/core/optimize/formula/walk.hpp"

namespace quadriga::optimize {
namespace {

class Neighbours {
 public:
  Neighbours(Neighbourhood const& neighbourhood, std::span<double const> point)
      : bounds_(neighbourhood.bounds), violation_(neighbourhood.violation), sizes_(point.size()) {
    for (Index d = 0; d < bounds_.dimension(); ++d) {
      double const range = bounds_.upper[d] - bounds_.lower[d];
      sizes_[d] = std::min(std::max(std::abs(point[d]), 0.01 * std::min(range, 100.0)), range);
    }
    for (Index const d : bounds_.integers) sizes_[d] = 0;
  }

  /// 0 for a variable that is held.
  [[nodiscard]] double size(Index d) const { return sizes_[d]; }

  /// Projects on to one violated inequality after another (Kaczmarz), and returns whether that made `point` feasible.
  bool repair(std::vector<double>& point) const {
    constexpr int most_sweeps = 40, most_variables_to_repair = 50;
    for (int sweep = 0;; ++sweep) {
      for (Index d = 0; d < bounds_.dimension(); ++d)
        point[d] = std::clamp(point[d], bounds_.lower[d], bounds_.upper[d]);
      if (violation_ == nullptr || violation_->value(point) == 0) return true;
      if (sweep == most_sweeps || bounds_.dimension() > most_variables_to_repair) return false;
      for (detail::Inequality const& inequality : violation_->inequalities()) project(inequality, point);
    }
  }

 private:
  void project(detail::Inequality const& inequality, std::vector<double>& point) const {
    double const value = detail::Walk{point}.value(inequality.tree);
    if (!(value > 0)) return;
    std::vector<double> slopes(point.size());
    double square = 0;
    for (std::size_t d = 0; d < point.size(); ++d) {
      constexpr double step = 1e-7;
      double const place = point[d];
      point[d] += step * sizes_[d];
      double const slope = (detail::Walk{point}.value(inequality.tree) - value) / step;
      point[d] = place;
      if (std::isfinite(slope) && place != (slope > 0 ? bounds_.lower[d] : bounds_.upper[d])) slopes[d] = slope;
      square += slopes[d] * slopes[d];
    }
    double const excess = value + std::max(inequality.inset, 1e-12 * std::sqrt(square));
    for (std::size_t d = 0; d < point.size() && square > 0; ++d) point[d] -= excess * slopes[d] / square * sizes_[d];
  }

  Bounds const& bounds_;
  Expression const* violation_;
  std::vector<double> sizes_;
};

}  // namespace

std::optional<std::vector<double>> better_neighbour(std::function<double(std::span<double const>)> const& objective,
                                                    std::span<double const> point, double value,
                                                    Neighbourhood const& neighbourhood) {
  constexpr Index most_stepped = 200;
  Neighbours const neighbours(neighbourhood, point);
  std::vector<double> best;
  double least = value;
  auto const consider = [&](std::vector<double> trial) {
    double const found = neighbours.repair(trial) ? objective(trial) : NAN;
    if (found < least && std::isfinite(found)) least = found, best = std::move(trial);
    return found;
  };
  // Near a value of 0, a gain is measured against what the objective does close by.
  double variation = 0;
  for (Index d = 0, n = std::ssize(point); d < n; d += ceil_div(n, most_stepped)) {
    for (double const step : {1e-2, -1e-2, 1e-3, -1e-3, 1e-5, -1e-5}) {
      if (neighbours.size(d) == 0) continue;
      std::vector<double> trial(point.begin(), point.end());
      trial[d] += step * neighbours.size(d);
      double const change = std::abs(consider(std::move(trial)) - value);
      if (std::isfinite(change)) variation = std::max(variation, change);
    }
  }
  double const tolerance = neighbourhood.tolerance;
  if (value - least > tolerance * std::max(std::abs(value), 100 * variation)) return best;
  if (neighbourhood.direction.empty()) return std::nullopt;

  least = value;
  for (double const step : {1.0, 0.1, 0.01}) {
    std::vector<double> trial(point.begin(), point.end());
    for (std::size_t d = 0; d < trial.size(); ++d) trial[d] += step * neighbourhood.direction[d];
    consider(std::move(trial));
  }
  return value - least > tolerance * std::abs(value) ? std::optional(best) : std::nullopt;
}

}  // namespace quadriga::optimize
