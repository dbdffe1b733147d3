// Pipelined conjugate gradients (Ghysels and Vanroose, Parallel Computing 40, 2014).
//
// An iteration has one reduction, and that is under way while the preconditioner and the matrix are applied. For this,
// z = M^-1 r and w = Az follow by recurrences too. Beside its product, an iteration reads or writes a vector 15 times,
// or 21 with a preconditioner. The recurrences drift sooner than plain CG's, which the restart from a recomputed
// residual makes good.
#include "quadriga/core/krylov/methods/cg_scalars.hpp"

namespace quadriga::krylov::detail {
namespace {

template <class R>
struct PipelinedCg {
  using Scalars = CgScalars;
  Workspace<R> work;
  Vector<R> preconditioned, preconditioned_product;  ///< z and w, of which only w has been scaled.
  Vector<R> ahead;                                   ///< M^-1 w, whose product with A is the workspace's.
  Vector<R> change_of_r, change_of_z, change_of_w;   ///< What a unit step along the direction takes off each.

  explicit PipelinedCg(Workspace<R> const& workspace)
      : work(workspace),
        preconditioned(work.preconditioned(work.residual)),
        preconditioned_product(work.another("quadriga::krylov::preconditioned_product"_label)),
        ahead(work.preconditioned(preconditioned_product)),
        change_of_r(work.another("quadriga::krylov::direction_product"_label)),
        change_of_z(work.preconditioned(change_of_r)),
        change_of_w(work.another("quadriga::krylov::direction_product"_label)) {}

  void iterate(Recurrence<Scalars>& recurrence) const {
    Vector<R> const x = work.correction, r = work.residual, z = preconditioned, w = preconditioned_product, m = ahead;
    Vector<R> const p = work.direction, dr = change_of_r, dz = change_of_z, dw = change_of_w, product = work.product;
    Index const n = length(x);
    bool const has_m = bool(work.precondition);

    recurrence.template reduce<3>(
        "quadriga::krylov::cg_sums"_label, n,
        QUADRIGA_LAMBDA(Scalars const& s, Index i, dense::Sums<3>& sums) {
          double const descent = s.scales.m * z(i);
          sums[0] += double(r(i)) * r(i);
          sums[1] += r(i) * descent;
          sums[2] += descent * w(i);
        },
        QUADRIGA_LAMBDA(Scalars & s, dense::Sums<3> const& sums, Control& control) { s.turn_and_step(sums, control); },
        [&] {
          if (has_m) work.precondition(w, m);
          work.a(m, work.product);
        });

    recurrence.update(
        "quadriga::krylov::cg_advance_all"_label, n, QUADRIGA_LAMBDA(Scalars const& s, Index i) {
          double const direction = s.scales.m * z(i) + s.beta * p(i);
          double const of_r = w(i) + s.beta * dr(i), of_w = s.scales.both() * product(i) + s.beta * dw(i);
          if (has_m) {
            double const of_z = m(i) + s.beta * dz(i);
            dz(i) = R(of_z);
            z(i) = R(z(i) - s.alpha * of_z);
          }
          p(i) = R(direction);
          dr(i) = R(of_r);
          dw(i) = R(of_w);
          x(i) = R(x(i) + s.alpha * direction);
          r(i) = R(r(i) - s.alpha * of_r);
          w(i) = R(w(i) - s.alpha * of_w);
        });
  }

  CycleResult run(CycleTask const& task, Recurrence<Scalars>& recurrence, Monitor& monitor) const {
    for (auto const& vector : std::array{work.correction, work.direction, change_of_r, change_of_z, change_of_w})
      zero(work.exec(), vector);
    if (work.precondition) work.precondition(work.residual, preconditioned);
    work.a(preconditioned, work.product);
    dense::axpby(work.exec(), task.scales.both(), work.product, 0, preconditioned_product);
    return recurrence.run(task, {.scales = task.scales}, monitor);
  }
};

}  // namespace

template <class R>
std::unique_ptr<Cycle<R>> make_pipelined_cg(Workspace<R> const& workspace) {
  return std::make_unique<RecurrentCycle<R, PipelinedCg<R>>>(workspace);
}

template std::unique_ptr<Cycle<float>> make_pipelined_cg(Workspace<float> const&);
template std::unique_ptr<Cycle<double>> make_pipelined_cg(Workspace<double> const&);

}  // namespace quadriga::krylov::detail
