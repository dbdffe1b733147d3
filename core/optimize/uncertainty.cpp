#include "quadriga/core/optimize/uncertainty.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace quadriga::optimize::detail {
namespace {

/// Rotates the columns of a square matrix, and those of `basis` with them, until they are orthogonal (Hestenes, 1958).
void orthogonalise(std::vector<double>& matrix, std::vector<double>& basis, Index n) {
  auto const dot = [&](Index i, Index j) {
    return std::transform_reduce(&matrix[i * n], &matrix[i * n] + n, &matrix[j * n], 0.0);
  };
  bool rotated = true;
  for (int sweep = 0; sweep < 60 && rotated; ++sweep) {
    rotated = false;
    for (Index i = 0; i < n; ++i) {
      for (Index j = 0; j < i; ++j) {
        double const a = dot(i, i), b = dot(j, j), overlap = dot(i, j);
        if (!(std::abs(overlap) > 1e-15 * std::sqrt(a * b))) continue;
        double const ratio = (b - a) / (2 * overlap),
                     tangent = std::copysign(1.0, ratio) / (std::abs(ratio) + std::hypot(1.0, ratio));
        double const cosine = 1 / std::hypot(1.0, tangent), sine = cosine * tangent;
        for (double* const columns : {matrix.data(), basis.data()}) {
          for (Index k = 0; k < n; ++k) {
            double const one = columns[i * n + k], other = columns[j * n + k];
            columns[i * n + k] = cosine * one - sine * other;
            columns[j * n + k] = sine * one + cosine * other;
          }
        }
        rotated = true;
      }
    }
  }
}

}  // namespace

JacobianTriangle::JacobianTriangle(Bounds const& bounds) : dimension_(bounds.dimension()) {
  for (Index d = 0; d < dimension_; ++d) {
    if (bounds.lower[d] < bounds.upper[d] && std::ranges::count(bounds.integers, d) == 0) free_.push_back(d);
  }
  triangle_.resize(free_.size() * free_.size());
  row_.resize(free_.size());
}

void JacobianTriangle::add(std::span<double const> row) {
  Index const n = std::ssize(free_);
  for (Index j = 0; j < n; ++j) row_[j] = row[free_[j]];
  for (Index j = 0; j < n; ++j) {  // Givens's rotations. The triangle is stored by columns.
    if (row_[j] == 0) continue;
    double const length = std::hypot(triangle_[j * n + j], row_[j]), cosine = triangle_[j * n + j] / length,
                 sine = row_[j] / length;
    for (Index k = j; k < n; ++k) {
      double const above = triangle_[k * n + j];
      triangle_[k * n + j] = cosine * above + sine * row_[k];
      row_[k] = cosine * row_[k] - sine * above;
    }
  }
  squares_ += row.back() * row.back();
  ++rows_;
}

/// By the singular values of the triangle with its columns scaled to length 1. Those below 1e-12 count as 0, and leave
/// undetermined the parameters that take part in them.
Uncertainty JacobianTriangle::uncertainty() const {
  constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
  Index const n = std::ssize(free_);
  std::vector<double> matrix = triangle_, basis(n * n), scales(n), squares(n);
  auto const square_of = [&](Index j) {
    return std::transform_reduce(&matrix[j * n], &matrix[j * n] + n, &matrix[j * n], 0.0);
  };
  for (Index j = 0; j < n; ++j) {
    scales[j] = square_of(j) == 0 ? 1 : 1 / std::sqrt(square_of(j));
    for (Index i = 0; i < n; ++i) matrix[j * n + i] *= scales[j];
    basis[j * n + j] = 1;
  }
  orthogonalise(matrix, basis, n);
  for (Index k = 0; k < n; ++k) {
    squares[k] = square_of(k);
    for (Index j = 0; j < n && !(squares[k] > 1e-24); ++j) {
      if (!(std::abs(basis[k * n + j]) < 1e-6)) scales[j] = unknown;
    }
  }
  double const variance = rows_ > n ? squares_ / double(rows_ - n) : unknown;
  Uncertainty result{rows_ - n, std::sqrt(variance), std::vector(dimension_, 0.0),
                     std::vector(dimension_ * dimension_, 0.0), std::vector(dimension_, 0.0)};
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < n; ++j) {
      double sum = 0;
      for (Index k = 0; k < n; ++k) sum += squares[k] > 1e-24 ? basis[k * n + i] * basis[k * n + j] / squares[k] : 0;
      sum *= scales[i] * scales[j];
      result.covariance[free_[i] * dimension_ + free_[j]] = sum * variance;
      if (i == j) result.unscaled_errors[free_[i]] = std::sqrt(sum);
    }
    result.standard_errors[free_[i]] = result.unscaled_errors[free_[i]] * result.residual_deviation;
  }
  return result;
}

}  // namespace quadriga::optimize::detail
