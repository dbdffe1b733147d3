#pragma once

#include "apps/common/checkpoints.hpp"
#include "apps/solve/load.hpp"
#include "apps/solve/report.hpp"
#include "quadriga/core/krylov/solver.hpp"

namespace quadriga::app {

/// The solves of one run, one right-hand side after another, and their checkpoints. T is any Scalar. All is collective.
template <class T>
class Solves {
 public:
  using W = Wide<T>;

  /// Allocates the solutions, and reads the checkpoint if the run goes on from one. Refers to `systems`, whose matrix
  /// it needs only here.
  Solves(Job& job, Request const& request, Systems<W> const& systems);

  /// Returns false if the run stopped with a checkpoint.
  bool run(krylov::Solver<T>& solver, krylov::Operator<W> const& exact);

  [[nodiscard]] Solved const& solved() const { return solved_; }
  [[nodiscard]] std::vector<Vector<W>> solutions() const;

 private:
  void restore(io::Hdf5Object const& checkpoint, Partition const& shares);
  void solve(std::size_t k, krylov::Solver<T>& solver, krylov::Operator<W> const& exact);
  bool save(std::size_t current);

  Job& job_;
  Request const& request_;
  Systems<W> const& systems_;
  Checkpoints checkpoints_;
  std::vector<Vector<T>> x_;
  std::vector<krylov::Position> positions_;
  std::optional<std::size_t> resumed_at_;  ///< The system that was being solved. Those before it are checked again.
  Solved solved_;
};

}  // namespace quadriga::app
