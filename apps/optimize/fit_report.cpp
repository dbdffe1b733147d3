#include "apps/optimize/fit_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace quadriga::app {
namespace {

using Side = optimize::Expression::Side;

/// The side of the model's equation that is fitted to the other.
Side fitted_side(optimize::Model const& model) {
  return model.residual().varies(Side::right) ? Side::right : Side::left;
}
Side other(Side side) { return side == Side::left ? Side::right : Side::left; }

std::vector<double> side_values(optimize::Model const& model, Side side, std::span<double const> point) {
  std::vector<double> values(model.rows());
  for (Index i = 0; i < model.rows(); ++i) values[i] = model.residual().value(side, point, model.row(i));
  return values;
}

std::vector<double> residuals_of(optimize::Model const& model, std::span<double const> point) {
  std::vector<double> residuals = side_values(model, other(fitted_side(model)), point);
  std::ranges::transform(residuals, side_values(model, fitted_side(model), point), residuals.begin(), std::minus());
  return residuals;
}

/// The correlations are its lower triangle, unless there are too many for a line.
std::string parameter_table(OptimizeRequest const& request, std::span<double const> point,
                            optimize::Uncertainty const& uncertainty) {
  constexpr Index most_correlated = 12;
  Index const n = std::ssize(point), correlated = n <= most_correlated ? n - 1 : 0;
  std::vector<double> const correlations = uncertainty.correlations();
  std::size_t widest = 9;
  for (Index d = 0; d < n; ++d) widest = std::max(widest, variable_name(request, d).size());
  auto const width = [&](Index d) { return std::max<std::size_t>(variable_name(request, d).size(), 6); };
  std::string table = fmt::format("{:<{}} {:>17} {:>14}{}", "parameter", widest, "value", "standard error",
                                  correlated > 0 ? "   correlation with" : "");
  if (correlated > 0) table += fmt::format("\n{:{}}", "", widest + 35);
  for (Index j = 0; j < correlated; ++j) table += fmt::format(" {:>{}}", variable_name(request, j), width(j));
  for (Index d = 0; d < n; ++d) {
    double const error = uncertainty.standard_errors[d];
    table += fmt::format("\n{:<{}} {:>17.10g} {:>14}{}", variable_name(request, d), widest, point[d],
                         std::isnan(error) ? "unknown" : fmt::format("{:.4g}", error),
                         std::min(d, correlated) > 0 ? "  " : "");
    for (Index j = 0; j < std::min(d, correlated); ++j) {
      double const correlation = correlations[d * n + j];
      table += fmt::format(" {:>{}}", std::isnan(correlation) ? "-" : fmt::format("{:.3f}", correlation), width(j));
    }
  }
  return table + "\n";
}

}  // namespace

void summarise_fit(Job& job, OptimizeRequest const& request, optimize::Problem const& problem,
                   std::span<double const> point, optimize::Uncertainty const& uncertainty) {
  Summary values, errors;
  for (Index d = 0; d < std::ssize(point); ++d) {
    values.set(variable_name(request, d), point[d]);
    errors.set(variable_name(request, d), uncertainty.standard_errors[d]);
  }
  job.summary().set("parameters", values).set("parameter_errors", errors);
  job.add_table(parameter_table(request, point, uncertainty));
  job.summary().set("standard_errors", uncertainty.standard_errors);
  if (!request.sigma.empty()) job.summary().set("unscaled_errors", uncertainty.unscaled_errors);
  job.summary()
      .set("rows", problem.model->rows())
      .set("degrees_of_freedom", uncertainty.degrees_of_freedom)
      .set("residual_deviation", uncertainty.residual_deviation);
  std::vector<std::string> unknown;
  for (Index d = 0; d < problem.bounds.dimension(); ++d) {
    if (std::isnan(uncertainty.unscaled_errors[d])) unknown.push_back(variable_name(request, d));
  }
  if (!unknown.empty()) job.note(fmt::format("not determined by the data: {}", fmt::join(unknown, ", ")));
}

void write_fit(CheckpointWriter& writer, optimize::Model const& model, std::span<double const> point,
               optimize::Uncertainty const& uncertainty) {
  Index const n = std::ssize(point);
  writer.write_whole("standard_errors", {n}, uncertainty.standard_errors);
  writer.write_whole("covariance", {n, n}, uncertainty.covariance);
  writer.write_whole("correlations", {n, n}, uncertainty.correlations());
  writer.write_whole("fitted", {model.rows()}, side_values(model, fitted_side(model), point));
  writer.write_whole("residuals", {model.rows()}, residuals_of(model, point));
}

optimize::Table fit_table(optimize::Model const& model, std::span<double const> point) {
  optimize::Table table{{"observed", "fitted", "residual"},
                        {side_values(model, other(fitted_side(model)), point),
                         side_values(model, fitted_side(model), point), residuals_of(model, point)}};
  for (std::size_t k = 0; k < model.residual().columns().size(); ++k) {
    std::string name = model.residual().columns()[k];
    while (std::ranges::count(table.names, name) > 0) name += '_';
    table.names.push_back(name);
    std::vector<double>& column = table.columns.emplace_back(model.rows());
    for (Index i = 0; i < model.rows(); ++i) column[i] = model.row(i)[k];
  }
  return table;
}

io::Chart fit_chart(OptimizeRequest const& request, optimize::Model const& model, std::span<double const> point) {
  constexpr int curve_points = 1000;
  optimize::Expression const& residual = model.residual();
  Side const side = fitted_side(model);
  std::size_t const equals = request.fit.find('=');
  std::string const observed = side == Side::right ? request.fit.substr(0, equals)
                                                   : request.fit.substr(request.fit.find_first_not_of('=', equals));
  io::Series data{"data", side_values(model, side, point), side_values(model, other(side), point),
                  io::Series::Style::points};
  std::vector<int> const predictors = residual.columns(side);
  for (Index i = 0; i < model.rows() && predictors.size() == 1; ++i) data.x[i] = model.row(i)[predictors[0]];
  auto const [least, most] = std::ranges::minmax(data.x);
  bool const spans_decades = predictors.size() == 1 && least > 0 && most > 300 * least;
  io::Series curve{"fit", {}, {}};
  std::vector<double> row = {model.row(0).begin(), model.row(0).end()};
  for (int i = 0; i <= curve_points; ++i) {
    double const along = double(i) / curve_points,
                 x = spans_decades ? least * std::pow(most / least, along) : std::lerp(least, most, along);
    if (predictors.size() == 1) row[predictors[0]] = x;
    curve.x.push_back(x);
    curve.y.push_back(predictors.size() == 1 ? residual.value(side, point, row) : x);
  }
  return {
      request.fit, {predictors.size() == 1 ? residual.columns()[predictors[0]] : "Fitted value", spans_decades},
      {observed},  {data, curve},
      {},          {{"", data.x, residuals_of(model, point), io::Series::Style::points}, {"", {least, most}, {0, 0}}},
      "Residual"};
}

}  // namespace quadriga::app
