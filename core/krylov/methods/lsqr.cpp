// LSQR (Paige and Saunders, ACM TOMS 8, 1982). Each iterate has the least |r| in its Krylov space of A^H A.
// An iteration has a product with A, one with its adjoint, and two reductions.
#include "quadriga/core/krylov/methods/golub_kahan.hpp"

namespace quadriga::krylov::detail {
namespace {

struct LsqrScalars : BidiagonalScalars {
  KOKKOS_INLINE_FUNCTION void take(double next_alpha, Control& control) {
    rotate(next_alpha, control);
    conclude(math::fabs(phi_bar), math::fabs(phi_bar * rho_bar), control);
  }
};

template <class R>
struct Lsqr {
  using Scalars = LsqrScalars;
  Workspace<R> work;
  GolubKahan<R> process;

  explicit Lsqr(Workspace<R> const& workspace) : work(workspace), process(work) {}

  void iterate(Recurrence<Scalars>& recurrence) {
    Vector<R> const x = work.correction, w = work.direction;
    BidiagonalVectors<R> const basis = process.vectors();

    process.extend(recurrence);
    recurrence.update(
        "quadriga::krylov::lsqr_advance"_label, length(x), QUADRIGA_LAMBDA(Scalars const& s, Index i) {
          double const solution = x(i), direction = w(i), v = basis.advance(s, i);
          x(i) = R(solution + s.phi / s.rho * direction);
          w(i) = R(v - s.theta / s.rho * direction);
        });
  }

  CycleResult run(CycleTask const& task, Recurrence<Scalars>& recurrence, Monitor& monitor) {
    Scalars start{};
    CycleEnd const end = process.start(task, start);
    return end == CycleEnd::running ? recurrence.run(task, start, monitor) : CycleResult{end};
  }
};

}  // namespace

template <class R>
std::unique_ptr<Cycle<R>> make_lsqr(Workspace<R> const& workspace) {
  return std::make_unique<RecurrentCycle<R, Lsqr<R>>>(workspace);
}

template std::unique_ptr<Cycle<float>> make_lsqr(Workspace<float> const&);
template std::unique_ptr<Cycle<double>> make_lsqr(Workspace<double> const&);

}  // namespace quadriga::krylov::detail
