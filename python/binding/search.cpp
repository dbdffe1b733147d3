// The task "search", whose one step is quadriga-optimize.
//
// The function "objective" maps the array x, which has a row for each point, to one with a row for each output. It
// comes with the counts "constraints" and "vectorized", and perhaps "dimension". The function "callback" is shown the
// result so far, and gives an array to stop. A table to fit is the texts "columns" and the arrays "column0" and so on.
#include "apps/optimize/search.hpp"

#include "apps/optimize/problem.hpp"
#include "python/binding/arrays.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/optimize/objective.hpp"

namespace quadriga::python {
namespace {

void copy_points(Exec const& exec, optimize::Points<double> const& points, double* rows) {
  device::for_each(
      exec, "quadriga::python::copy_points"_label, points.count * points.dimension,
      QUADRIGA_LAMBDA(Index i) { rows[i] = points(i / points.dimension, i % points.dimension); });
}

class FunctionObjective final : public optimize::Objective<double> {
 public:
  FunctionObjective(Call& call, optimize::Outputs outputs) : call_(&call), outputs_(outputs) {}

  [[nodiscard]] optimize::Outputs outputs() const override { return outputs_; }
  [[nodiscard]] bool fallible() const override { return true; }

  /// A function of one point is taken as a plugin is, and one of a batch as a formula.
  [[nodiscard]] bool costly() const override { return call_->count("vectorized") != 1; }

  /// The function gets a copy, which it may keep or change.
  void score(Exec const& exec, optimize::Points<double> const& points, Vector<double> const& values) const override {
    if (points.count == 0) return;
    x_ = renewed(*call_, std::move(x_), Element::float64, {points.count, points.dimension});
    if (is_usable(x_)) {
      copy_points(exec, points, static_cast<double*>(x_.data));
    } else {
      grow(rows_, "quadriga::python::points"_label, x_.size());
      copy_points(exec, points, rows_.data());
      copy_into(exec, x_, 0, slice(rows_, 0, x_.size()));
    }
    Array const scores = call_->invoke("objective", {{"x", x_}}).value();
    if (scores.element != Element::float64 || scores.size() != outputs_.total() * points.count)
      throw SystemError("the objective gave another number of values than it has outputs");
    copy_bytes(exec, values.data(), scores.data, scores.bytes());
    exec.fence();
  }

 private:
  Call* call_;
  optimize::Outputs outputs_;
  mutable Array x_;
  mutable Vector<double> rows_;
};

optimize::Table table_of(Call const& call) {
  optimize::Table table{call.arguments.texts.at("columns"), {}};
  for (std::size_t k = 0; k < table.names.size(); ++k)
    table.columns.push_back(to_list<double>(call.exec, call.array("column" + std::to_string(k))));
  return table;
}

bool show_result(Call& call, std::function<void(CheckpointWriter&)> const& write) {
  write(call.datasets());
  Named<Array> shown = call.answer.arrays;
  for (auto const& [name, count] : call.answer.counts)
    *static_cast<Index*>((shown[name] = new_host_array(Element::int64, {})).data) = count;
  Communicator const& comm = call.context.comm();
  bool const stops = comm.any(comm.agree([&] { return call.invoke("callback", shown).has_value(); }));
  if (stops) call.job.succeed("stopped");
  return stops;
}

class SearchTask final : public Task {
 public:
  std::vector<std::string> define(std::string const& /*step*/, app::Options& options) override {
    request_.define(options);
    return {};
  }

  void run(std::string const& /*step*/, Call& call) override {
    bool const has_function = call.has_function("objective");
    if ((has_function || call.has_function("callback")) && !(request_.log + request_.command).empty())
      throw InputError("a function or a callback takes no --command or --log");
    if (has_function && !request_.plugin.empty()) throw InputError("give a function or a --plugin, and not both");
    if (has_function) request_.plugin = "the function";
    request_.complete();
    request_.search.seed = common.seed;
    optimize::Table const table = call.arguments.texts.contains("columns") ? table_of(call) : optimize::Table();
    if (call.arguments.texts.contains("columns")) request_.held_data = &table;
    if (call.has_function("callback")) request_.watch = [&](auto const& write) { return show_result(call, write); };
    has_function ? search_function(call) : app::search_for_optimum(call.job, request_);
  }

 private:
  void search_function(Call& call) {
    Index const constraints = call.count("constraints").value();
    if (constraints > optimize::most_returned_constraints) throw InputError("there may be at most 1000 constraints");
    FunctionObjective const objective(call, {request_.objective_count.value_or(1), constraints});
    Index const dimension = app::stated_dimension(request_).value_or(call.count("dimension").value_or(0));
    if (dimension == 0)
      throw InputError("the number of variables is not known; give --dim, or a range for each variable");
    optimize::Problem const problem = app::load_problem(call.job, request_, &objective, dimension);
    if (!objective.costly()) request_.plugin.clear();
    if (constraints > 0) request_.command_constraints = constraints;
    app::search(call.job, request_, problem);
  }

  app::OptimizeRequest request_;
};

}  // namespace

std::shared_ptr<Task> make_search() { return std::make_shared<SearchTask>(); }

}  // namespace quadriga::python
