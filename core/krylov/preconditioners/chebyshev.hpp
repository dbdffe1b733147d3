#pragma once

#include "quadriga/core/krylov/preconditioners/makers.hpp"

namespace quadriga::krylov::detail {

/// Chebyshev iteration of the fourth kind on D^-1 A, where D is the diagonal (Lottes, Numer. Linear Algebra Appl. 30,
/// 2023). It needs only a bound on the largest eigenvalue, and has no reduction.
template <Scalar T>
class Chebyshev final : public Preconditioner<T> {
 public:
  /// Refers to `a`. The bound is Gershgorin's, or `margin` times what power iteration finds if that is less.
  Chebyshev(Context const& context, Operator<T> const& a, sparse::Rows<Wide<T>> const& rows,
            Vector<Wide<T>> const& inverse_diagonal, Index degree, double margin);

  /// The iteration for A y = x, from zero.
  void apply(ConstVector<T> const& x, Vector<T> const& y) const override { iterate(x, y, true); }
  [[nodiscard]] bool replayable() const override { return a_->replayable(); }

  /// The iteration for A x = b.
  void iterate(ConstVector<T> const& b, Vector<T> const& x, bool from_zero) const;

  [[nodiscard]] double bound() const { return bound_; }

  /// A vector that is free between calls.
  [[nodiscard]] Vector<T> const& spare() const { return product_; }

 private:
  Operator<T> const* a_;
  Index degree_;
  Vector<T> inverse_diagonal_, product_, step_;
  double bound_;
};

}  // namespace quadriga::krylov::detail
