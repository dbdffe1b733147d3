#include "quadriga/core/optimize/local/restoration.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "quadriga/core/optimize/local/scale.hpp"

namespace quadriga::optimize::detail {

Linearisation::Linearisation(LocalProblem& problem, std::vector<double> point, std::vector<double> units,
                             double caution)
    : problem_(&problem), point_(std::move(point)), units_(std::move(units)) {
  Index const n = std::ssize(point_), m = std::ssize(problem.inequalities);
  double const epsilon = problem.single ? 0x1p-24 : std::numeric_limits<double>::epsilon();
  for (Index d = 0; d < n; ++d) {
    program.lower.push_back(units_[d] > 0 ? problem.lower[d] / units_[d] - point_[d] / units_[d] : 0);
    program.upper.push_back(units_[d] > 0 ? problem.upper[d] / units_[d] - point_[d] / units_[d] : 0);
  }
  program.rows.resize(m * n);
  for (Index k = 0; k < m; ++k) {
    Inequality const& inequality = problem.inequalities[k];
    std::span<double> const row = std::span(program.rows).subspan(k * n, n);
    double const value = problem.inequality(k, point_, row);
    double size = inequality.constant;
    for (Index d = 0; d < n; ++d) {
      if (!std::isfinite(row[d])) row[d] = 0;
      size += std::abs(row[d]) * (std::abs(point_[d]) + 1e-6 * units_[d]);
      row[d] *= units_[d];
    }
    double const margin = 2 * caution * epsilon * size, length = std::sqrt(dot_product(row, row));
    aims_.push_back(inequality.inset > 0 ? -inequality.inset : -margin);
    lengths.push_back(std::isnormal(length) && std::isfinite(value) ? length : HUGE_VAL);
    for (double& slope : row) slope = lengths[k] < HUGE_VAL ? slope / length : 0;
    program.limits.push_back(lengths[k] < HUGE_VAL ? (aims_[k] - value) / length : 0);
    is_feasible = is_feasible && value <= 0;
    is_on_aim = is_on_aim && value <= std::min(aims_[k] + margin / 2, 0.0);
  }
}

std::vector<double> Linearisation::after(std::span<double const> step) const {
  std::vector<double> moved = point_;
  for (std::size_t d = 0; d < moved.size(); ++d) {
    if (step[d] == 0 || units_[d] == 0 || std::isnan(step[d])) continue;
    moved[d] = std::clamp(point_[d] + step[d] * units_[d], problem_->lower[d], problem_->upper[d]);
    if (step[d] <= program.lower[d]) moved[d] = problem_->lower[d];
    if (step[d] >= program.upper[d]) moved[d] = problem_->upper[d];
    if (problem_->single) moved[d] = float(moved[d]);
  }
  return moved;
}

double Linearisation::misfit(std::span<double const> point) const {
  double sum = 0;
  for (Index k = 0; k < std::ssize(aims_); ++k) {
    double const excess = problem_->inequality(k, point, {}) - aims_[k];
    if (!(excess <= 0)) sum += std::pow(excess / lengths[k], 2);
  }
  return sum;
}

void Linearisation::add_gradients(std::span<double const> weights, std::span<double> sum) const {
  for (std::size_t k = 0; k < lengths.size(); ++k) {
    for (std::size_t d = 0; d < sum.size() && weights[k] != 0 && lengths[k] < HUGE_VAL; ++d)
      sum[d] += weights[k] * lengths[k] * program.rows[k * sum.size() + d];
  }
}

std::vector<double> units_at(LocalProblem const& problem, std::span<double const> point) {
  std::vector<double> units(point.size());
  for (std::size_t d = 0; d < point.size(); ++d) units[d] = unit_at(point[d], problem.lower[d], problem.upper[d]);
  return units;
}

bool restore(LocalProblem& problem, std::vector<double>& point, Restoration const& how) {
  constexpr double least_elasticity = 1e-7, most_elasticity = 1e4;
  double elasticity = least_elasticity;
  for (int step = 0, slow_steps = 0;; ++step) {
    std::vector<double> units = units_at(problem, point);
    for (std::size_t d = 0; d < point.size() && how.holds_bounds; ++d) {
      if (point[d] == problem.lower[d] || point[d] == problem.upper[d]) units[d] = 0;
    }
    Linearisation here(problem, point, std::move(units), how.caution);
    if (here.is_on_aim || step == how.steps || slow_steps == 4) return here.is_feasible;
    double const before = here.misfit(point);
    for (;; elasticity = std::max(5 * elasticity, 1e-2)) {
      if (!(before > 0) || elasticity > most_elasticity) return here.is_feasible;
      here.program.elasticity = elasticity;
      std::vector<double> moved = here.after(solve_quadratic(here.program).step);
      double const misfit = here.misfit(moved);
      if (!(misfit < before) && (here.is_feasible || moved == point)) return here.is_feasible;
      if (!(misfit < before)) continue;
      slow_steps += misfit > 0.95 * before ? 1 : 0;
      point = std::move(moved);
      break;
    }
    elasticity = std::max(elasticity / 10, least_elasticity);
  }
}

}  // namespace quadriga::optimize::detail
