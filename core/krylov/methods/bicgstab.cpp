// BiCGStab (van der Vorst, SIAM J. Sci. Stat. Comput. 13, 1992), preconditioned from the right.
//
// An iteration has two products and three reductions. When a divisor vanishes the cycle ends, and the next one has a
// random shadow residual, where the first has the residual itself.
#include "quadriga/core/krylov/methods/recurrence.hpp"

namespace quadriga::krylov::detail {
namespace {

template <class T>
struct Bicgstab {
  using R = RealOf<T>;
  using W = Wide<T>;

  struct Scalars {
    Scales scales;
    W rho;  ///< shadow.r
    W alpha = 0, omega = 0, beta = 0;
  };

  Workspace<R> work;
  Vector<R> shadow_residual, second_product, preconditioned_direction, preconditioned_residual;

  explicit Bicgstab(Workspace<R> const& workspace)
      : work(workspace),
        shadow_residual(work.another("quadriga::krylov::shadow_residual"_label)),
        second_product(work.another("quadriga::krylov::second_product"_label)),
        preconditioned_direction(work.preconditioned(work.direction)),
        preconditioned_residual(work.preconditioned(work.residual)) {}

  void iterate(Recurrence<Scalars>& recurrence) const {
    using Pair = dense::Sums<parts<T> + 1>;  // A sum of type W, and a real one.
    constexpr double roundoff = std::numeric_limits<R>::epsilon();
    Vector<T> const x = viewed_as<T>(work.correction), r = viewed_as<T>(work.residual),
                    p = viewed_as<T>(work.direction);
    Vector<T> const y = viewed_as<T>(preconditioned_direction), z = viewed_as<T>(preconditioned_residual);
    Vector<T> const v = viewed_as<T>(work.product), t = viewed_as<T>(second_product);
    Vector<T> const shadow = viewed_as<T>(shadow_residual);
    Index const n = length(x);

    if (work.precondition) work.precondition(work.direction, preconditioned_direction);
    work.a(preconditioned_direction, work.product);
    recurrence.template reduce<parts<T> + 1>(
        "quadriga::krylov::bicgstab_alpha"_label, n,
        QUADRIGA_LAMBDA(Scalars const& s, Index i, Pair& sums) {
          W const product = s.scales.both() * W(v(i));
          sums.add(0, conjugate(W(shadow(i))) * product);
          sums[parts<T>] += squared_magnitude(product);
        },
        QUADRIGA_LAMBDA(Scalars & s, Pair const& sums, Control& control) {
          W const divisor = sums.template get<W>(0);
          if (!(magnitude(divisor) > roundoff * math::sqrt(sums[parts<T>])))
            return control.abandon(CycleEnd::lost_direction);
          s.alpha = s.rho / divisor;
        });
    recurrence.update(
        "quadriga::krylov::bicgstab_half_step"_label, n,
        QUADRIGA_LAMBDA(Scalars const& s, Index i) { r(i) = T(W(r(i)) - s.alpha * (s.scales.both() * W(v(i)))); });

    if (work.precondition) work.precondition(work.residual, preconditioned_residual);
    work.a(preconditioned_residual, second_product);
    recurrence.template reduce<parts<T> + 1>(
        "quadriga::krylov::bicgstab_omega"_label, n,
        QUADRIGA_LAMBDA(Scalars const& s, Index i, Pair& sums) {
          W const product = s.scales.both() * W(t(i));
          sums.add(0, conjugate(product) * W(r(i)));
          sums[parts<T>] += squared_magnitude(product);
        },
        QUADRIGA_LAMBDA(Scalars & s, Pair const& sums, Control&) {
          s.omega = sums[parts<T>] > 0 ? sums.template get<W>(0) / sums[parts<T>] : W(0);
        });

    recurrence.template reduce<parts<T> + 1>(
        "quadriga::krylov::bicgstab_step"_label, n,
        QUADRIGA_LAMBDA(Scalars const& s, Index i, Pair& sums) {
          W const solution = W(x(i)) + s.alpha * (s.scales.m * W(y(i))) + s.omega * (s.scales.m * W(z(i)));
          W const residual = W(r(i)) - s.omega * (s.scales.both() * W(t(i)));
          sums.add(0, conjugate(W(shadow(i))) * residual);
          sums[parts<T>] += squared_magnitude(residual);
          x(i) = T(solution);
          r(i) = T(residual);
        },
        QUADRIGA_LAMBDA(Scalars & s, Pair const& sums, Control& control) {
          W const rho = sums.template get<W>(0);
          double const residual = math::sqrt(sums[parts<T>]);
          control.count(residual);
          if (control.end != CycleEnd::running) return;
          bool const lost = magnitude(rho) <= roundoff * roundoff * residual || magnitude(s.omega) <= roundoff;
          if (lost || residual * roundoff > 1) return control.abandon(CycleEnd::lost_direction);
          s.beta = rho / s.rho * (s.alpha / s.omega);
          s.rho = rho;
        });
    recurrence.update(
        "quadriga::krylov::bicgstab_turn"_label, n, QUADRIGA_LAMBDA(Scalars const& s, Index i) {
          p(i) = T(W(r(i)) + s.beta * (W(p(i)) - s.omega * (s.scales.both() * W(v(i)))));
        });
  }

  CycleResult run(CycleTask const& task, Recurrence<Scalars>& recurrence, Monitor& monitor) const {
    zero(work.exec(), work.correction);
    copy(work.exec(), work.direction, work.residual);
    if (task.number == 0) {
      copy(work.exec(), shadow_residual, work.residual);
    } else {
      dense::draw_unit_vector(*work.reduction, work.a.first_column, task.number, shadow_residual);
    }
    Vector<T> const shadow = viewed_as<T>(shadow_residual), r = viewed_as<T>(work.residual);
    auto const rho = work.reduction->template sum<parts<T>>(
        "quadriga::krylov::bicgstab_start"_label, length(r),
        QUADRIGA_LAMBDA(Index i, dense::Sums<parts<T>> & sums) { sums.add(0, conjugate(W(shadow(i))) * W(r(i))); });
    return recurrence.run(task, {task.scales, rho.template get<W>(0)}, monitor);
  }
};

}  // namespace

template <Scalar T>
std::unique_ptr<Cycle<RealOf<T>>> make_bicgstab(Workspace<RealOf<T>> const& workspace) {
  return std::make_unique<RecurrentCycle<RealOf<T>, Bicgstab<T>>>(workspace);
}

#define QUADRIGA_INSTANTIATE(T) \
  template std::unique_ptr<Cycle<RealOf<T>>> make_bicgstab<T>(Workspace<RealOf<T>> const&);
QUADRIGA_EACH_SCALAR(QUADRIGA_INSTANTIATE)
#undef QUADRIGA_INSTANTIATE

}  // namespace quadriga::krylov::detail
