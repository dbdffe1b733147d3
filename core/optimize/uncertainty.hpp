// The standard errors of a fit, on the host.
#pragma once

#include <span>
#include <vector>

#include "quadriga/core/optimize/bounds.hpp"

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
