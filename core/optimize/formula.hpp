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

 private:
  Vector<detail::Instruction> code_;
  int dimension_;
};

}  // namespace quadriga::optimize
