#include "quadriga/core/optimize/simulation/on_device.hpp"

#include <utility>

#include "quadriga/core/optimize/built_in.hpp"
#include "quadriga/core/optimize/driver/clock.hpp"
#include "quadriga/core/optimize/formula.hpp"
#include "quadriga/core/optimize/methods/box.hpp"
#include "quadriga/core/optimize/optimizer.hpp"

namespace quadriga::optimize {
namespace {

class InProcess final : public Workers {
 public:
  InProcess(Context const& context, Problem const& problem)
      : exec_(context.exec()),
        given_(problem.objective),
        outputs_(allocate<double>("quadriga::optimize::outputs"_label, outputs_of(problem).total())) {
    if (problem.landscape) made_.push_back(std::make_unique<BuiltIn<double>>(exec_, *problem.landscape));
    if (problem.formula) made_.push_back(std::make_unique<Formula<double>>(exec_, *problem.formula));
    for (Expression const& one : problem.objectives) made_.push_back(std::make_unique<Formula<double>>(exec_, one));
    if (made_.empty() == (given_ == nullptr))
      throw InputError("workers evaluate formulas, a test function or an objective");
  }

  [[nodiscard]] Index slots() const override { return 1; }

  void start(Index number, std::span<double const> point) override {
    double const begun = detail::steady_seconds();
    grow(point_, "quadriga::optimize::points"_label, std::ssize(point));
    copy(exec_, point_, point);
    Points<double> const points = detail::lay_out(point_.data(), 1, std::ssize(point));
    if (given_ != nullptr) given_->score(exec_, points, outputs_);
    for (Index k = 0; k < std::ssize(made_); ++k) made_[k]->score(exec_, points, slice(outputs_, k, 1));
    Response response{.outputs = to_host(exec_, outputs_)};
    response.seconds = detail::steady_seconds() - begun;
    ended_.emplace_back(number, std::move(response));
  }

  [[nodiscard]] std::vector<std::pair<Index, Response>> collect(double /*seconds*/) override {
    return std::exchange(ended_, {});
  }

  void abandon() override { ended_.clear(); }

 private:
  Exec const& exec_;
  Objective<double> const* given_;
  std::vector<std::unique_ptr<Objective<double>>> made_;
  Vector<double> point_, outputs_;
  std::vector<std::pair<Index, Response>> ended_;
};

class ScoredOnHost final : public Objective<double> {
 public:
  ScoredOnHost(Outputs outputs, detail::BatchScore const& score) : outputs_(outputs), score_(score) {}

  [[nodiscard]] Outputs outputs() const override { return outputs_; }
  [[nodiscard]] bool costly() const override { return true; }

  void score(Exec const& exec, Points<double> const& points, Vector<double> const& values) const override {
    if (points.count == 0) return;
    std::vector<double> rows = detail::download(exec, points), columns;
    for (double& coordinate : rows) coordinate += 0.0;  // Which turns -0 into 0.
    rows = score_(rows);
    for (Index k = 0; k < outputs_.total(); ++k) {
      for (Index i = 0; i < points.count; ++i) columns.push_back(rows[i * (outputs_.objectives + 1) + k]);
    }
    copy(exec, values, columns);
    exec.fence();
  }

 private:
  Outputs outputs_;
  detail::BatchScore const& score_;
};

}  // namespace

std::unique_ptr<Workers> make_workers(Context const& context, Problem const& problem) {
  return std::make_unique<InProcess>(context, problem);
}

void detail::search_by_batches(Context const& context, Simulation const& simulation, OptimizeOptions const& options,
                               BatchScore const& score, BatchSearch& search) {
  Context const alone(MPI_COMM_SELF, context.exec());
  bool const constrained = simulation.violation || simulation.outputs.constraints > 0;
  ScoredOnHost const objective({simulation.outputs.objectives, constrained ? 1 : 0}, score);
  if (simulation.outputs.objectives > 1) {
    optimize::Problem const problem{.bounds = simulation.bounds, .objective = &objective};
    ParetoSolver solver(alone, problem, options);
    ParetoFront const plan = solver.result();
    search = {plan.population, 0, plan.method};
    solver.run();
  } else {
    Optimizer<double> optimizer(alone, objective, simulation.bounds, options);
    search = {optimizer.result().population, 0, optimizer.result().found_by};
    optimizer.run();
  }
}

}  // namespace quadriga::optimize
