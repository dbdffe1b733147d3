// What local refinement on the host asks of a problem.
#pragma once

#include <optional>

#include "quadriga/core/optimize/driver/fitness.hpp"
#include "quadriga/core/optimize/formula/constraints.hpp"
#include "quadriga/core/optimize/local/triangle.hpp"

namespace quadriga::optimize::detail {

/// A problem in those of its variables that may move.
class LocalProblem {
 public:
  virtual ~LocalProblem() = default;

  struct Score {
    Fitness fitness;
    double value;  ///< To be minimised.
  };

  /// One evaluation. Its fitness has the last word on what is feasible.
  virtual Score score(std::span<double const> point) = 0;

  /// Takes gradient_cost evaluations. `value` is that of the point.
  virtual std::vector<double> gradient(std::span<double const> point, double value) = 0;

  /// For a sum of squares, in place of gradient(): its linearised residuals.
  virtual Triangle residuals(std::span<double const> point) = 0;

  /// The value of one of the inequalities, and its derivatives unless `slopes` is empty. It counts as no evaluation.
  virtual double inequality(Index which, std::span<double const> point, std::span<double> slopes) = 0;

  std::vector<double> lower, upper;
  std::span<Inequality const> inequalities;
  Index gradient_cost = 1;
  bool is_sum_of_squares = false;
  bool single = false;  ///< Whether points are in single precision.
};

}  // namespace quadriga::optimize::detail
