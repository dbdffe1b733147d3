#pragma once

#include "quadriga/core/optimize/expression.hpp"
#include "quadriga/core/optimize/objective.hpp"

namespace quadriga::optimize {

/// An Expression::objective or Expression::violation on the device. The arithmetic is in double precision.
template <class T>
class Formula final : public Objective<T> {
 public:
  Formula(Exec const& exec, Expression const& expression);

  void score(Exec const& exec, Points<T> const& points, Vector<T> const& values) const override;
  [[nodiscard]] bool replayable() const override { return true; }

  /// Those of a violation, which local refinement follows.
  [[nodiscard]] std::span<detail::Inequality const> inequalities() const { return inequalities_; }

 private:
  Vector<detail::Instruction> code_;
  std::vector<detail::Inequality> inequalities_;
  int dimension_;
};

}  // namespace quadriga::optimize
