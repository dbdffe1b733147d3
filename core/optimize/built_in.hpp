#pragma once

#include "quadriga/core/optimize/objective.hpp"
#include "quadriga/core/optimize/objectives/landscape.hpp"

namespace quadriga::optimize {

/// A built-in function on the device.
template <class T>
class BuiltIn final : public Objective<T> {
 public:
  BuiltIn(Exec const& exec, Landscape const& landscape);

  void score(Exec const& exec, Points<T> const& points, Vector<T> const& values) const override;
  [[nodiscard]] bool replayable() const override { return true; }

 private:
  Function function_;
  Vector<T> optimum_, rotation_, weights_;
};

}  // namespace quadriga::optimize
