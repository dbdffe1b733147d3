// Walks over a formula's tree, on the host. They share no code with the kernels.
#pragma once

#include <array>
#include <span>

#include "quadriga/core/optimize/formula/syntax.hpp"

namespace quadriga::optimize::detail {

[[nodiscard]] double apply_plainly(Call call, double a, double b = 0);

/// Evaluates a tree in double precision.
struct Walk {
  std::span<double const> variables = {}, columns = {};
  /// If it is not 0, every inexact result is off by a few units in the last place, at random from this seed.
  std::uint64_t noise = 0;
  std::array<double, deepest_sums> counters = {};

  double value(Node const& node);

 private:
  double whole(Node const& node);
  double disturbed(double result);
};

[[nodiscard]] bool mentions(Node const& node, Node::Kind kind);

}  // namespace quadriga::optimize::detail
