#pragma once

#include "quadriga/core/krylov/driver/checks.hpp"
#include "quadriga/core/krylov/driver/refinement.hpp"

namespace quadriga::krylov::detail {

/// The two steps to the shortest least-squares solution of a badly scaled system, in the units that it was given in.
///
/// Scaling rows changes which x fits best, and scaling columns which is shortest. So each step scales only the other
/// side. If that leaves the matrix ill-conditioned, the step solves an augmented system, in which the weights are a
/// diagonal block and so can be equilibrated too (Bjorck, BIT 7, 1967).
///
/// A step starts from `guess`, and changes the task's x only if it succeeds.
template <class R>
class Pseudoinverse {
 public:
  /// Units that differ by no more than this hide no singular value that matters.
  static constexpr double mild_spread = 0x1p22;

  /// `method` is LSQR or LSMR.
  Pseudoinverse(dense::FusedReduction& reduction, Problem<R> const& problem, Equilibration units, Method method);

  /// Finds an x that minimises |b - Ax|.
  SolveResult fit(Task<R> const& task, ConstVector<R> const& guess, History& history);

  /// Finds the x that is nearest to the guess, of those that have the same Ax as the task's.
  SolveResult shorten(Task<R> const& task, ConstVector<R> const& guess, History& history);

 private:
  /// With the columns scaled, or the rows, unless that does not do.
  Refinement<R>* one_sided(bool columns, History& history);

  /// Solves (alpha I, B; B^H, 0) z = b, where B is A if `fitting` and otherwise A^H. `given` is the part of b that has
  /// A's rows, and the other part is zero. Adds the part of z that has A's columns to `x`.
  SolveResult solve_augmented(bool fitting, Vector<R> const& given, Vector<R> const& x, double ls_tol,
                              History& history);

  struct Side {
    bool tried = false;
    std::optional<Refinement<R>> scaled;
  };

  dense::FusedReduction& reduction_;
  Problem<R> problem_;
  Equilibration units_;
  Method method_;
  Side fitting_, shortening_;
  Vector<R> trial_, target_;
};

}  // namespace quadriga::krylov::detail
