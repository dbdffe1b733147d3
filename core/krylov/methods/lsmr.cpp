// LSMR (Fong and Saunders, SIAM J. Sci. Comput. 33, 2011). Each iterate has the least |A^H r| in its Krylov space of
// A^H A. An iteration has a product with A, one with its adjoint, and two reductions.
#include "quadriga/core/krylov/methods/golub_kahan.hpp"

namespace quadriga::krylov::detail {
namespace {

/// After iteration k. The paper's barred symbols, which belong to the second factorisation, are here named second.
struct LsmrScalars : BidiagonalScalars {
  Reflection second = {1, 0, 1};  ///< c, s and rho
  double second_theta = 0;
  double zeta = 0, zeta_bar = 0;  ///< |zeta_bar| is |A^H r|.
  double h_weight = 0;            ///< Of the old h_bar in the new one.

  // The third factorisation, which gives |r| (section 3.2).
  double rho_dot = 1, theta_tilde = 0, beta_dot = 0, tau_tilde = 0;

  KOKKOS_INLINE_FUNCTION void take(double next_alpha, Control& control) {
    double const old_rho = rho, old_second_rho = second.r, old_zeta = zeta;
    rotate(next_alpha, control);

    second_theta = second.s * rho;
    second = Reflection::zeroing(second.c * rho, theta);
    zeta = second.c * zeta_bar;
    zeta_bar *= -second.s;
    h_weight = second_theta * rho / (old_rho * old_second_rho);

    Reflection const third = Reflection::zeroing(rho_dot, second_theta);
    tau_tilde = (old_zeta - theta_tilde * tau_tilde) / third.r;
    theta_tilde = third.s * second.r;
    rho_dot = third.c * second.r;
    beta_dot = third.c * phi - third.s * beta_dot;
    double const tau_dot = (zeta - theta_tilde * tau_tilde) / rho_dot;
    conclude(math::hypot(beta_dot - tau_dot, phi_bar), math::fabs(zeta_bar), control);
  }
};

template <class R>
struct Lsmr {
  using Scalars = LsmrScalars;
  Workspace<R> work;
  GolubKahan<R> process;
  Vector<R> second_direction;

  explicit Lsmr(Workspace<R> const& workspace)
      : work(workspace), process(work), second_direction(work.another("quadriga::krylov::second_direction"_label)) {}

  void iterate(Recurrence<Scalars>& recurrence) {
    Vector<R> const x = work.correction, h = work.direction, h_bar = second_direction;
    BidiagonalVectors<R> const basis = process.vectors();

    process.extend(recurrence);
    recurrence.update(
        "quadriga::krylov::lsmr_advance"_label, length(x), QUADRIGA_LAMBDA(Scalars const& s, Index i) {
          double const solution = x(i), old_h = h(i), direction = old_h - s.h_weight * h_bar(i);
          double const v = basis.advance(s, i);
          h_bar(i) = R(direction);
          x(i) = R(solution + s.zeta / (s.rho * s.second.r) * direction);
          h(i) = R(v - s.theta / s.rho * old_h);
        });
  }

  CycleResult run(CycleTask const& task, Recurrence<Scalars>& recurrence, Monitor& monitor) {
    Scalars start{};
    CycleEnd const end = process.start(task, start);
    start.zeta_bar = start.alpha;
    zero(work.exec(), second_direction);
    return end == CycleEnd::running ? recurrence.run(task, start, monitor) : CycleResult{end};
  }
};

}  // namespace

template <class R>
std::unique_ptr<Cycle<R>> make_lsmr(Workspace<R> const& workspace) {
  return std::make_unique<RecurrentCycle<R, Lsmr<R>>>(workspace);
}

template std::unique_ptr<Cycle<float>> make_lsmr(Workspace<float> const&);
template std::unique_ptr<Cycle<double>> make_lsmr(Workspace<double> const&);

}  // namespace quadriga::krylov::detail
