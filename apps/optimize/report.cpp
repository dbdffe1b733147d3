#include "apps/optimize/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "apps/optimize/fit_report.hpp"
#include "quadriga/core/optimize/local/active.hpp"
#include "quadriga/io/files/checkpoint_file.hpp"
#include "quadriga/io/files/file_names.hpp"
#include "quadriga/io/optimize/result_table.hpp"

namespace quadriga::app {
namespace {

using optimize::OptimizeResult;

std::vector<double> as_vector(std::span<double const> values) { return {values.begin(), values.end()}; }

std::vector<std::vector<double>> columns_of(std::span<double const> rows, Index width) {
  std::vector<std::vector<double>> columns(width);
  for (Index e = 0; e < std::ssize(rows); ++e) columns[e % width].push_back(rows[e]);
  return columns;
}

/// The outcome of a run with no feasible point, unless it has been named. Nothing need have been evaluated for a
/// violation.
void name_failure(Job& job, optimize::Problem const& problem, double violation) {
  if (job.has_missed()) return;
  if (!(violation > 0)) {
    job.miss("no_valid_point", "the objective was not finite at any point that was tried; check the bounds");
  } else {
    bool const has_equalities = problem.violation && problem.violation->has_equalities();
    job.miss("infeasible",
             fmt::format("no point that was tried meets the constraints; the best violates them by {:.6g}{}", violation,
                         has_equalities ? "; if that is only rounding, raise --constraint-tolerance" : ""));
  }
}

void name_outcome(Job& job, OptimizeRequest const& request, optimize::Problem const& problem,
                  OptimizeResult const& result) {
  if (!result.feasible) {
    name_failure(job, problem, result.violation);
  } else if (request.search.target && !result.reached_target) {
    job.miss("target_missed",
             fmt::format("the best value, {:.6g}, is {} the target; raise the budget or the population",
                         result.best_value, request.search.maximize ? "below" : "above"));
  }
}

void summarise_active(Job& job, OptimizeRequest const& request, optimize::Problem const& problem,
                      OptimizeResult const& result) {
  constexpr std::size_t most_in_a_note = 10;
  std::vector<std::string> active;
  for (auto const [d, is_upper] : optimize::active_bounds(problem.bounds, result.best_point)) {
    active.push_back(fmt::format("{} {} {}", variable_name(request, d),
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
  std::string const name = objective_text(request) + request.plugin;
  return {fmt::format("{}: {:.10g} by {}", io::shortened(name, 45), best, name_of(request.search.method)),
          {"Iteration"},
          axis,
          {series}};
}

/// Two objectives are drawn against each other. More are drawn on parallel axes, with a line for each point.
io::Chart front_chart(OptimizeRequest const& request, optimize::ParetoFront const& front) {
  constexpr Index most_lines = 500;
  Index const m = front.objectives;
  std::string const title = fmt::format("Pareto front: {} points by {}", front.size(), name_of(front.method));
  std::vector<std::vector<double>> const values = columns_of(front.values, m);
  auto const label = [&](Index k) {
    return request.objectives.empty() ? fmt::format("Objective {}", k + 1) : request.objectives[k];
  };
  if (m == 2) return {title, {label(0)}, {label(1)}, {{"", values[0], values[1], io::Series::Style::points}}};
  io::Series lines;
  std::vector<std::ranges::minmax_result<double>> ranges;
  for (Index k = 0; k < m && front.size() > 0; ++k) ranges.push_back(std::ranges::minmax(values[k]));
  for (Index i = 0; i < front.size(); i += ceil_div(front.size(), most_lines)) {
    for (Index k = 0; k < m; ++k) {
      auto const [least, most] = ranges[k];
      lines.x.push_back(double(k + 1));
      lines.y.push_back(most > least ? (values[k][i] - least) / (most - least) : 0);
    }
    lines.x.push_back(double(m));
    lines.y.push_back(NAN);
  }
  return {title, {"Objective"}, {"From its least value on the front to its greatest"}, {lines}};
}

/// A row for each point.
optimize::Table point_table(std::span<double const> points, Index dimension, std::span<double const> values,
                            Index objectives) {
  optimize::Table table{{}, columns_of(points, dimension)};
  std::ranges::move(columns_of(values, objectives), std::back_inserter(table.columns));
  for (Index d = 1; d <= dimension; ++d) table.names.push_back(fmt::format("x{}", d));
  for (Index k = 1; k <= objectives; ++k) table.names.push_back(objectives == 1 ? "value" : fmt::format("value{}", k));
  return table;
}

/// As a table if the output's name asks for one, and else as HDF5.
void write_output(Job& job, std::function<optimize::Table()> const& table,
                  std::function<void(CheckpointWriter&)> const& fill) {
  if (Caller* const caller = job.caller()) return fill(caller->datasets());
  Communicator const& comm = comm_of(job.context());
  std::string const& output = job.options().output;
  if (!output.empty() && !io::promised_format(io::Location::parse(output).file).empty()) {
    return job.writing([&] {
      optimize::Table const rows = comm.agree([&] { return comm.rank() == 0 ? table() : optimize::Table(); });
      io::write_table(comm, job.destination(output), rows);
    });
  }
  job.write([&](io::ResultFile& file) {
    io::Hdf5Writer writer(comm, file);
    fill(writer);
  });
}

}  // namespace

void state_budget(Job& job, Index evaluations) {
  job.note(fmt::format("the budget is {} evaluations; --evaluations sets another", evaluations));
}

void write_best_point(Job& job, OptimizeResult const& result) {
  write_output(
      job,
      [&] {
        return point_table(result.best_point, std::ssize(result.best_point), {&result.best_value, 1}, 1);
      },
      [&](CheckpointWriter& writer) { optimize::write_best(writer, result); });
}

void report_front(Job& job, OptimizeRequest const& request, optimize::Problem const& problem,
                  optimize::ParetoFront const& front) {
  std::vector<double> best, worst;
  for (std::vector<double> const& values : columns_of(front.values, front.objectives)) {
    best.push_back(values.empty() ? NAN : std::ranges::min(values));
    worst.push_back(values.empty() ? NAN : std::ranges::max(values));
  }
  if (request.search.maximize) std::swap(best, worst);
  Summary& summary = job.summary();
  summary.set("method", name_of(request.search.method));
  if (request.search.method == optimize::Method::automatic) summary.set("found_by", name_of(front.method));
  summary.set("objectives", front.objectives)
      .set("pareto_size", front.size())
      .set("ideal", best)
      .set("nadir", worst)
      .set("feasible", front.feasible)
      .set("violation", front.violation)
      .set("population", front.population)
      .set("iterations", front.iterations)
      .set("evaluations", front.evaluations)
      .set("invalid_evaluations", front.invalid_evaluations);
  if (!front.finished) return;
  if (!front.feasible) name_failure(job, problem, front.violation);
  Index const n = problem.bounds.dimension();
  write_output(
      job, [&] { return point_table(front.points, n, front.values, front.objectives); },
      [&](CheckpointWriter& writer) { optimize::write_front(writer, front, n); });
  job.plot([&] { return front_chart(request, front); });
}

void summarise_search(Job& job, OptimizeRequest const& request, OptimizeResult const& result) {
  Summary& summary = job.summary();
  summary.set("method", name_of(request.search.method));
  if (request.search.method == optimize::Method::automatic) summary.set("found_by", name_of(result.found_by));
  summary.set("best_value", result.best_value)
      .set("best_point", as_vector(result.best_point))
      .set("feasible", result.feasible);
  if (!request.constraints.empty() || request.command_constraints || result.violation > 0)
    summary.set("violation", result.violation);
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
  summarise_active(job, request, problem, result);
  if (uncertainty) summarise_fit(job, request, problem, result.best_point, *uncertainty);
  if (problem.model && !uncertainty)
    job.summary().set("standard_errors", std::vector<double>(result.best_point.size(), NAN));
  Index const n = problem.bounds.dimension();
  auto const table = [&] {
    return problem.model ? fit_table(*problem.model, result.best_point)
                         : point_table(result.best_point, n, {&result.best_value, 1}, 1);
  };
  write_output(job, table, [&](CheckpointWriter& writer) {
    optimize::write_best(writer, result);
    writer.write_whole("history", {std::ssize(result.history)}, as_vector(result.history));
    if (uncertainty) write_fit(writer, *problem.model, result.best_point, *uncertainty);
    if (problem.landscape && !problem.landscape->optimum.empty())
      writer.write_whole("optimum", {n}, problem.landscape->optimum);
    if (problem.landscape && !problem.landscape->rotation.empty())
      writer.write_whole("rotation", {n, n}, problem.landscape->rotation);
  });
  job.plot([&] {
    return uncertainty ? fit_chart(request, *problem.model, result.best_point) : convergence_chart(request, result);
  });
}

}  // namespace quadriga::app
