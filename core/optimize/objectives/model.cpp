#include "quadriga/core/optimize/model.hpp"

#include <cmath>
#include <limits>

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

}  // namespace quadriga::optimize
