#include <fmt/format.h>

#include <cmath>

#include "apps/common/job.hpp"
#include "apps/common/program.hpp"
#include "quadriga/core/optimize/built_in.hpp"
#include "quadriga/core/optimize/optimizer.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::app {
namespace {

using optimize::Bounds;
using optimize::Function;
using optimize::Method;

constexpr Index largest_dimension = 10'000'000;

Bounds parse_bounds(std::string const& text) {
  Bounds bounds;
  for (std::string const& range : split(text, ',')) {
    std::vector<std::string> const ends = split(range, ':');
    if (ends.size() != 2) throw InputError(io::quote(range) + " is not a range; write LO:HI, as in --bounds=-5:5");
    bounds.lower.push_back(to_real(ends[0]));
    bounds.upper.push_back(to_real(ends[1]));
    if (bounds.lower.back() > bounds.upper.back()) throw InputError(io::quote(range) + " has its upper end first");
  }
  return bounds;
}

/// In single precision, a range that holds no such number is stood in for by the nearest one.
template <class T>
bool is_inside(Bounds const& bounds, std::span<double const> point) {
  for (std::size_t d = 0; d < point.size(); ++d) {
    if (!(point[d] >= T(bounds.lower[d]) && point[d] <= T(bounds.upper[d]))) return false;
  }
  return true;
}

class Optimize final : public Command {
 public:
  [[nodiscard]] CommandHelp help() const override {
    return {"", "Looks for the global minimum of a function within bounds.",
            "--function rastrigin --dim 10 --bounds=-5.12:5.12 --population 4096 --evaluations 1e7 -o best.h5"};
  }

  void define(Options& options) override {
    options.choice("--function", function_,
                   {{"sphere", Function::sphere},
                    {"ellipsoid", Function::ellipsoid},
                    {"rosenbrock", Function::rosenbrock},
                    {"rastrigin", Function::rastrigin},
                    {"ackley", Function::ackley},
                    {"griewank", Function::griewank},
                    {"schwefel", Function::schwefel}},
                   "The built-in function to minimise");
    options.integer("--instance", instance_, {.least = 0}, "Shift and rotate it; 0 is the plain form");
    options.integer("--dim", dimension_, {1, largest_dimension}, "The number of variables: one for each range, or 30");
    options.custom(
        "--bounds", "LO:HI[,LO:HI...]", [this](std::string const& text) { bounds_ = parse_bounds(text); },
        "One range for all variables, or one for each. By default, the function's usual range");
    options.choice("--method", search_.method,
                   {{"bees", Method::bees}, {"bees-simple", Method::bees_simple}, {"auto", Method::bees}},
                   "auto is bees");
    options.choice("--precision", single_, {{"double", false}, {"single", true}}, "The working precision");
    options.integer("--population", search_.population, {.least = 1}, "Bees on all ranks: 100, or 256 for bees-simple");
    options.integer("--iterations", search_.iterations, {.least = 1},
                    "With no other budget, 100 a variable, at least 1000");
    options.integer("--evaluations", search_.evaluations, {.least = 1}, "Stop before this many are exceeded");
    options.real("--target", search_.target, {}, "Stop at this value; exit 1 if it is not reached");

    optimize::BeesOptions& bees = search_.bees;
    options.integer("--sites", bees.sites, {.least = 1}, "By default one for 25 bees, or 10 for bees-simple");
    options.integer("--recruits", bees.recruits, {.least = 1}, "For each ordinary site");
    options.integer("--elite-sites", bees.elite_sites, {.least = 0}, "bees: by default half of the sites");
    options.integer("--elite-recruits", bees.elite_recruits, {.least = 1}, "bees: for each elite site, by default 30");
    options.real("--patch", bees.patch, {0, 1}, "bees: a new site's reach, as a fraction of each range");
    options.real("--shrink", bees.shrink, {0, 1}, "bees: what a round with no gain does to the patch");
    options.integer("--stale-limit", bees.stale_limit, {.least = 1}, "bees: such rounds in a row that end a site");
    options.real("--step", bees.step, {.least = 0}, "bees-simple: a recruit's reach in each variable");
  }

