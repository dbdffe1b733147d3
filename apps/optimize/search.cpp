#include "apps/optimize/search.hpp"

#include <fmt/format.h>

#include "apps/common/checkpoints.hpp"
#include "apps/optimize/plugin_output.hpp"
#include "apps/optimize/report.hpp"
#include "apps/optimize/simulate.hpp"
#include "quadriga/io/files/checkpoint_file.hpp"
#include "quadriga/io/optimize/plugin_file.hpp"

namespace quadriga::app {
namespace {

/// Keeps what a run has found before its objective failed, and returns the words that say where.
std::string keep_progress(Job& job, OptimizeRequest const& request, optimize::ProblemSolver& solver,
                          Checkpoints& checkpoints) {
  optimize::OptimizeResult const result = solver.result();
  if (!std::isfinite(result.best_value)) return "";
  checkpoints.save([&](CheckpointWriter& writer) { solver.save(writer); });
  // The result of an earlier run, which did end, is worth more than this.
  std::string const& output = job.options().output;
  Communicator const& comm = job.context().comm();
  if (!output.empty() && !comm.any(comm.agree([&] { return io::exists(io::Location::parse(output)); }))) {
    write_best_point(job, result);
  }
  summarise_search(job, request, result);
  job.summary().set("checkpoint", checkpoints.location().str());
  job.keep_summary();
  return fmt::format("; the best point so far, of value {}, is /best_point in {}; run again with --resume to go on",
                     result.best_value, checkpoints.location().str());
}

RunControl watched(RunControl control, OptimizeRequest const& request, std::function<void(CheckpointWriter&)> write) {
  if (request.watch)
    control.pause = [&request, pause = control.pause, write = std::move(write)] {
      return pause() || request.watch(write);
    };
  return control;
}

void search_for_front(Job& job, OptimizeRequest const& request, optimize::Problem const& problem,
                      Checkpoints& checkpoints) {
  auto solver = job.setup([&] { return optimize::ParetoSolver(job.context(), problem, request.search); });
  RunControl const control = watched(checkpoints.control("evaluations"), request, [&](CheckpointWriter& writer) {
    optimize::write_front(writer, solver.result(), problem.bounds.dimension());
  });
  optimize::ParetoFront front;
  try {
    job.compute([&] { front = solver.run(control); });
  } catch (optimize::ObjectiveError const& error) {
    if (solver.result().size() == 0) throw;
    checkpoints.save([&](CheckpointWriter& writer) { solver.save(writer); });
    throw SystemError(fmt::format("{}; the front so far is /pareto_points in {}; run again with --resume to go on",
                                  error.what(), checkpoints.location().str()));
  }
  report_front(job, request, problem, front);
  if (front.finished) job.verify([&] { return solver.verify(); });
}

}  // namespace

void search(Job& job, OptimizeRequest request, optimize::Problem const& problem) {
  if (!request.log.empty()) return optimise_with_log(job, request, problem);
  optimize::OptimizeOptions& options = request.search;
  if (std::vector<double> start = start_of(request.parameters, problem.bounds); !start.empty()) {
    if (!options.start.empty()) throw InputError("give the starts in --parameters or in --x0, not in both");
    options.start = std::move(start);
  }
  if (!request.plugin.empty() && !options.evaluations && !options.iterations && !options.population)
    state_budget(job, optimize::costly_budget(problem.bounds));
  Checkpoints checkpoints(job, [&] { return identity_of(request, problem); }, {request.data, request.plugin});
  if (optimize::outputs_of(problem).objectives > 1) return search_for_front(job, request, problem, checkpoints);
  auto solver = job.setup([&] { return optimize::ProblemSolver(job.context(), problem, request.search); });
  RunControl const control = watched(checkpoints.control("evaluations"), request,
                                     [&](CheckpointWriter& writer) { optimize::write_best(writer, solver.result()); });
  optimize::OptimizeResult result{};
  try {
    job.compute([&] { result = solver.run(control); });
  } catch (optimize::ObjectiveError const& error) {
    throw SystemError(error.what() + keep_progress(job, request, solver, checkpoints));
  }
  if (!result.finished) return summarise_search(job, request, result);

  std::optional<optimize::Uncertainty> const uncertainty = solver.uncertainty();
  report_optimum(job, request, problem, result, uncertainty);
  job.verify([&] { return solver.verify(uncertainty); });
}

void search_for_optimum(Job& job, OptimizeRequest const& request) {
  if (!request.command.empty()) return optimise_command(job, request);
  if (request.plugin.empty()) return search(job, request, load_problem(job, request));
  std::optional<DivertedOutput> diverted;
  if (job.options().json) diverted.emplace();
  io::Plugin const plugin = job.read([&] {
    return io::Plugin(job.context(), request.plugin, request.plugin_argument, stated_dimension(request),
                      request.objective_count);
  });
  search(job, request, load_problem(job, request, &plugin, plugin.dimension(), plugin.bounds()));
}

}  // namespace quadriga::app
