#pragma once

#include <utility>

#include "quadriga/core/optimize/objective.hpp"

namespace quadriga::optimize {

/// One point of a batch, as a kernel sees it.
template <class T>
struct Candidate {
  T const* data;
  Index dimension, stride;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION T operator[](Index coordinate) const { return data[coordinate * stride]; }
};

/// An objective from a device functor or KOKKOS_LAMBDA that takes a Candidate<T> and returns its value.
template <class T, class Function>
class FunctorObjective final : public Objective<T> {
 public:
  explicit FunctorObjective(Function function) : function_(std::move(function)) {}

  void score(Exec const& exec, Points<T> const& points, Vector<T> const& values) const override {
    Kokkos::parallel_for("quadriga::optimize::score_functor"_label, range(exec, points.count),
                         Kernel{function_, points, values.data()});
  }
  [[nodiscard]] bool replayable() const override { return true; }

  struct Kernel {
    KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
      values[i] = static_cast<T>(function(Candidate<T>{&points(i, 0), points.dimension, points.coordinate_stride}));
    }
    Function function;
    Points<T> points;
    T* values;
  };

 private:
  Function function_;
};

template <class T = double, class Function>
[[nodiscard]] FunctorObjective<T, Function> make_objective(Function function) {
  return FunctorObjective<T, Function>(std::move(function));
}

}  // namespace quadriga::optimize
