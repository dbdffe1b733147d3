// MINRES-QLP (Choi, Paige and Saunders, SIAM J. Sci. Comput. 33, 2011), in the paper's symbols.
//
// Lanczos gives A V_k = V_{k+1} T_k. Reflections from the left and right give Q T P = L, lower triangular, and the
// iterate is x = W u with W = V P orthonormal and L u = t. The last diagonal entry of L is |A w_k|, so when it
// vanishes w_k is a null vector, and leaving it out gives the shortest solution.
//
// In floating point that truncated iterate is at its best some iterations before the null vector is certain, and then
// decays. So once a null vector is suspected, the best truncated iterate so far is kept aside.
//
// Beside its product, an iteration reads or writes a vector 17 times, and has two reductions.
#include "quadriga/core/krylov/methods/lanczos.hpp"

namespace quadriga::krylov::detail {
namespace {

/// One row of L u = t: eta u_{j-2} + theta u_{j-1} + gamma u_j = tau.
struct QlpRow {
  double eta = 0, theta = 0, gamma = 0, tau = 0;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION double rest(double two_back, double one_back) const {
    return tau - eta * two_back - theta * one_back;
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double solve(double two_back, double one_back) const {
    return gamma == 0 ? 0 : rest(two_back, one_back) / gamma;
  }
};

/// After iteration k. In names, a suffix counts back from k.
struct QlpScalars : LanczosScalars {
  double suspect_gain = 0;         ///< A direction that A shrinks by this much may turn out to be a null vector.
  Reflection far = {}, near = {};  ///< P_{k-2,k} and P_{k-1,k}
  QlpRow row1 = {}, row = {};
  double mu3 = 0, mu2 = 0, mu1 = 0, mu = 0;  ///< The last entries of u. Those from two back are final.
  double kept_error = HUGE_VAL;
  bool keep = false;                                  ///< This iteration's truncated iterate is the best so far.
  double least_settled = HUGE_VAL, least = HUGE_VAL;  ///< Of the final diagonal entries of L, and of the last ones.

  KOKKOS_INLINE_FUNCTION void take(TriangularColumn column, double residual, Control& control) {
    QlpRow row2 = row1;
    row1 = row;
    row = {0, 0, column.gamma, column.tau};

    // From the right: move epsilon and delta into the diagonal, which gives rows k - 2 to k of L = R P.
    if (control.iterations >= 2) {
      far = Reflection::zeroing(row2.gamma, column.epsilon);
      row2.gamma = far.r;
      far.apply(row1.theta, column.delta);
      far.apply(row.eta, row.gamma);
      least_settled = math::fmin(least_settled, row2.gamma);
    }
    if (control.iterations >= 1) {
      near = Reflection::zeroing(row1.gamma, column.delta);
      row1.gamma = near.r;
      near.apply(row.theta, row.gamma);
    }

    double const mu4 = mu3;
    mu3 = mu2;
    mu2 = row2.solve(mu4, mu3);
    mu1 = row1.solve(mu3, mu2);
    mu = row.solve(mu2, mu1);

    // The truncated iterate's residual has this much along v_{k+1}, where the best one would have none.
    double const error = math::fabs(left.s * row.rest(mu2, mu1) - left.c * phi);
    double const gain = math::fabs(row.gamma);
    bool const singular = gain <= control.task.null_tolerance;
    keep = (singular || gain <= suspect_gain) && error < kept_error;
    if (keep) kept_error = error;
    if (singular) control.end = CycleEnd::null_vector;
    least = math::fmin(least, gain);
    control.inverse_gain = 1 / (singular ? least_settled : math::fmin(least, least_settled));
    control.count(singular ? math::hypot(residual, row.tau) : residual);
  }
};

template <class R>
struct MinresQlp {
  using Scalars = QlpScalars;
  Workspace<R> work;
  Lanczos<R> lanczos;
  Vector<R> previous_direction, kept_iterate;

  explicit MinresQlp(Workspace<R> const& workspace)
      : work(workspace),
        lanczos(work),
        previous_direction(work.another("quadriga::krylov::previous_direction"_label)),
        kept_iterate(work.another("quadriga::krylov::kept_iterate"_label)) {}

  void iterate(Recurrence<Scalars>& recurrence) {
    Vector<R> const w = work.direction, w1 = previous_direction, kept = kept_iterate;
    Vector<R> const settled = work.correction;  // The part of x along the columns of W that no longer change.
    LanczosVectors<R> const basis = lanczos.vectors();

    lanczos.extend(recurrence);
    recurrence.update(
        "quadriga::krylov::qlp_advance"_label, length(w), QUADRIGA_LAMBDA(Scalars const& s, Index i) {
          double const sum = settled(i);
          double two_back = w1(i), one_back = w(i), newest = basis.advance(s, i);
          s.far.apply(two_back, newest);
          s.near.apply(one_back, newest);
          double const x = sum + s.mu2 * two_back;
          settled(i) = R(x);
          if (s.keep) kept(i) = R(x + s.mu1 * one_back);
          w1(i) = R(one_back);
          w(i) = R(newest);
        });
  }

  void add_unsettled(Scalars const& s, Vector<R> const& correction) const {
    dense::axpby(work.exec(), s.mu1, previous_direction, 1, correction);
    dense::axpby(work.exec(), s.mu, work.direction, 1, correction);
  }

  CycleResult run(CycleTask const& task, Recurrence<Scalars>& recurrence, Monitor& monitor) {
    Exec const& exec = work.exec();
    for (auto const& vector : std::array{work.correction, work.direction, previous_direction}) zero(exec, vector);
    std::optional<LanczosScalars> const start = lanczos.start(task.scales);
    if (!start) return {CycleEnd::indefinite_precond};
    double const suspect_gain = 64 * std::sqrt(std::numeric_limits<R>::epsilon());
    CycleResult const result = recurrence.run(task, {*start, suspect_gain}, monitor);
    if (result.end == CycleEnd::null_vector) {
      copy(exec, work.correction, kept_iterate);
    } else {
      add_unsettled(recurrence.scalars(), work.correction);
    }
    return result;
  }
};

}  // namespace

template <class R>
std::unique_ptr<Cycle<R>> make_minres_qlp(Workspace<R> const& workspace) {
  return std::make_unique<RecurrentCycle<R, MinresQlp<R>>>(workspace);
}

template std::unique_ptr<Cycle<float>> make_minres_qlp(Workspace<float> const&);
template std::unique_ptr<Cycle<double>> make_minres_qlp(Workspace<double> const&);

}  // namespace quadriga::krylov::detail
