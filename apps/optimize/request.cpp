#include "apps/optimize/request.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "quadriga/core/optimize/formula/syntax.hpp"
#include "quadriga/core/optimize/objectives/cluster.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::app {
namespace {

using optimize::Method;

/// The first are in the order of optimize::Function.
std::vector<std::string> const function_names{"sphere", "ellipsoid", "rosenbrock", "rastrigin",
                                              "ackley", "griewank",  "schwefel",   "lennard-jones"};
Choices<Method> const method_names{
    {"auto", Method::automatic}, {"bees", Method::bees},   {"bees-simple", Method::bees_simple},
    {"de", Method::de},          {"cmaes", Method::cmaes}, {"hopping", Method::hopping}};

optimize::Bounds parse_bounds(std::string const& text) {
  optimize::Bounds bounds;
  for (std::string const& range : split(text, ',')) {
    std::vector<std::string> const ends = split(range, ':');
    if (ends.size() != 2) throw InputError(io::quote(range) + " is not a range; write LO:HI, as in --bounds=-5:5");
    bounds.lower.push_back(to_real(ends[0]));
    bounds.upper.push_back(to_real(ends[1]));
    if (bounds.lower.back() > bounds.upper.back()) throw InputError(io::quote(range) + " has its upper end first");
  }
  return bounds;
}

void define_bees(Options& options, optimize::BeesOptions& bees, std::string& last_given) {
  Options own;
  own.integer("--sites", bees.sites, {.least = 1}, "bees: on each island; one for 25 bees, or 10 for bees-simple");
  own.integer("--recruits", bees.recruits, {.least = 1}, "bees: for each ordinary site");
  own.integer("--elite-sites", bees.elite_sites, {.least = 0}, "bees: by default half of the sites");
  own.integer("--elite-recruits", bees.elite_recruits, {.least = 1}, "bees: for each elite site, by default 30");
  own.real("--patch", bees.patch, {0, 1}, "bees: a new site's reach, as a fraction of each range");
  own.real("--shrink", bees.shrink, {0, 1},
           "bees: the factor by which a site's patch shrinks after a round with no improvement");
  own.integer("--stale-limit", bees.stale_limit, {.least = 1},
              "bees: abandon a site after this many rounds in a row with no improvement");
  own.real("--step", bees.step, {.least = 0}, "bees-simple: a recruit's reach in each variable");
  for (Options::Option const& option : own.list()) {
    auto const set = [option, &last_given](std::string const& text) {
      option.set(text);
      last_given = option.name;
    };
    options.custom(option.name, option.type, set, option.help, option.default_text);
  }
}

}  // namespace

std::string name_of(Method method) {
  return method == Method::exhaustive ? "exhaustive" : word_for(method_names, method);
}

