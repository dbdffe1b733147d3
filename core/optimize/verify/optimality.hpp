// A check that a point is a local minimum, on the host. It shares no code with local refinement.
#pragma once

#include <functional>

#include "quadriga/core/optimize/driver/bounds.hpp"
#include "quadriga/core/optimize/expression.hpp"

namespace quadriga::optimize {

struct Neighbourhood {
  Bounds const& bounds;
  Expression const* violation = nullptr;
  std::span<double const> direction = {};  ///< A further step to try, such as a fit's Uncertainty::correction.
  double tolerance = 1e-6;                 ///< A gain of less than this part of the value is none.
};

/// The best of the feasible points near `point` if that is clearly lower, and otherwise nothing. It steps along up to
/// 200 variables, and projects each step back on to the constraints.
[[nodiscard]] std::optional<std::vector<double>> better_neighbour(
    std::function<double(std::span<double const>)> const& objective, std::span<double const> point, double value,
    Neighbourhood const& neighbourhood);

}  // namespace quadriga::optimize
