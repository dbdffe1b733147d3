#include "quadriga/core/optimize/local/active.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "quadriga/core/optimize/formula/walk.hpp"

namespace quadriga::optimize {
namespace {

/// How far variable d may be from `place` and still count as being there. A search without a polish only comes near.
double nearness(Bounds const& bounds, Index d, double place) {
  double const range = bounds.upper[d] - bounds.lower[d];
  return std::min(1e-8 * std::abs(place), 1e-6 * range) + (place == 0 ? 1e-14 : 1e-16) * std::min(range, 1.0);
}

}  // namespace

std::vector<ActiveBound> active_bounds(Bounds const& bounds, std::span<double const> point) {
  std::vector<double> lower = bounds.lower, upper = bounds.upper;
  for (Index const d : bounds.integers) {
    lower[d] = std::ceil(lower[d]);
    upper[d] = std::floor(upper[d]);
  }
  std::vector<ActiveBound> active;
  for (Index d = 0; d < bounds.dimension(); ++d) {
    // In single precision, a bound was rounded inwards.
    auto const is_at = [&](double bound) {
      bool const is_rounded = point[d] == float(point[d]) && std::abs(point[d] - bound) <= 0x1p-23 * std::abs(bound) &&
                              bound != float(bound);
      return is_rounded || std::abs(point[d] - bound) <= nearness(bounds, d, bound);
    };
    if (lower[d] < upper[d] && (is_at(lower[d]) || is_at(upper[d]))) active.push_back({d, is_at(upper[d])});
  }
  return active;
}

std::vector<std::string> active_constraints(Expression const& violation, Bounds const& bounds,
                                            std::span<double const> point) {
  constexpr int nudges = 8;
  std::vector<detail::Inequality> const& inequalities = violation.inequalities();
  std::vector<double> values, changes(inequalities.size()), nudged(point.size());
  values.reserve(inequalities.size());
  for (detail::Inequality const& inequality : inequalities)
    values.push_back(detail::Walk{point}.value(inequality.tree));
  std::minstd_rand random;
  for (int nudge = 0; nudge < nudges; ++nudge) {
    for (Index d = 0; d < bounds.dimension(); ++d) {
      double const reach = 10 * (nearness(bounds, d, point[d]) + nearness(bounds, d, 0));
      nudged[d] = point[d] + reach * (2 * double(random()) / std::minstd_rand::modulus - 1);
    }
    for (std::size_t k = 0; k < values.size(); ++k)
      changes[k] += std::fmax(std::abs(detail::Walk{nudged}.value(inequalities[k].tree) - values[k]), 0);
  }
  std::vector<std::string> active;
  for (std::size_t k = 0; k < values.size(); ++k) {
    bool const is_listed = !active.empty() && active.back() == inequalities[k].text;
    if (!is_listed && (inequalities[k].is_equality || values[k] >= -changes[k])) active.push_back(inequalities[k].text);
  }
  return active;
}

}  // namespace quadriga::optimize
