// The bounds and constraints on which a point lies, on the host.
#pragma once

#include "quadriga/core/optimize/driver/bounds.hpp"
#include "quadriga/core/optimize/expression.hpp"

namespace quadriga::optimize {

struct ActiveBound {
  Index variable;  ///< From 0.
  bool is_upper;
};

/// Those of fixed variables are left out.
[[nodiscard]] std::vector<ActiveBound> active_bounds(Bounds const& bounds, std::span<double const> point);

/// The text of each comparison of an Expression::violation that is an equality, or has no room left at `point`.
[[nodiscard]] std::vector<std::string> active_constraints(Expression const& violation, Bounds const& bounds,
                                                          std::span<double const> point);

}  // namespace quadriga::optimize
