// Conjugate gradients with one reduction an iteration (Chronopoulos and Gear, J. Comput. Appl. Math. 25, 1989).
//
// The product is taken of z, not of p. Then q = Ap follows by a recurrence, and p.Ap from the sums r.z and z.Az.
// Beside its product, an iteration reads or writes a vector 11 times, or 13 with a preconditioner. A residual is seen
// only after the next product, so that a cycle takes one product more than it has iterations.
#include "quadriga/core/krylov/methods/cg_scalars.hpp"

namespace quadriga::krylov::detail {
namespace {

template <class R>
struct SingleReductionCg {
  using Scalars = CgScalars;
  Workspace<R> work;
  Vector<R> preconditioned, direction_product;

  explicit SingleReductionCg(Workspace<R> const& workspace)
      : work(workspace),
        preconditioned(work.preconditioned(work.residual)),
        direction_product(work.another("quadriga::krylov::direction_product"_label)) {}

  void iterate(Recurrence<Scalars>& recurrence) const {
    Vector<R> const x = work.correction, r = work.residual, z = preconditioned, w = work.product;
    Vector<R> const p = work.direction, q = direction_product;
    Index const n = length(x);

    if (work.precondition) work.precondition(r, z);
    work.a(z, w);
    recurrence.template reduce<3>(
        "quadriga::krylov::cg_sums"_label, n,
        QUADRIGA_LAMBDA(Scalars const& s, Index i, dense::Sums<3>& sums) {
          double const descent = s.scales.m * z(i);
          sums[0] += double(r(i)) * r(i);
          sums[1] += r(i) * descent;
          sums[2] += descent * (s.scales.both() * w(i));
        },
        QUADRIGA_LAMBDA(Scalars & s, dense::Sums<3> const& sums, Control& control) { s.turn_and_step(sums, control); });

    recurrence.update(
        "quadriga::krylov::cg_advance_all"_label, n, QUADRIGA_LAMBDA(Scalars const& s, Index i) {
          double const direction = s.scales.m * z(i) + s.beta * p(i);
          double const product = s.scales.both() * w(i) + s.beta * q(i);
          double const solution = x(i), residual = r(i);
          p(i) = R(direction);
          q(i) = R(product);
          x(i) = R(solution + s.alpha * direction);
          r(i) = R(residual - s.alpha * product);
        });
  }

  CycleResult run(CycleTask const& task, Recurrence<Scalars>& recurrence, Monitor& monitor) const {
    for (auto const& vector : std::array{work.correction, work.direction, direction_product}) zero(work.exec(), vector);
    return recurrence.run(task, {.scales = task.scales}, monitor);
  }
};

}  // namespace

template <class R>
std::unique_ptr<Cycle<R>> make_single_reduction_cg(Workspace<R> const& workspace) {
  return std::make_unique<RecurrentCycle<R, SingleReductionCg<R>>>(workspace);
}

template std::unique_ptr<Cycle<float>> make_single_reduction_cg(Workspace<float> const&);
template std::unique_ptr<Cycle<double>> make_single_reduction_cg(Workspace<double> const&);

}  // namespace quadriga::krylov::detail
