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
#include "quadriga/core/krylov/detail/algebra.hpp"
#include "quadriga/core/krylov/detail/recurrence.hpp"
#include "quadriga/core/krylov/reflection.hpp"
#include "quadriga/core/runtime/kernel_lambda.hpp"

namespace quadriga::krylov::detail {
namespace {

/// A direction that A shrinks by this much may turn out to be a null vector.
constexpr double suspect_stretch = 1e-6;

/// One row of L u = t: eta u_{j-2} + theta u_{j-1} + gamma u_j = tau.
struct Row {
  double eta = 0, theta = 0, gamma = 0, tau = 0;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION double rest(double two_back, double one_back) const {
    return tau - eta * two_back - theta * one_back;
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double solve(double two_back, double one_back) const {
    return gamma == 0 ? 0 : rest(two_back, one_back) / gamma;
  }
};

/// After iteration k. In names, a suffix counts back from k.
struct QlpScalars {
  double scale;                    ///< 1 / |A|
  double alpha = 0, beta = 0;      ///< alpha_k and beta_{k+1}
  double phi = 1;                  ///< |r_k|
  Reflection left = {};            ///< Q_{k,k+1}
  double delta = 0, epsilon = 0;   ///< Column k + 1 of T above the diagonal, after all of Q but `left`.
  Reflection far = {}, near = {};  ///< P_{k-2,k} and P_{k-1,k}
  Row row1 = {}, row = {};
  double mu3 = 0, mu2 = 0, mu1 = 0, mu = 0;  ///< The last entries of u. Those from two back are final.
  double kept_error = HUGE_VAL;
  bool keep = false;  ///< This iteration's truncated iterate is the best so far.
};

/// Takes in column k of T, whose last entry is `next_beta`.
KOKKOS_INLINE_FUNCTION void factor_column(QlpScalars& s, double next_beta, Control& control) {
  control.note_stretch(math::sqrt(s.beta * s.beta + s.alpha * s.alpha + next_beta * next_beta));
  s.beta = next_beta;

  // From the left: (epsilon, delta, gamma) becomes column k of the triangular R = Q T.
  double const epsilon = s.epsilon;
  double delta = s.delta, gamma = s.alpha;
  s.left.apply(delta, gamma);
  s.epsilon = 0;
  s.delta = next_beta;
  s.left.apply(s.epsilon, s.delta);
  s.left = Reflection::zeroing(gamma, next_beta);
  Row row2 = s.row1;
  s.row1 = s.row;
  s.row = {0, 0, s.left.r, s.left.c * s.phi};
  s.phi *= s.left.s;

  // From the right: move epsilon and delta into the diagonal, which gives rows k - 2 to k of L = R P.
  if (control.iterations >= 2) {
    s.far = Reflection::zeroing(row2.gamma, epsilon);
    row2.gamma = s.far.r;
    s.far.apply(s.row1.theta, delta);
    s.far.apply(s.row.eta, s.row.gamma);
  }
  if (control.iterations >= 1) {
    s.near = Reflection::zeroing(s.row1.gamma, delta);
    s.row1.gamma = s.near.r;
    s.near.apply(s.row.theta, s.row.gamma);
  }

  double const mu4 = s.mu3;
  s.mu3 = s.mu2;
  s.mu2 = row2.solve(mu4, s.mu3);
  s.mu1 = s.row1.solve(s.mu3, s.mu2);
  s.mu = s.row.solve(s.mu2, s.mu1);

  // The truncated iterate's residual has this much along v_{k+1}, where the best one would have none.
  double const error = math::fabs(s.left.s * s.row.rest(s.mu2, s.mu1) - s.left.c * s.phi);
  double const stretch = math::fabs(s.row.gamma);
  bool const singular = stretch <= control.task.null_tolerance;
  s.keep = (singular || stretch <= suspect_stretch) && error < s.kept_error;
  if (s.keep) s.kept_error = error;
  if (singular) control.end = CycleEnd::null_vector;
  control.count(singular ? math::hypot(s.phi, s.row.tau) : s.phi);
}

struct QlpVectors {
  Vector<double> v, v1, w, w1;
  Vector<double> product;
  Vector<double> settled;  ///< The part of x along the columns of W that no longer change.
  Vector<double> kept;
};

void iterate(Operator<double> const& a, QlpVectors const& vectors, Recurrence<QlpScalars>& recurrence) {
  Vector<double> const v = vectors.v, v1 = vectors.v1, w = vectors.w, w1 = vectors.w1, p = vectors.product;
  Vector<double> const settled = vectors.settled, kept = vectors.kept;

  a.apply(v, p);

  recurrence.reduce<1>(
      "quadriga::krylov::lanczos_alpha"_label,
      QUADRIGA_LAMBDA(QlpScalars const& s, Index i, Sums<1>& sums) {
        sums[0] += v(i) * (s.scale * p(i) - s.beta * v1(i));
      },
      QUADRIGA_LAMBDA(QlpScalars & s, Sums<1> const& sums, Control&) { s.alpha = sums[0]; });

  recurrence.reduce<1>(
      "quadriga::krylov::lanczos_beta"_label,
      QUADRIGA_LAMBDA(QlpScalars const& s, Index i, Sums<1>& sums) {
        double const next = (s.scale * p(i) - s.beta * v1(i)) - s.alpha * v(i);
        p(i) = next;
        sums[0] += next * next;
      },
      QUADRIGA_LAMBDA(QlpScalars & s, Sums<1> const& sums, Control& control) {
        factor_column(s, math::sqrt(sums[0]), control);
      });

  recurrence.update(
      "quadriga::krylov::qlp_advance"_label, QUADRIGA_LAMBDA(QlpScalars const& s, Index i) {
        double const basis = v(i), next = p(i), sum = settled(i);
        double two_back = w1(i), one_back = w(i), newest = basis;
        s.far.apply(two_back, newest);
        s.near.apply(one_back, newest);
        double const x = sum + s.mu2 * two_back;
        settled(i) = x;
        if (s.keep) kept(i) = x + s.mu1 * one_back;
        w1(i) = one_back;
        w(i) = newest;
        v1(i) = basis;
        v(i) = s.beta == 0 ? 0 : next / s.beta;
      });
}

class MinresQlp final : public Cycle {
 public:
  explicit MinresQlp(Workspace& workspace)
      : exec_(workspace.sweeper.context().exec()),
        vectors_{.v = workspace.residual,
                 .v1 = allocate<double>("quadriga::krylov::previous_basis"_label, workspace.sweeper.items()),
                 .w = workspace.direction,
                 .w1 = allocate<double>("quadriga::krylov::previous_direction"_label, workspace.sweeper.items()),
                 .product = workspace.product,
                 .settled = workspace.correction,
                 .kept = allocate<double>("quadriga::krylov::kept_iterate"_label, workspace.sweeper.items())},
        recurrence_(workspace, [this, a = workspace.a](Recurrence<QlpScalars>& recurrence) {
          iterate(*a, vectors_, recurrence);
        }) {}

  CycleResult run(CycleTask const& task, Monitor& monitor) override {
    for (auto const& vector : {vectors_.v1, vectors_.w, vectors_.w1, vectors_.settled}) zero(exec_, vector);
    CycleResult const result = recurrence_.run(task, {.scale = 1 / task.matrix_norm}, monitor);
    if (result.end == CycleEnd::null_vector) {
      copy(exec_, vectors_.settled, vectors_.kept);
    } else {
      combine(exec_, recurrence_.scalars().mu1, vectors_.w1, 1, vectors_.settled);
      combine(exec_, recurrence_.scalars().mu, vectors_.w, 1, vectors_.settled);
    }
    return result;
  }

 private:
  Exec exec_;
  QlpVectors vectors_;
  Recurrence<QlpScalars> recurrence_;
};

}  // namespace

std::unique_ptr<Cycle> make_minres_qlp(Workspace& workspace) { return std::make_unique<MinresQlp>(workspace); }

}  // namespace quadriga::krylov::detail
