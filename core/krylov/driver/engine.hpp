// Solves with one matrix under one scaling: sets up the attempts of a plan, and goes from one to the next.
#pragma once

#include "quadriga/core/krylov/driver/problem.hpp"
#include "quadriga/core/krylov/driver/restarts.hpp"

namespace quadriga::krylov::detail {

template <class R>
class Engine final : public Procedure<R> {
 public:
  /// Throws InputError if the method does not suit the matrix.
  Engine(dense::FusedReduction& reduction, Problem<R> problem, Method method);
  Engine(Engine const&) = delete;
  Engine& operator=(Engine const&) = delete;
  ~Engine() override = default;

  /// Also sets the norm and condition of its own matrix, and the normal residual. Leaves the unit residual in the
  /// workspace.
  SolveResult solve(Task<R> const& task, History& history) override;
  Position snapshot(Vector<R> const& iterate) override;

  /// Spares the next solve its first product: the workspace has the unit residual of its x, and this is the norm.
  void take_residual(double residual) { known_residual_ = residual; }

  /// The result of a solve from there that needs no iteration.
  [[nodiscard]] SolveResult idle_result(Position const& from) { return result_of(stage_at(from), {Stop::converged}); }

  [[nodiscard]] dense::FusedReduction& reduction() { return reduction_; }
  [[nodiscard]] Problem<R> const& problem() const { return problem_; }
  [[nodiscard]] Workspace<R> const& workspace() const { return work_; }
  [[nodiscard]] double probed_norm() const { return probed_norm_; }

 private:
  /// Makes the stage ready, if it is not. Returns false if it needs an adjoint that is not to be had.
  bool prepare(Stage<R>& stage);
  /// The stage that a position names, or else the first.
  Stage<R>& stage_at(Position const& position);
  /// Runs the attempts, and leaves x and the workspace's residual at the best one's.
  Verdict attempt(System<R>& system, History& history);
  /// Keeps the first guess where it will be needed, and picks the stage to begin with.
  void begin(System<R>& system, std::optional<Resumption<R>> const& earlier);
  [[nodiscard]] SolveResult result_of(Stage<R> const& stage, Verdict const& verdict) const;

  Problem<R> problem_;
  dense::FusedReduction& reduction_;
  Workspace<R> work_;
  double probed_norm_ = 0;
  std::optional<double> known_residual_;
  std::vector<Stage<R>> stages_;
  Stage<R>* current_ = nullptr;
  System<R> const* system_ = nullptr;  ///< During a solve.
  Vector<R> guess_, best_;
};

}  // namespace quadriga::krylov::detail