  [[nodiscard]] std::vector<std::string> inputs() const override { return {}; }

  void run(Job& job) override {
    if (!function_) throw InputError("name the objective, as in --function sphere; --help lists them");
    complete_bounds();
    search_.seed = job.options().seed;
    search_.progress = job.progress("iterations");
    single_ ? minimise<float>(job) : minimise<double>(job);
  }

 private:
  void complete_bounds() {
    Index const ranges = bounds_.dimension(), dimension = dimension_.value_or(ranges > 1 ? ranges : 30);
    if (ranges == 0) {
      bounds_ = optimize::usual_bounds(*function_, dimension);
    } else if (ranges == 1) {
      bounds_ = {std::vector(dimension, bounds_.lower[0]), std::vector(dimension, bounds_.upper[0])};
    } else if (ranges != dimension) {
      throw InputError(fmt::format("--bounds has {} ranges, but --dim is {}; give one range, or one for each variable",
                                   ranges, dimension));
    }
  }

  template <class T>
  void minimise(Job& job) const {
    Context const& context = job.context();
    auto const landscape = job.setup([&] { return optimize::make_landscape(*function_, bounds_, instance_); });
    auto const objective = job.setup([&] { return optimize::BuiltIn<T>(context.exec(), landscape); });
    auto optimizer = job.setup([&] { return optimize::Optimizer<T>(context, objective, bounds_, search_); });
    optimize::OptimizeResult result{};
    job.compute([&] { result = optimizer.run(); });

    report(job, result);
    job.verify([&] {
      return is_inside<T>(bounds_, result.best_point) &&
             optimize::has_value(landscape, result.best_point, result.best_value, std::numeric_limits<T>::epsilon());
    });
    job.write([&](io::ResultFile& file) {
      Index const n = landscape.dimension;
      file.write_whole<double>("best_point", {n}, {result.best_point.begin(), result.best_point.end()});
      file.write_whole<double>("best_value", {}, {result.best_value});
      file.write_whole<double>("history", {std::ssize(result.history)}, {result.history.begin(), result.history.end()});
      if (!landscape.optimum.empty()) file.write_whole("optimum", {n}, landscape.optimum);
      if (!landscape.rotation.empty()) file.write_whole("rotation", {n, n}, landscape.rotation);
      file.set_integer("evaluations", result.evaluations);
    });
  }

  void report(Job& job, optimize::OptimizeResult const& result) const {
    bool const found = std::isfinite(result.best_value);
    if (!found) {
      job.miss("no_valid_point", "the objective was not finite at any point that was tried; check the bounds");
    } else if (search_.target && !result.reached_target) {
      job.miss("target_missed",
               fmt::format("the best value, {:.6g}, is above the target; raise the budget or the population",
                           result.best_value));
    }
    job.summary()
        .set("method", search_.method == Method::bees ? "bees" : "bees-simple")
        .set("best_value", result.best_value)
        .set("best_point", std::vector<double>(result.best_point.begin(), result.best_point.end()))
        .set("feasible", found)
        .set("population", result.population)
        .set("iterations", result.iterations)
        .set("evaluations", result.evaluations)
        .set("invalid_evaluations", result.invalid_evaluations);
  }

  std::optional<Function> function_;
  Index instance_ = 0;
  std::optional<Index> dimension_;
  Bounds bounds_;
  bool single_ = false;
  optimize::OptimizeOptions search_;
};

}  // namespace
}  // namespace quadriga::app

int main(int argc, char** argv) {
  quadriga::app::Program program{"quadriga-optimize", "Global optimisation.", {}};
  program.commands.push_back(std::make_unique<quadriga::app::Optimize>());
  return quadriga::app::run(program, argc, argv);
}
