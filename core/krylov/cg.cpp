// Conjugate gradients (Hestenes and Stiefel, J. Res. Nat. Bur. Standards 49, 1952).
// Beside its product, an iteration reads or writes a vector 10 times, and has two reductions.
#include "quadriga/core/krylov/detail/recurrence.hpp"
#include "quadriga/core/runtime/kernel_lambda.hpp"

namespace quadriga::krylov::detail {
namespace {

struct CgScalars {
  double scale;    ///< 1 / |A|
  double rho = 1;  ///< r.r
  double alpha = 0, beta = 0;
};

void iterate(Workspace const& workspace, Recurrence<CgScalars>& recurrence) {
  Vector<double> const x = workspace.correction, r = workspace.residual, p = workspace.direction, q = workspace.product;

  workspace.a->apply(p, q);

  recurrence.reduce<2>(
      "quadriga::krylov::cg_curvature"_label,
      QUADRIGA_LAMBDA(CgScalars const& s, Index i, Sums<2>& sums) {
        sums[0] += p(i) * (s.scale * q(i));
        sums[1] += p(i) * p(i);
      },
      QUADRIGA_LAMBDA(CgScalars & s, Sums<2> const& sums, Control& control) {
        double const curvature = sums[0] / sums[1];
        if (!(curvature > control.task.null_tolerance)) control.end = CycleEnd::breakdown;
        control.note_stretch(curvature);
        s.alpha = s.rho / sums[0];
      });

  recurrence.reduce<1>(
      "quadriga::krylov::cg_residual"_label,
      QUADRIGA_LAMBDA(CgScalars const& s, Index i, Sums<1>& sums) {
        double const next = r(i) - s.alpha * (s.scale * q(i));
        r(i) = next;
        sums[0] += next * next;
      },
      QUADRIGA_LAMBDA(CgScalars & s, Sums<1> const& sums, Control& control) {
        s.beta = sums[0] / s.rho;
        s.rho = sums[0];
        control.count(math::sqrt(s.rho));
      });

  recurrence.update(
      "quadriga::krylov::cg_advance"_label, QUADRIGA_LAMBDA(CgScalars const& s, Index i) {
        double const direction = p(i), solution = x(i), residual = r(i);
        x(i) = solution + s.alpha * direction;
        p(i) = residual + s.beta * direction;
      });
}

class Cg final : public Cycle {
 public:
  explicit Cg(Workspace& workspace)
      : workspace_(&workspace),
        recurrence_(workspace, [&workspace](Recurrence<CgScalars>& recurrence) { iterate(workspace, recurrence); }) {}

  CycleResult run(CycleTask const& task, Monitor& monitor) override {
    Exec const& exec = workspace_->sweeper.context().exec();
    zero(exec, workspace_->correction);
    copy(exec, workspace_->direction, workspace_->residual);
    return recurrence_.run(task, {.scale = 1 / task.matrix_norm}, monitor);
  }

 private:
  Workspace* workspace_;
  Recurrence<CgScalars> recurrence_;
};

}  // namespace

std::unique_ptr<Cycle> make_cg(Workspace& workspace) { return std::make_unique<Cg>(workspace); }

}  // namespace quadriga::krylov::detail
