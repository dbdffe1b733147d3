#pragma once

#include "quadriga/core/krylov/matrices.hpp"
#include "quadriga/core/krylov/preconditioner.hpp"
#include "quadriga/core/krylov/solver.hpp"
#include "quadriga/core/krylov/system.hpp"
#include "quadriga/core/sparse/algebra.hpp"

namespace quadriga::krylov::detail {

/// A Solver in the precision of T, with the operators and the preconditioner that it makes from a stored matrix.
template <class T>
class StoredSolver {
 public:
  using W = Wide<T>;

  /// Releases `matrix` as it goes.
  StoredSolver(Context const& context, SystemOptions const& options, MatrixRows<W>& matrix) {
    std::optional<sparse::Rows<W>> rows;
    if (options.preconditioner) rows = sparse_rows(context, matrix);
    std::visit([&](auto& own) { lay_out(context, own); }, matrix);
    exact_.emplace(context, *stored_, W(options.shift));
    if constexpr (std::is_same_v<T, W>) {
      a_.emplace(context, *stored_, T(options.shift));
    } else {
      a_.emplace(context, *rounded_, T(RealOf<T>(options.shift)));
    }

    SolverOptions<T> plan{options.method,           nullptr,          options.restart, options.damp,
                          options.single_reduction, options.pipelined};
    if (rows) {
      if (options.shift != 0) rows = sparse::shifted(context, *rows, W(options.shift));
      preconditioner_ = precondition(context, options, *rows, solves_normal_equations(*a_, plan));
      plan.preconditioner = preconditioner_.get();
      rows.reset();
    }
    solver_.emplace(context, *a_, plan);
  }

  [[nodiscard]] Operator<W> const& exact() const { return *exact_; }
  [[nodiscard]] Solver<T>& solver() { return *solver_; }

 private:
  static sparse::Rows<W> sparse_rows(Context const& context, MatrixRows<W> const& matrix) {
    auto const* const dense = std::get_if<DenseRows<W>>(&matrix);
    return dense ? to_sparse(context, *dense) : std::get<sparse::Rows<W>>(matrix);
  }

  void lay_out(Context const& context, sparse::Rows<W>& rows) {
    if (!std::is_same_v<T, W>) require_single_range(context, viewed_as<double const>(rows.values));
    auto stored = std::make_unique<SparseOperator<W>>(context, std::move(rows));
    if constexpr (!std::is_same_v<T, W>) {
      rounded_ = std::make_unique<SparseOperator<T>>(sparse::Matrix<T>(stored->matrix()));
    }
    stored_ = std::move(stored);
  }

  void lay_out(Context const& context, DenseRows<W> const& rows) {
    stored_ = std::make_unique<DenseOperator<W>>(context, rows);
    if constexpr (!std::is_same_v<T, W>) {
      require_single_range(context, viewed_as<double const>(rows.values));
      rounded_ = std::make_unique<DenseOperator<T>>(
          context, DenseRows<T>{rows.shares, rows.columns, converted<T>(context.exec(), rows.values)});
    }
  }

  std::unique_ptr<Operator<T>> precondition(Context const& context, SystemOptions const& options,
                                            sparse::Rows<W> const& rows, bool normal) const {
    PreconditionerOptions chosen = options.preconditioner_options;
    chosen.kind = *options.preconditioner;
    if (normal) return make_normal_preconditioner<T>(context, rows, options.damp, chosen);
    chosen.positive = options.method == Method::minres || options.method == Method::minres_qlp ||
                      (options.method == Method::automatic && is_hermitian(context, *a_));
    return make_preconditioner<T>(context, *a_, rows, chosen);
  }

  std::unique_ptr<Operator<W>> stored_;
  std::unique_ptr<Operator<T>> rounded_, preconditioner_;
  std::optional<ShiftedOperator<W>> exact_;
  std::optional<ShiftedOperator<T>> a_;
  std::optional<Solver<T>> solver_;
};

}  // namespace quadriga::krylov::detail
