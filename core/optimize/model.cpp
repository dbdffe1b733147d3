#include "quadriga/core/optimize/model.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "quadriga/core/runtime/error.hpp"

namespace quadriga::optimize {
namespace {

std::vector<double> const& column_named(Table const& table, std::string const& name) {
  int const index = Expression::find_column(table.names, name);
  if (index < 0 || index >= std::ssize(table.columns)) throw InputError("the table has no column " + name);
  if (std::ssize(table.columns[index]) != table.rows())
    throw InputError("the column " + name + " differs in length from the first");
  return table.columns[index];
}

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

Model::Model(Expression residual, Table const& table, std::string const& sigma)
    : residual_(std::move(residual)), weights_(table.rows(), 1.0) {
  if (table.rows() == 0) throw InputError("the table has no rows");
  if (table.rows() > std::numeric_limits<int>::max() / 2)
    throw InputError("the table has more than 2^30 rows, which is the limit");
  Index const width = std::ssize(residual_.columns());
  rows_.resize(rows() * width);
  for (Index k = 0; k < width; ++k) {
    std::vector<double> const& column = column_named(table, residual_.columns()[k]);
    for (Index i = 0; i < rows(); ++i) rows_[i * width + k] = column[i];
  }
  if (!sigma.empty()) weights_ = column_named(table, sigma);
  for (Index i = 0; i < rows(); ++i) {
    weights_[i] = 1 / weights_[i];
    if (weights_[i] > 0 && std::isfinite(weights_[i])) continue;
    throw InputError("in row " + std::to_string(i + 1) + " of the data, " + sigma +
                     " is not positive, as a standard deviation is");
  }
  for (auto const side : {Expression::Side::left, Expression::Side::right}) {
    for (Index i = residual_.varies(side) ? rows() : 0; i < rows(); ++i) {
      if (std::isfinite(residual_.value(side, {}, row(i)))) continue;
      throw InputError("in row " + std::to_string(i + 1) + " of the data, the " +
                       (side == Expression::Side::left ? "left" : "right") + " side of the model is not finite");
    }
  }
}

bool Model::has_value(std::span<double const> point, double value, double epsilon) const {
  double const summing = (16 + std::sqrt(double(rows()))) * std::numeric_limits<double>::epsilon();
  return is_within_rounding(value, epsilon + summing, [&](std::uint64_t noise) {
    long double sum = 0;
    for (Index i = 0; i < rows(); ++i) {
      double const residual = weights_[i] * residual_.value(point, row(i), noise * (2 * i + 1));
      sum += residual * residual;
    }
    return static_cast<double>(sum);
  });
}

namespace detail {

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

}  // namespace detail
}  // namespace quadriga::optimize
