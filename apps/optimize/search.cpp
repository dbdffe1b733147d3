#include "apps/optimize/search.hpp"

#include <limits>

#include "apps/common/checkpoints.hpp"
#include "apps/optimize/report.hpp"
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

/// A plugin has no second form to be checked against, so it scores the point again, alone.
template <class T>
bool scores_again(Context const& context, optimize::Objective<T> const& objective, OptimizeResult const& result) {
  std::vector<T> const coordinates(result.best_point.begin(), result.best_point.end());
  auto const point = to_device(context.exec(), "quadriga::optimize::verified_point"_label, coordinates);
  auto const value = allocate<T>("quadriga::optimize::verified_value"_label, 1);
  objective.score(context.exec(), {point.data(), 1, length(point), length(point), 1}, value);
  return read_item(context.exec(), value, 0) == result.best_value;
}

template <class T>
bool is_right(Job& job, OptimizeRequest const& request, OptimizeProblem const& problem,
              optimize::Objective<T> const& objective, OptimizeResult const& result) {
  constexpr double epsilon = std::numeric_limits<T>::epsilon();
  if (!is_allowed(problem, result.best_point, result.feasible, sizeof(T) == 4)) return false;
  if (problem.landscape) return optimize::has_value(*problem.landscape, result.best_point, result.best_value, epsilon);
  if (problem.formula) return problem.formula->has_value(result.best_point, result.best_value, epsilon);
  if (problem.model) return problem.model->has_value(result.best_point, result.best_value, epsilon);
  if (request.atoms) return optimize::has_energy(result.best_point, result.best_value, epsilon);
  return scores_again(job.context(), objective, result);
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
  job.compute([&] {
    if (!resumes) optimizer.start();
    while (!optimizer.advance(checkpoints.pause()) && checkpoints.save(write_state)) {
    }
    result = optimizer.result();
  });
  if (checkpoints.stopped()) return summarise_search(job, request, result);

  std::optional<optimize::Uncertainty> uncertainty;
  if (fit != nullptr && std::isfinite(result.best_value))
    uncertainty = fit->uncertainty(context.exec(), problem.bounds, result.best_point);
  report_optimum(job, request, problem, result, uncertainty);
  job.verify([&] { return is_right(job, request, problem, objective, result); });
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
  if (request.single && !(request.fit.empty() && request.plugin.empty()))
    job.note("fits and plugins always work in double precision");
  if (!request.plugin.empty()) {
    io::Plugin const plugin = job.read(
        [&] { return io::Plugin(job.context(), request.plugin, request.plugin_argument, stated_dimension(request)); });
    return search(job, request, load_problem(job, request, plugin.dimension(), plugin.bounds()), plugin);
  }
  OptimizeProblem const problem = load_problem(job, request);
  if (problem.model) {
    optimize::Fit const fit = job.setup([&] { return optimize::Fit(job.context().exec(), *problem.model); });
    return search(job, request, problem, fit, &fit);
  }
  request.single ? search_in<float>(job, request, problem) : search_in<double>(job, request, problem);
}

}  // namespace quadriga::app
