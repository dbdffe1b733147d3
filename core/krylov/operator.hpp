#pragma once

#include "quadriga/core/runtime/context.hpp"
#include "quadriga/core/runtime/vector.hpp"
#include "quadriga/core/sparse/matrix.hpp"

namespace quadriga::krylov {

/// A square linear map on distributed vectors. Derive from it to solve without a stored matrix.
template <class T>
class Operator {
 public:
  virtual ~Operator() = default;

  /// How the items of x and y are shared over the ranks.
  [[nodiscard]] virtual Partition const& shares() const = 0;

  /// y = A x, on the context's execution space. Collective, and may be asynchronous.
  virtual void apply(ConstVector<T> const& x, Vector<T> const& y) const = 0;

  /// Whether apply() keeps the rules of Replay, which makes small systems several times faster on a GPU.
  [[nodiscard]] virtual bool replayable() const { return false; }
};

template <class T>
class SparseOperator final : public Operator<T> {
 public:
  /// Collective. Throws InputError unless the matrix is square.
  SparseOperator(Context const& context, sparse::Rows<T> const& rows);

  [[nodiscard]] Partition const& shares() const override { return matrix_.row_shares(); }
  void apply(ConstVector<T> const& x, Vector<T> const& y) const override { matrix_.multiply(x, y); }
  [[nodiscard]] bool replayable() const override { return true; }

 private:
  sparse::Matrix<T> matrix_;
};

/// This rank's rows of a dense matrix, one after another.
template <class T>
struct DenseRows {
  Partition shares;  ///< Of the rows.
  Index columns = 0;
  Vector<T> values;
};

template <class T>
class DenseOperator final : public Operator<T> {
 public:
  /// Keeps a view of `rows`. Throws InputError unless the matrix is square.
  DenseOperator(Context const& context, DenseRows<T> const& rows);

  [[nodiscard]] Partition const& shares() const override { return rows_.shares; }
  void apply(ConstVector<T> const& x, Vector<T> const& y) const override;
  [[nodiscard]] bool replayable() const override { return true; }

 private:
  Context const* context_;
  DenseRows<T> rows_;
  Vector<T> whole_x_;
  mutable Exchange exchange_;
};

/// A - shift I. It refers to `a`.
template <class T>
class ShiftedOperator final : public Operator<T> {
 public:
  ShiftedOperator(Context const& context, Operator<T> const& a, T shift) : context_(&context), a_(&a), shift_(shift) {}

  [[nodiscard]] Partition const& shares() const override { return a_->shares(); }
  void apply(ConstVector<T> const& x, Vector<T> const& y) const override;
  [[nodiscard]] bool replayable() const override { return a_->replayable(); }

 private:
  Context const* context_;
  Operator<T> const* a_;
  T shift_;
};

}  // namespace quadriga::krylov
