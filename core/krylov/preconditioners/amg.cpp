// Smoothed-aggregation multigrid (Vanek, Mandel and Brezina, Computing 56, 1996): one V-cycle, with Chebyshev smoothing
// before and after each coarse correction, and Galerkin coarse matrices P^H A P. It is Hermitian if A is.
#include <deque>

#include "quadriga/core/dense/vectors.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/krylov/preconditioners/aggregation.hpp"
#include "quadriga/core/krylov/preconditioners/chebyshev.hpp"
#include "quadriga/core/sparse/algebra.hpp"

namespace quadriga::krylov::detail {
namespace {

/// A matrix with this many rows is inverted.
constexpr Index coarsest_rows = 200;

template <class W>
double largest_magnitude(Context const& context, Vector<W> const& elements) {
  return dense::largest_over(
      context, "quadriga::krylov::largest_magnitude"_label, length(elements),
      KOKKOS_LAMBDA(Index i) { return magnitude(elements(i)); });
}

/// An aggregate that is a whole floating part of a singular matrix has a diagonal of rounding errors. It gets zero.
template <class W>
Vector<W> invert_coarse_diagonal(Exec const& exec, Vector<W> const& diagonal, double negligible) {
  return device::tabulate<W>(
      exec, "quadriga::krylov::inverse_diagonal"_label, length(diagonal),
      KOKKOS_LAMBDA(Index i) { return magnitude(diagonal(i)) > negligible ? W(1) / diagonal(i) : W(0); });
}

template <class T>
class Amg final : public Preconditioner<T> {
 public:
  using W = Wide<T>;

  Amg(Context const& context, Operator<T> const& a, sparse::Rows<W> rows)
      : Preconditioner<T>(context, rows.shares), fine_(&a) {
    Exec const& exec = context.exec();
    Vector<W> diagonal = sparse::diagonal_of(context, rows);
    Vector<W> inverse_diagonal = invert_diagonal(context, rows.shares, diagonal, false, "AMG");
    double negligible = 1e-13 * largest_magnitude(context, diagonal);
    while (rows.columns > coarsest_rows) {
      Level& level = levels_.emplace_back();
      if (levels_.size() > 1) level.coarse_a.emplace(context, sparse::converted<T>(exec, rows));
      level.a = level.coarse_a ? &*level.coarse_a : fine_;
      Index const degree = levels_.size() == 1 ? 2 : 3;
      level.smoother.emplace(context, *level.a, rows, inverse_diagonal, degree, 1.1);

      Prolongation<W> const p = smoothed_prolongation(context, rows, inverse_diagonal, level.smoother->bound());
      Partition const& coarse = p.coarse_shares;
      if (coarse.total() == 0 || coarse.total() > rows.columns / 4 * 3) return;  // The smoother has to do alone.
      sparse::Rows<W> const r = sparse::adjoint(context, p.rows, coarse);
      level.prolong.emplace(context, sparse::converted<T>(exec, p.rows), coarse);
      level.restrict.emplace(context, sparse::converted<T>(exec, r), rows.shares);
      level.coarse_b = allocate<T>("quadriga::krylov::coarse_b"_label, coarse.count(context.rank()));
      level.coarse_x = allocate<T>("quadriga::krylov::coarse_x"_label, coarse.count(context.rank()));

      rows = sparse::spgemm(context, r, sparse::spgemm(context, rows, p.rows, coarse), coarse);
      diagonal = sparse::diagonal_of(context, rows);
      negligible = std::max(negligible, 1e-13 * largest_magnitude(context, diagonal));
      inverse_diagonal = invert_coarse_diagonal(exec, diagonal, negligible);
    }
    DenseRows<W> const inverse = small_inverse(context, rows, negligible);
    coarsest_.emplace(context, DenseRows<T>{inverse.shares, inverse.columns, converted<T>(exec, inverse.values)});
  }

  void apply(ConstVector<T> const& x, Vector<T> const& y) const override { cycle(0, x, y); }
  [[nodiscard]] bool replayable() const override { return fine_->replayable(); }

 private:
  struct Level {
    Operator<T> const* a = nullptr;
    std::optional<SparseOperator<T>> coarse_a;
    std::optional<Chebyshev<T>> smoother;
    std::optional<sparse::Matrix<T>> prolong, restrict;
    Vector<T> coarse_b, coarse_x;
  };

  void cycle(std::size_t depth, ConstVector<T> const& b, Vector<T> const& x) const {
    using R = RealOf<T>;
    if (depth == levels_.size()) return coarsest_->apply(b, x);
    Level const& level = levels_[depth];
    level.smoother->apply(b, x);
    if (level.restrict) {
      Vector<T> const& spare = level.smoother->spare();
      level.a->apply(x, spare);
      dense::axpby(this->exec(), 1, viewed_as<R const>(b), -1, viewed_as<R>(spare));
      level.restrict->spmv(spare, level.coarse_b);
      cycle(depth + 1, level.coarse_b, level.coarse_x);
      level.prolong->spmv(level.coarse_x, spare);
      dense::axpby(this->exec(), 1, viewed_as<R const>(spare), 1, viewed_as<R>(x));
    }
    level.smoother->iterate(b, x, false);
  }

  Operator<T> const* fine_;
  std::deque<Level> levels_;
  std::optional<DenseOperator<T>> coarsest_;
};

}  // namespace

template <Scalar T>
std::unique_ptr<Operator<T>> make_amg(Context const& context, Operator<T> const& a, sparse::Rows<Wide<T>> const& rows) {
  return std::make_unique<Amg<T>>(context, a, rows);
}

#define QUADRIGA_INSTANTIATE(T) \
  template std::unique_ptr<Operator<T>> make_amg(Context const&, Operator<T> const&, sparse::Rows<Wide<T>> const&);
QUADRIGA_EACH_SCALAR(QUADRIGA_INSTANTIATE)
#undef QUADRIGA_INSTANTIATE

}  // namespace quadriga::krylov::detail
