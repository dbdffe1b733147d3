#include "apps/optimize/search.hpp"

#include <fmt/format.h>

#include "apps/common/checkpoints.hpp"
#include "apps/optimize/plugin_output.hpp"
#include "apps/optimize/report.hpp"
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
    job.write([&](io::ResultFile& file) {
      io::Hdf5Writer writer(comm, file);
      optimize::write_best(writer, result);
    });
  }
  summarise_search(job, request, result);
  job.summary().set("checkpoint", checkpoints.location().str());
  job.keep_summary();
  return fmt::format("; the best point so far, of value {}, is /best_point in {}; run again with --resume to go on",
                     result.best_value, checkpoints.location().str());
}

void search(Job& job, OptimizeRequest const& request, optimize::Problem const& problem) {
  Checkpoints checkpoints(job, [&] { return identity_of(request, problem); }, {request.data, request.plugin});
  auto solver = job.setup([&] { return optimize::ProblemSolver(job.context(), problem, request.search); });
  RunControl const control = checkpoints.control("evaluations");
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

}  // namespace

void search_for_optimum(Job& job, OptimizeRequest const& request) {
  if (request.plugin.empty()) return search(job, request, load_problem(job, request));
  std::optional<DivertedOutput> diverted;
  if (job.options().json) diverted.emplace();
  io::Plugin const plugin = job.read(
      [&] { return io::Plugin(job.context(), request.plugin, request.plugin_argument, stated_dimension(request)); });
  search(job, request, load_problem(job, request, &plugin, plugin.dimension(), plugin.bounds()));
}

}  // namespace quadriga::app
