#include "apps/optimize/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "quadriga/core/optimize/local/active.hpp"
#include "quadriga/io/files/checkpoint_file.hpp"

namespace quadriga::app {
namespace {

using optimize::OptimizeResult;
using Side = optimize::Expression::Side;

std::vector<double> as_vector(std::span<double const> values) { return {values.begin(), values.end()}; }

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

void name_outcome(Job& job, OptimizeRequest const& request, optimize::Problem const& problem,
                  OptimizeResult const& result) {
  if (!std::isfinite(result.best_value)) {
    job.miss("no_valid_point", "the objective was not finite at any point that was tried; check the bounds");
  } else if (!result.feasible) {
    bool const has_equalities = problem.violation && problem.violation->has_equalities();
    job.miss("infeasible",
             fmt::format("no point that was tried meets the constraints; the best violates them by {:.6g}{}",
                         result.violation,
                         has_equalities ? "; if that is only rounding, raise --constraint-tolerance" : ""));
  } else if (request.search.target && !result.reached_target) {
    job.miss("target_missed",
             fmt::format("the best value, {:.6g}, is {} the target; raise the budget or the population",
                         result.best_value, request.search.maximize ? "below" : "above"));
  }
}

void summarise_active(Job& job, optimize::Problem const& problem, OptimizeResult const& result) {
  constexpr std::size_t most_in_a_note = 10;
  std::vector<std::string> active;
  for (auto const [d, is_upper] : optimize::active_bounds(problem.bounds, result.best_point)) {
    active.push_back(fmt::format("{}{} {} {}", letter_of(problem), d + 1,
                                 is_upper ? "<=" : ">=", is_upper ? problem.bounds.upper[d] : problem.bounds.lower[d]));
  }
  if (!active.empty()) {
    job.note(fmt::format("the best point is on a bound, so wider bounds may do better: {}{}",
                         fmt::join(std::span(active).first(std::min(active.size(), most_in_a_note)), ", "),
                         active.size() > most_in_a_note ? " and more" : ""));
  }
  if (problem.violation && result.feasible) {
    std::ranges::move(optimize::active_constraints(*problem.violation, problem.bounds, result.best_point),
                      std::back_inserter(active));
  }
  job.summary().set("active", active);
}

void summarise_fit(Job& job, OptimizeRequest const& request, optimize::Problem const& problem,
                   optimize::Uncertainty const& uncertainty) {
  job.summary().set("standard_errors", uncertainty.standard_errors);
  if (!request.sigma.empty()) job.summary().set("unscaled_errors", uncertainty.unscaled_errors);
  job.summary()
      .set("rows", problem.model->rows())
      .set("degrees_of_freedom", uncertainty.degrees_of_freedom)
      .set("residual_deviation", uncertainty.residual_deviation);
  std::vector<std::string> unknown;
  for (Index d = 0; d < problem.bounds.dimension(); ++d) {
    if (std::isnan(uncertainty.unscaled_errors[d])) unknown.push_back(fmt::format("b{}", d + 1));
  }
  if (!unknown.empty()) job.note(fmt::format("not determined by the data: {}", fmt::join(unknown, ", ")));
}

void write_fit(io::ResultFile& file, optimize::Model const& model, OptimizeResult const& result,
               optimize::Uncertainty const& uncertainty) {
  Index const n = std::ssize(result.best_point);
  file.write_whole("standard_errors", {n}, uncertainty.standard_errors);
  file.write_whole("covariance", {n, n}, uncertainty.covariance);
  std::vector<double> const fitted = side_values(model, fitted_side(model), result.best_point);
  std::vector<double> residuals = side_values(model, other(fitted_side(model)), result.best_point);
  std::ranges::transform(residuals, fitted, residuals.begin(), std::minus());
  file.write_whole("fitted", {model.rows()}, fitted);
  file.write_whole("residuals", {model.rows()}, residuals);
}

/// Values that span decades are drawn on a logarithmic axis, as they are or as their distance from the last.
io::Chart convergence_chart(OptimizeRequest const& request, OptimizeResult const& result) {
  io::Series series{"", std::vector<double>(result.history.size()), as_vector(result.history)};
  std::iota(series.x.begin(), series.x.end(), 1);
  auto const first = std::ranges::find_if(series.y, [](double value) { return std::isfinite(value); });
  double const best = result.best_value, start = first == series.y.end() ? 0 : *first;
  io::Axis axis{"Best value", !request.search.maximize && best >= 0 && start > 100 * best};
  if (!axis.logarithmic && std::abs(start - best) > 100 * std::abs(best)) {
    axis = {"Distance from the last best value", true};
    for (double& value : series.y) value = std::abs(value - best);
  }
  std::string const name =
      !request.function.empty() ? request.function : request.formula + request.plugin + request.fit;
  return {fmt::format("{}: {:.10g} by {}", io::shortened(name, 45), best, name_of(request.search.method)),
          {"Iteration"},
          axis,
          {series}};
}

/// With one predictor, the data and the curve. With more, the data against the fitted values.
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
  std::vector<double> row = as_vector(model.row(0));
  for (int i = 0; i <= curve_points; ++i) {
    double const along = double(i) / curve_points,
                 x = spans_decades ? least * std::pow(most / least, along) : std::lerp(least, most, along);
    if (predictors.size() == 1) row[predictors[0]] = x;
    curve.x.push_back(x);
    curve.y.push_back(predictors.size() == 1 ? residual.value(side, point, row) : x);
  }
  return {request.fit,
          {predictors.size() == 1 ? residual.columns()[predictors[0]] : "Fitted value", spans_decades},
          {observed},
          {data, curve}};
}

}  // namespace

