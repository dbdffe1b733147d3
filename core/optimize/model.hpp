// A model with its data, on the host.
#pragma once

#include "quadriga/core/optimize/expression.hpp"

namespace quadriga::optimize {

/// The objective is the sum over the rows of (residual / sigma)^2.
class Model {
 public:
  /// `table` has the residual's columns, and the one named `sigma` unless that is empty. Throws InputError if it does
  /// not, if it has no rows, if a sigma is not positive, or if a side of the equation with no parameter is not finite.
  Model(Expression residual, Table const& table, std::string const& sigma = {});

  [[nodiscard]] Expression const& residual() const { return residual_; }
  [[nodiscard]] Index rows() const { return std::ssize(weights_); }

  /// The values of the residual's columns.
  [[nodiscard]] std::span<double const> row(Index row) const {
    return std::span(rows_).subspan(row * residual_.columns().size(), residual_.columns().size());
  }
  /// 1 / sigma.
  [[nodiscard]] std::vector<double> const& weights() const { return weights_; }

  /// Whether `value` is the objective at `point`, to rounding, once stored with this machine epsilon.
  [[nodiscard]] bool has_value(std::span<double const> point, double value, double epsilon) const;

 private:
  Expression residual_;
  std::vector<double> rows_, weights_;
};

}  // namespace quadriga::optimize
