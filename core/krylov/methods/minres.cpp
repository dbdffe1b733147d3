// MINRES (Paige and Saunders, SIAM J. Numer. Anal. 12, 1975).
//
// The iterate is x = D t with D = V R^-1, whose columns follow by a three-term recurrence. Each A d has norm 1, so a
// very long d is a null vector. The iterate has run far along the null space by then, and is given up.
//
// Beside its product, an iteration reads or writes a vector 17 times, and has two reductions.
#include "quadriga/core/krylov/methods/lanczos.hpp"

namespace quadriga::krylov::detail {
namespace {

struct MinresScalars : LanczosScalars {
  TriangularColumn column = {};
  InverseNorm inverse = {};

  KOKKOS_INLINE_FUNCTION void take(TriangularColumn const& next, double residual, Control& control) {
    column = next;
    inverse.append(column.epsilon, column.delta, column.gamma);
    if (inverse.w_w * control.task.null_tolerance * control.task.null_tolerance < 1) {
      control.inverse_gain = inverse.estimate();
    } else {
      control.end = CycleEnd::null_vector;
      control.inverse_gain = 0;
      column.gamma = 1;
      residual = 1;
    }
    control.count(residual);
  }
};

template <class R>
struct Minres {
  using Scalars = MinresScalars;
  Workspace<R> work;
  Lanczos<R> lanczos;
  Vector<R> previous_direction;

  explicit Minres(Workspace<R> const& workspace)
      : work(workspace),
        lanczos(work),
        previous_direction(work.another("quadriga::krylov::previous_direction"_label)) {}

  void iterate(Recurrence<Scalars>& recurrence) {
    Vector<R> const x = work.correction, d = work.direction, d1 = previous_direction;
    LanczosVectors<R> const basis = lanczos.vectors();

    lanczos.extend(recurrence);
    recurrence.update(
        "quadriga::krylov::minres_advance"_label, length(x), QUADRIGA_LAMBDA(Scalars const& s, Index i) {
          double const solution = x(i), one_back = d(i), two_back = d1(i);
          double const newest =
              (basis.advance(s, i) - s.column.delta * one_back - s.column.epsilon * two_back) * (1 / s.column.gamma);
          d1(i) = R(one_back);
          d(i) = R(newest);
          x(i) = R(solution + s.column.tau * newest);
        });
  }

  CycleResult run(CycleTask const& task, Recurrence<Scalars>& recurrence, Monitor& monitor) {
    for (auto const& vector : std::array{work.correction, work.direction, previous_direction})
      zero(work.exec(), vector);
    std::optional<LanczosScalars> const start = lanczos.start(task.scales);
    if (!start) return {CycleEnd::indefinite_precond};
    CycleResult const result = recurrence.run(task, {*start}, monitor);
    if (result.end == CycleEnd::null_vector) zero(work.exec(), work.correction);
    return result;
  }
};

}  // namespace

template <class R>
std::unique_ptr<Cycle<R>> make_minres(Workspace<R> const& workspace) {
  return std::make_unique<RecurrentCycle<R, Minres<R>>>(workspace);
}

template std::unique_ptr<Cycle<float>> make_minres(Workspace<float> const&);
template std::unique_ptr<Cycle<double>> make_minres(Workspace<double> const&);

}  // namespace quadriga::krylov::detail