void summarise_search(Job& job, OptimizeRequest const& request, OptimizeResult const& result) {
  Summary& summary = job.summary();
  summary.set("method", name_of(request.search.method));
  if (request.search.method == optimize::Method::automatic) summary.set("found_by", name_of(result.found_by));
  summary.set("best_value", result.best_value)
      .set("best_point", as_vector(result.best_point))
      .set("feasible", result.feasible);
  if (!request.constraints.empty()) summary.set("violation", result.violation);
  summary.set("population", result.population)
      .set("islands", request.search.islands)
      .set("iterations", result.iterations)
      .set("restarts", result.restarts)
      .set("evaluations", result.evaluations)
      .set("invalid_evaluations", result.invalid_evaluations);
}

void report_optimum(Job& job, OptimizeRequest const& request, optimize::Problem const& problem,
                    OptimizeResult const& result, std::optional<optimize::Uncertainty> const& uncertainty) {
  name_outcome(job, request, problem, result);
  summarise_search(job, request, result);
  summarise_active(job, problem, result);
  if (uncertainty) summarise_fit(job, request, problem, *uncertainty);
  if (problem.model && !uncertainty)
    job.summary().set("standard_errors", std::vector<double>(result.best_point.size(), NAN));
  job.write([&](io::ResultFile& file) {
    Index const n = problem.bounds.dimension();
    io::Hdf5Writer writer(comm_of(job.context()), file);
    optimize::write_best(writer, result);
    file.write_whole("history", {std::ssize(result.history)}, as_vector(result.history));
    if (uncertainty) write_fit(file, *problem.model, result, *uncertainty);
    if (problem.landscape && !problem.landscape->optimum.empty())
      file.write_whole("optimum", {n}, problem.landscape->optimum);
    if (problem.landscape && !problem.landscape->rotation.empty())
      file.write_whole("rotation", {n, n}, problem.landscape->rotation);
  });
  job.plot([&] {
    return uncertainty ? fit_chart(request, *problem.model, result.best_point) : convergence_chart(request, result);
  });
}

}  // namespace quadriga::app
