// The subproblem of sequential quadratic programming, on the host.
#pragma once

#include "quadriga/core/optimize/local/triangle.hpp"

namespace quadriga::optimize::detail {

/// Minimise |R d + q|^2 / 2, where rows d <= limits and lower <= d <= upper.
struct QuadraticProgram {
  Triangle const* model = nullptr;  ///< Null for |d|^2 / 2.
  std::vector<double> rows;         ///< One after another, each of length 1 or 0.
  std::vector<double> limits, lower, upper;
  /// If it is positive, a row may pass its limit by s, at a cost of (s / elasticity)^2 / 2.
  double elasticity = 0;
};

struct QuadraticSolution {
  std::vector<double> step;         ///< Exactly on the bounds that hold it.
  std::vector<double> multipliers;  ///< Of the rows.
};

/// Rows may repeat, oppose or depend on each other. One that contradicts those before it is passed over.
[[nodiscard]] QuadraticSolution solve_quadratic(QuadraticProgram const& program);

}  // namespace quadriga::optimize::detail
