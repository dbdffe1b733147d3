#include "apps/optimize/search.hpp"

#include <fmt/format.h>

#include "apps/common/checkpoints.hpp"
#include "apps/optimize/plugin_output.hpp"
#include "apps/optimize/report.hpp"
#include "apps/optimize/verify.hpp"
#include "quadriga/core/optimize/built_in.hpp"
#include "quadriga/core/optimize/fit.hpp"
#include "quadriga/core/optimize/formula.hpp"
#include "quadriga/core/optimize/lennard_jones.hpp"
#include "quadriga/core/optimize/optimizer.hpp"
#include "quadriga/io/optimize/plugin_file.hpp"
#include "quadriga/io/optimize/state_file.hpp"

namespace quadriga::app {
namespace {

using optimize::OptimizeResult;

template <class T>
double score_point(Exec const& exec, optimize::Objective<T> const& objective, std::span<double const> coordinates) {
  auto const point = to_device(exec, "quadriga::optimize::verified_point"_label,
                               std::vector<T>(coordinates.begin(), coordinates.end()));
  auto const value = allocate<T>("quadriga::optimize::verified_value"_label, 1);
  objective.score(exec, {point.data(), 1, length(point), length(point), 1}, value);
  return read_element(exec, value, 0);
}

/// Keeps what a run has found before its objective failed, and returns the words that say where.
std::string keep_progress(Job& job, OptimizeRequest const& request, OptimizeResult const& result,
                          Checkpoints& checkpoints, std::function<void(io::ResultFile&)> const& write_state) {
  if (!std::isfinite(result.best_value)) return "";
  checkpoints.save(write_state);
  // The result of an earlier run, which did end, is worth more than this.
  std::string const& output = job.options().output;
  Communicator const& comm = job.context().comm();
  if (!output.empty() && !comm.any(comm.agree([&] { return io::exists(io::Location::parse(output)); })))
    job.write([&](io::ResultFile& file) { write_best(file, result); });
  summarise_search(job, request, result);
  job.summary().set("checkpoint", checkpoints.location().str());
  job.keep_summary();
  return fmt::format("; the best point so far, of value {}, is /best_point in {}; run again with --resume to go on",
                     result.best_value, checkpoints.location().str());
}

template <class T>
void search(Job& job, OptimizeRequest const& request, OptimizeProblem const& problem,
            optimize::Objective<T> const& objective, optimize::Fit const* fit = nullptr) {
  Context const& context = job.context();
  Checkpoints checkpoints(job, [&] { return identity_of(request, problem); }, {request.data, request.plugin});
  std::optional<optimize::Formula<T>> violation;
  if (problem.violation) violation.emplace(context.exec(), *problem.violation);
  auto optimizer = job.setup([&] {
    return optimize::Optimizer<T>(context, objective, problem.bounds, request.search,
                                  violation ? &*violation : nullptr);
  });
  std::optional<io::Hdf5Object> earlier = checkpoints.resume();
  bool const resumes = earlier.has_value();
  if (resumes) {
    io::OptimizerStateReader reader(context.comm(), *earlier);
    job.read([&] { optimizer.restore(reader); });
    earlier.reset();
  }
  auto const write_state = [&](io::ResultFile& file) {
    io::OptimizerStateWriter writer(file);
    optimizer.save(writer);
    write_best(file, optimizer.result());
  };
  OptimizeResult result{};
  try {
    job.compute([&] {
      if (!resumes) optimizer.start();
      while (!optimizer.advance(checkpoints.pause()) && checkpoints.save(write_state)) {
      }
      result = optimizer.result();
    });
  } catch (optimize::ObjectiveError const& error) {
    throw SystemError(error.what() + keep_progress(job, request, optimizer.result(), checkpoints, write_state));
  }
  if (checkpoints.stopped()) return summarise_search(job, request, result);

  std::optional<optimize::Uncertainty> uncertainty;
  if (fit != nullptr && std::isfinite(result.best_value))
    uncertainty = fit->uncertainty(context.exec(), problem.bounds, result.best_point,
                                   problem.violation ? &*problem.violation : nullptr);
  report_optimum(job, request, problem, result, uncertainty);
  PointScore const score = [&](std::span<double const> point) { return score_point(context.exec(), objective, point); };
  std::vector<double> const correction = uncertainty ? uncertainty->correction : std::vector<double>();
  job.verify(
      [&] { return context.comm().agree([&] { return is_right(request, problem, result, score, correction); }); });
}

template <class T>
void search_in(Job& job, OptimizeRequest const& request, OptimizeProblem const& problem) {
  Exec const& exec = job.context().exec();
  if (problem.landscape) {
    search(job, request, problem, job.setup([&] { return optimize::BuiltIn<T>(exec, *problem.landscape); }));
  } else if (problem.formula) {
    search(job, request, problem, job.setup([&] { return optimize::Formula<T>(exec, *problem.formula); }));
  } else {
    search(job, request, problem, optimize::LennardJones<T>(*request.atoms));
  }
}

}  // namespace

void search_for_optimum(Job& job, OptimizeRequest const& request) {
  if (!request.plugin.empty()) {
    std::optional<DivertedOutput> diverted;
    if (job.options().json) diverted.emplace();
    io::Plugin const plugin = job.read(
        [&] { return io::Plugin(job.context(), request.plugin, request.plugin_argument, stated_dimension(request)); });
    return search(job, request, load_problem(job, request, plugin.dimension(), plugin.bounds()), plugin);
  }
  OptimizeProblem const problem = load_problem(job, request);
  if (problem.model) {
    optimize::Fit const fit = job.setup([&] { return optimize::Fit(job.context().exec(), *problem.model); });
    return search(job, request, problem, fit, &fit);
  }
  problem.single ? search_in<float>(job, request, problem) : search_in<double>(job, request, problem);
}

}  // namespace quadriga::app