void OptimizeRequest::define(Options& options) {
  Choices<std::string> functions;
  functions.reserve(function_names.size());
  for (std::string const& name : function_names) functions.emplace_back(name, name);
  options.choice("--function", function, functions, "A built-in objective");
  options.integer("--instance", instance, {.least = 0}, "Shift and rotate a test function; 0 is its plain form");
  options.integer("--atoms", atoms, {2, optimize::largest_cluster}, "The size of a lennard-jones cluster");
  options.text("--formula", "TEXT", formula, "An objective in x1, x2 and so on, such as 'sum(i=1:n, (x[i]-i)^2)'");
  options.text("--fit", "TEXT", fit,
               "A model in b1, b2 and so on, such as 'y = b1*exp(-b2*t)', to fit by least squares");
  options.text("--data", "FILE", data, "The table to fit, with named columns: text or HDF5");
  options.text("--sigma", "COLUMN", sigma, "The standard deviation of each row of the table");
  options.text("--plugin", "FILE.so", plugin, "A compiled objective");
  options.custom(
      "--plugin-arg", "TEXT", [this](std::string const& text) { plugin_argument = text; }, "Is passed to the plugin");

  options.integer("--dim", dimension, {1, optimize::most_variables},
                  "The number of variables, if nothing else tells; 30 for a test function");
  options.custom(
      "--bounds", "LO:HI[,LO:HI...]", [this](std::string const& text) { bounds = parse_bounds(text); },
      "One range for all variables, or one for each. Equal ends fix a variable");
  options.repeated(
      "--constraint", "TEXT", [this](std::string const& text) { constraints.push_back(text); },
      "An inequality or equality, such as 'x1+x2<=1' or 'x1*x2==4'. May be given more than once");
  options.real("--constraint-tolerance", constraint_tolerance, {.least = 0},
               "How far an equality may be off; by default 1e-8");
  options.repeated(
      "--integer", "x1,x3,...",
      [this](std::string const& text) { std::ranges::copy(split(text, ','), std::back_inserter(integers)); },
      "The variables that take only whole values, or all");
  auto const set_start = [this](std::string const& text) {
    for (std::string const& value : split(text, ',')) search.start.push_back(to_real(value));
  };
  options.custom("--x0", "V,V,...", set_start, "A point to descend from. The result is never worse than that descent");
  options.flag("--maximize", search.maximize, "Look for the largest value");

  options.choice("--method", search.method, method_names, "auto gives turns to those that suit the objective");
  options.choice("--precision", single, {{"double", false}, {"single", true}},
                 "The precision of the points and values");
  options.integer("--population", search.population, {.least = 1},
                  "The size of the population, over all islands and ranks; by default the method chooses");
  options.integer("--islands", search.islands, {.least = 1}, "Parts of the population that search on their own");
  options.integer("--migration-interval", search.migration_interval, {.least = 1},
                  "Iterations between migrations of each island's best point to the next island");
  options.integer("--iterations", search.iterations, {.least = 1}, "Stop after this many");
  options.integer("--evaluations", search.evaluations, {.least = 1}, "Stop before this many are exceeded");
  options.real("--target", search.target, {}, "Stop at this value; exit 1 if it is not reached");
  options.flag("--polish", search.polish, "Refine the best point locally; for a cluster, every candidate");
  options.flag("--relax", search.relax, "Refine every candidate locally");
  define_bees(options, search.bees, bees_option);
}

void OptimizeRequest::complete() {
  int const objectives = int(!function.empty()) + int(!formula.empty()) + int(!fit.empty()) + int(!plugin.empty());
  if (objectives == 0)
    throw InputError("name the objective with --formula, --fit, --plugin or --function, as in --function sphere");
  if (objectives > 1) throw InputError("give only one of --formula, --fit, --plugin and --function");
  auto const require = [](bool given, bool allowed, std::string const& option, char const* partner) {
    if (given && !allowed) throw InputError(fmt::format("{} needs {}", option, partner));
  };
  bool const is_cluster = function == function_names.back();
  require(is_cluster, atoms.has_value(), "--function lennard-jones", "--atoms");
  require(atoms.has_value(), is_cluster, "--atoms", "--function lennard-jones");
  require(instance.has_value(), test_function().has_value(), "--instance",
          "a test function, such as --function sphere");
  require(!fit.empty(), !data.empty(), "--fit", "--data");
  require(!data.empty(), !fit.empty(), "--data", "--fit");
  require(!sigma.empty(), !fit.empty(), "--sigma", "--fit");
  require(!plugin_argument.empty(), !plugin.empty(), "--plugin-arg", "--plugin");
  require(search.maximize, fit.empty(), "--maximize", "an objective other than --fit");
  if (!bees_option.empty() && search.method == Method::automatic) search.method = Method::bees;
  require(!bees_option.empty(), search.method == Method::bees || search.method == Method::bees_simple, bees_option,
          "--method bees or bees-simple");
}

std::optional<optimize::Function> OptimizeRequest::test_function() const {
  auto const found = std::find(function_names.begin(), function_names.end() - 1, function);
  if (found == function_names.end() - 1) return std::nullopt;
  return static_cast<optimize::Function>(found - function_names.begin());
}

}  // namespace quadriga::app
