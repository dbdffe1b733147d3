// Local refinement of points, on the device.
#pragma once

#include <memory>

#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/optimize/driver/engine.hpp"
#include "quadriga/core/optimize/formula/constraints.hpp"
#include "quadriga/core/optimize/local/triangle.hpp"
#include "quadriga/core/optimize/methods/box.hpp"
#include "quadriga/core/runtime/context.hpp"

namespace quadriga::optimize::detail {

/// Evaluations on this rank, counted in device memory.
struct Counts {
  std::uint64_t relaxing, invalid;

  KOKKOS_INLINE_FUNCTION void add(Counts const& more) {
    device::atomic_add(&relaxing, more.relaxing);
    if (more.invalid > 0) device::atomic_add(&invalid, more.invalid);
  }
};

/// For an objective that would otherwise read past its points.
template <class T>
void require_dimension(Points<T> const& points, Index dimension) {
  if (points.dimension == dimension) return;
  throw InputError("the objective has " + std::to_string(dimension) + " variables, but there are bounds for " +
                   std::to_string(points.dimension));
}

template <class T>
struct Relaxation {
  Points<T> points;
  Side<T> const* box;
  Index evaluations;    ///< The most for each point. A gradient or Jacobian counts as one.
  bool thorough;        ///< Whether to go on until rounding ends it, or only until the minimum can be told from others.
  Counts* counts;       ///< Are added to.
  T* values = nullptr;  ///< If it is not null, a method for any objective leaves there the value of each point.
};

template <class T>
class Relaxer {
 public:
  virtual ~Relaxer() = default;

  [[nodiscard]] virtual Effort effort() const = 0;

  /// Moves each point downhill inside the box, and holds its integer variables. What becomes of a point, and what that
  /// costs, depends on that point alone. May wait for the device, but does not communicate.
  virtual void relax(Exec const& exec, Relaxation<T> const& work) const = 0;
};

/// An objective that knows how to relax its own points derives from this too.
template <class T>
class Structured : public Relaxer<T> {
 public:
  [[nodiscard]] virtual Advice advice() const = 0;
};

/// An objective that is a sum of squares derives from this too.
class SumOfSquares {
 public:
  virtual ~SumOfSquares() = default;

  struct Residuals {
    Triangle triangle;
    double squares;
  };

  /// Its residuals at a point on the host, linearised in `variables`. Waits for the device.
  [[nodiscard]] virtual Residuals linearise(Exec const& exec, std::span<double const> point,
                                            std::span<Index const> variables) const = 0;
};

/// A problem on the device.
template <class T>
struct Problem {
  Context const* context;
  Objective<T> const *objective, *violation;
  Vector<Side<T>> box;
  double sign;  ///< -1 to maximise.
  Advice advice;

  [[nodiscard]] int dimension() const { return static_cast<int>(box.size()); }

  /// Asynchronous. Without constraints, `violations` is left alone.
  void score(Points<T> const& points, T* values, T* violations) const {
    if (points.count == 0) return;
    objective->score(context->exec(), points, Vector<T>(values, points.count));
    if (violation != nullptr) violation->score(context->exec(), points, Vector<T>(violations, points.count));
  }
};

/// The quasi-Newton method that works on any objective. Refers to `problem`.
template <class T>
[[nodiscard]] std::unique_ptr<Relaxer<T>> make_quasi_newton(Problem<T> const& problem);

/// Sequential quadratic programming, which follows constraints, and takes an ill-conditioned sum of squares to its
/// minimum. Its matrices are dense, and it keeps to the problem's whole box. Refers to both arguments.
template <class T>
[[nodiscard]] std::unique_ptr<Relaxer<T>> make_sqp(Problem<T> const& problem, std::span<Inequality const> inequalities);

}  // namespace quadriga::optimize::detail
