#pragma once

#include "quadriga/core/optimize/local/local_problem.hpp"
#include "quadriga/core/optimize/local/quadratic_program.hpp"

namespace quadriga::optimize::detail {

/// The bounds and inequalities round one point, linearised, with each variable in a unit of its own.
class Linearisation {
 public:
  /// A variable whose unit is 0 is held. Steps aim to stay inside each inequality by `caution` times its rounding
  /// error.
  Linearisation(LocalProblem& problem, std::vector<double> point, std::vector<double> units, double caution);

  /// The point after a step, inside the bounds and in the problem's precision.
  [[nodiscard]] std::vector<double> after(std::span<double const> step) const;

  /// The sum of the squares of the distances by which another point misses the aims, as this one's slopes measure them.
  [[nodiscard]] double misfit(std::span<double const> point) const;

  /// Adds to `sum` the inequalities' gradients, times these weights.
  void add_gradients(std::span<double const> weights, std::span<double> sum) const;

  QuadraticProgram program;
  std::vector<double> lengths;  ///< Of the gradients, by which the program's rows were divided.
  bool is_feasible = true, is_on_aim = true;

 private:
  LocalProblem* problem_;
  std::vector<double> point_, units_, aims_;
};

/// The units of the variables at a point.
[[nodiscard]] std::vector<double> units_at(LocalProblem const& problem, std::span<double const> point);

struct Restoration {
  int steps;
  bool holds_bounds;  ///< Whether a variable that is on a bound stays there.
  double caution;
};

/// Moves `point` to a feasible one nearby, by damped Newton steps of least length, and returns whether it got there.
/// It does not evaluate the objective.
bool restore(LocalProblem& problem, std::vector<double>& point, Restoration const& how);

}  // namespace quadriga::optimize::detail
