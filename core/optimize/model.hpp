// A model with its data, on the host.
#pragma once

#include "quadriga/core/optimize/bounds.hpp"
#include "quadriga/core/optimize/expression.hpp"

namespace quadriga::optimize {

/// How well the data determine the parameters, by the model's linearisation at one point.
struct Uncertainty {
  Index degrees_of_freedom;   ///< The rows, less the parameters that are neither fixed nor integer.
  double residual_deviation;  ///< The root of the residual sum of squares over those.
  /// Scaled by the residual variance, so that only the ratios of the rows' sigmas matter. A parameter that is fixed or
  /// integer has 0, and one that the data do not determine has NaN.
  std::vector<double> standard_errors, covariance;
  std::vector<double> unscaled_errors;  ///< Taking each sigma as its row's true standard deviation.
};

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

namespace detail {

/// The triangle of a QR factorisation of the Jacobian, row by row, which does not square its condition number.
class JacobianTriangle {
 public:
  explicit JacobianTriangle(Bounds const& bounds);

  /// Takes the weighted derivatives of one residual, and then the residual.
  void add(std::span<double const> row);
  [[nodiscard]] Uncertainty uncertainty() const;

 private:
  Index dimension_, rows_ = 0;
  std::vector<Index> free_;
  std::vector<double> triangle_, row_;
  double squares_ = 0;
};

}  // namespace detail
}  // namespace quadriga::optimize
