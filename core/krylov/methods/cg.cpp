// Conjugate gradients (Hestenes and Stiefel, J. Res. Nat. Bur. Standards 49, 1952).
// Beside its product, an iteration reads or writes a vector 10 times, or 12 with a preconditioner. It has two
// reductions.
#include "quadriga/core/krylov/methods/cg_scalars.hpp"

namespace quadriga::krylov::detail {
namespace {

template <class R>
struct Cg {
  using Scalars = CgScalars;
  Workspace<R> work;

  explicit Cg(Workspace<R> const& workspace) : work(workspace) {}

  void iterate(Recurrence<Scalars>& recurrence) const {
    Vector<R> const x = work.correction, r = work.residual, p = work.direction, q = work.product;
    Vector<R> const z = work.precondition ? q : r;  // q is spent by the time that z is made.
    Index const n = length(x);

    work.a(p, q);
    recurrence.template reduce<1>(
        "quadriga::krylov::cg_curvature"_label, n,
        QUADRIGA_LAMBDA(Scalars const& s, Index i, dense::Sums<1>& sums) { sums[0] += p(i) * (s.scales.a * q(i)); },
        QUADRIGA_LAMBDA(Scalars & s, dense::Sums<1> const& sums, Control& control) { s.step(sums[0], control); });

    if (work.precondition) {
      recurrence.update(
          "quadriga::krylov::cg_residual"_label, n,
          QUADRIGA_LAMBDA(Scalars const& s, Index i) { r(i) = R(r(i) - s.alpha * (s.scales.a * q(i))); });
      work.precondition(r, z);
      recurrence.template reduce<2>(
          "quadriga::krylov::cg_measure"_label, n,
          QUADRIGA_LAMBDA(Scalars const& s, Index i, dense::Sums<2>& sums) {
            sums[0] += r(i) * (s.scales.m * z(i));
            sums[1] += double(r(i)) * r(i);
          },
          QUADRIGA_LAMBDA(Scalars & s, dense::Sums<2> const& sums, Control& control) {
            s.turn(sums[0]);
            control.count(math::sqrt(sums[1]));
          });
    } else {
      recurrence.template reduce<1>(
          "quadriga::krylov::cg_residual"_label, n,
          QUADRIGA_LAMBDA(Scalars const& s, Index i, dense::Sums<1>& sums) {
            double const next = r(i) - s.alpha * (s.scales.a * q(i));
            r(i) = R(next);
            sums[0] += next * next;
          },
          QUADRIGA_LAMBDA(Scalars & s, dense::Sums<1> const& sums, Control& control) {
            s.turn(sums[0]);
            control.count(math::sqrt(sums[0]));
          });
    }

    recurrence.update(
        "quadriga::krylov::cg_advance"_label, n, QUADRIGA_LAMBDA(Scalars const& s, Index i) {
          double const direction = p(i), solution = x(i), descent = s.scales.m * z(i);
          x(i) = R(solution + s.alpha * direction);
          p(i) = R(descent + s.beta * direction);
        });
  }

  CycleResult run(CycleTask const& task, Recurrence<Scalars>& recurrence, Monitor& monitor) const {
    zero(work.exec(), work.correction);
    if (work.precondition) work.precondition(work.residual, work.product);
    dense::axpby(work.exec(), task.scales.m, work.precondition ? work.product : work.residual, 0, work.direction);
    Scalars start{.scales = task.scales};
    start.turn(work.precondition ? dense::dot(*work.reduction, work.residual, work.direction) : 1);
    return recurrence.run(task, start, monitor);
  }
};

}  // namespace

template <class R>
std::unique_ptr<Cycle<R>> make_cg(Workspace<R> const& workspace) {
  return std::make_unique<RecurrentCycle<R, Cg<R>>>(workspace);
}

template std::unique_ptr<Cycle<float>> make_cg(Workspace<float> const&);
template std::unique_ptr<Cycle<double>> make_cg(Workspace<double> const&);

}  // namespace quadriga::krylov::detail
