#pragma once

#include "quadriga/core/krylov/driver/engine.hpp"
#include "quadriga/core/krylov/driver/equilibration.hpp"

namespace quadriga::krylov::detail {

/// Iterative refinement for a badly scaled system: each correction is solved for with a scaled matrix, and x is judged
/// in a way that no units can fool. Beside |r| meeting the task's tolerance, r must be as small beside b once each row
/// is divided by its own terms, (|A| |x| + |b|)_i.
///
/// It stops with Cause::rounding if only rounding errors are left, and with Stop::least_squares if the scaled system
/// has no solution. x is then the least-squares solution only if the rows are not scaled.
template <class R>
class Refinement final : public Procedure<R> {
 public:
  /// `units` are the matrix's, and `scaling` is what the methods see it under.
  Refinement(dense::FusedReduction& reduction, Problem<R> problem, Equilibration units, Scaling scaling, Method method);

  SolveResult solve(Task<R> const& task, History& history) override;
  Position snapshot(Vector<R> const& iterate) override;

  /// Whether the task's x needs no refinement.
  [[nodiscard]] bool accepts(Task<R> const& task) { return measure(task).shortfall <= 1; }

  /// For the scaled matrix. It is made on first use.
  [[nodiscard]] Engine<R>& engine();
  [[nodiscard]] Scaling const& scaling() const { return scaling_; }

 private:
  struct Errors {
    double residual;
    double shortfall;  ///< By what factor the tests are missed.
  };

  /// Leaves the unit residual in `b_`, and its terms in `terms_`.
  Errors measure(Task<R> const& task);

  /// Turns that residual into the right-hand side of a correction. Returns its norm, and that of its rows' terms.
  std::pair<double, double> pose_correction(Task<R> const& task, double residual, double noise);

  /// Turns the scaled correction `d` into the corrected x. Returns whether that is finite.
  bool add_x(Vector<R> const& d);

  dense::FusedReduction& reduction_;
  Problem<R> problem_;
  Equilibration units_;
  Scaling scaling_;
  Method method_;
  std::optional<Engine<R>> engine_;
  Vector<R> x_, b_, d_;
  Vector<double> x_sizes_, row_sizes_, terms_;
  double weight_ = 0;  ///< Of the correction that is being solved for.
};

}  // namespace quadriga::krylov::detail
