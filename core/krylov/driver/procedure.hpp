// What the driver asks of a way to solve, be that a plan of methods or a refinement around one.
#pragma once

#include <optional>

#include "quadriga/core/krylov/methods/history.hpp"

namespace quadriga::krylov::detail {

/// A matrix and a right-hand side b. All is collective.
template <class R>
class Equations {
 public:
  explicit Equations(double norm_of_b) : b_norm(norm_of_b) {}
  virtual ~Equations() = default;

  /// Sets r to b - Ax divided by its norm, and returns that norm.
  virtual double residual(Vector<R> const& x, Vector<R> const& r) const = 0;

  /// Sets a number for each element of b to its magnitude.
  virtual void sizes_of_b(Vector<double> const& sizes) const = 0;

  double b_norm;
};

/// Equations that the solver has set itself. It refers to `a`.
template <class R>
class OwnEquations final : public Equations<R> {
 public:
  OwnEquations(dense::FusedReduction& reduction, Map<R> const& a, Vector<R> const& b)
      : Equations<R>(dense::norm(reduction, b)), reduction_(&reduction), a_(&a), b_(b) {}

  double residual(Vector<R> const& x, Vector<R> const& r) const override {
    (*a_)(x, r);
    dense::axpby(reduction_->exec(), 1, b_, -1, r);
    return dense::normalise_evenly(*reduction_, r);
  }
  void sizes_of_b(Vector<double> const& sizes) const override {
    dense::take_magnitudes<R>(reduction_->exec(), b_, sizes);
  }

 private:
  dense::FusedReduction* reduction_;
  Map<R> const* a_;
  Vector<R> b_;
};

template <class R>
struct Resumption {
  Position from;
  ConstVector<R> guess;  ///< Empty for zeros.
};

template <class R>
struct Task {
  Equations<R> const& equations;
  Vector<R> x;
  double tolerance;  ///< For |b - Ax|.
  double ls_tol;
  std::optional<Resumption<R>> earlier = {};
};

/// Whether x meets the tolerance, or comes as near to it as rounding allows.
[[nodiscard]] inline bool is_solved(SolveResult const& result) {
  return result.stop == Stop::converged || result.cause == Cause::rounding;
}

/// Whether it does, or is a least-squares solution.
[[nodiscard]] inline bool is_settled(SolveResult const& result) {
  return is_solved(result) || result.stop == Stop::least_squares;
}

template <class R>
class Procedure {
 public:
  virtual ~Procedure() = default;

  /// Improves the task's x. Sets the result's verdict, its method and `residual_norm`.
  virtual SolveResult solve(Task<R> const& task, History& history) = 0;

  /// While the history's pause is asked, gives the iterate, and which method is running.
  virtual Position snapshot(Vector<R> const& iterate) = 0;
};

}  // namespace quadriga::krylov::detail
