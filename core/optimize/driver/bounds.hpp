#pragma once

#include <vector>

#include "quadriga/core/runtime/index.hpp"

namespace quadriga::optimize {

inline constexpr Index most_variables = 10'000'000;

/// The range of each variable, both ends included. Equal ends hold a variable fixed.
struct Bounds {
  std::vector<double> lower, upper;
  std::vector<Index> integers = {};  ///< The variables, from 0, that take only whole values.

  [[nodiscard]] Index dimension() const { return static_cast<Index>(lower.size()); }
};

}  // namespace quadriga::optimize
