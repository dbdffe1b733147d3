#include "apps/optimize/problem.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "quadriga/core/optimize/objectives/cluster.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/runtime/session.hpp"
#include "quadriga/io/optimize/table_file.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::app {
namespace {

using optimize::Bounds;
using optimize::Expression;

optimize::Model load_model(Job& job, OptimizeRequest const& request) {
  std::vector<std::string> names = blaming("--fit", [&] { return Expression::possible_columns(request.fit); });
  if (!request.sigma.empty()) names.push_back(request.sigma);
  io::TableFile file(comm_of(job.context()), io::Location::parse(request.data), names);
  Expression residual =
      blaming("--fit", [&] { return Expression::residual(request.fit, file.names(), stated_dimension(request)); });
  names = residual.columns();
  if (!request.sigma.empty()) names.push_back(request.sigma);
  optimize::Table const table = file.read(names);
  for (std::string const& note : file.notes()) job.note(note);
  double const bytes = 8.0 * double(table.rows()) * double(names.size() + 1);
  require_memory(job.context(), {.device = bytes, .host = 2 * bytes}, request.data);
  return blaming(request.data, [&] { return optimize::Model(std::move(residual), table, request.sigma); });
}

Bounds complete_bounds(Bounds const& given, Index dimension, Bounds const& usual) {
  Index const ranges = given.dimension();
  if (ranges == 1) return {std::vector(dimension, given.lower[0]), std::vector(dimension, given.upper[0])};
  if (ranges == 0 && usual.dimension() == 0) {
    throw InputError("give the range to search, as in --bounds=-5:5 for all variables or --bounds=0:1,10:500 for each");
  }
  if (ranges != 0 && ranges != dimension) {
    throw InputError(fmt::format("--bounds has {} ranges, but --dim is {}; give one range, or one for each variable",
                                 ranges, dimension));
  }
  return ranges == 0 ? usual : given;
}

std::vector<Index> integer_variables(std::vector<std::string> const& names, char letter, Index dimension) {
  std::vector<Index> numbers;
  for (std::string const& given : names) {
    std::string name = io::lower_case(given);
    std::erase(name, ' ');
    for (Index d = 0; d < dimension && name == "all"; ++d) numbers.push_back(d);
    if (name == "all") continue;
    std::optional<Index> const number = io::parse_integer(name.starts_with(letter) ? name.substr(1) : name);
    if (!number || *number < 1 || *number > dimension) {
      throw InputError(fmt::format("--integer: {0} is not one of {1}1 to {1}{2}", io::quote(given), letter, dimension));
    }
    numbers.push_back(*number - 1);
  }
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
}

/// Text and lists as themselves if they are short, and else as their FNV-1a hash.
std::string briefly(std::string const& text) {
  if (text.size() <= 200) return text;
  std::uint64_t hash = 0xcbf29ce484222325;
  for (unsigned char const byte : text) hash = (hash ^ byte) * 0x100000001b3;
  return fmt::format("{} characters with the hash {:016x}", text.size(), hash);
}

template <class Items>
std::string listed(Items const& items) {
  return briefly(fmt::format("{}", fmt::join(items, ",")));
}

/// The same with a run of equal numbers given once, since there may be millions.
std::string in_runs(std::vector<double> const& numbers) {
  std::string text;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (i == 0 || numbers[i] != numbers[i - 1])
      text += fmt::format("{}{} from {}", i == 0 ? "" : ", ", numbers[i], i + 1);
  }
  return briefly(text);
}

}  // namespace

std::optional<Index> stated_dimension(OptimizeRequest const& request) {
  if (request.dimension) return request.dimension;
  if (request.bounds.dimension() > 1) return request.bounds.dimension();
  if (request.search.start.size() > 1) return std::ssize(request.search.start);
  return std::nullopt;
}

optimize::Problem load_problem(Job& job, OptimizeRequest const& request, optimize::Objective<double> const* plugin,
                               Index plugin_dimension, Bounds const& plugin_bounds) {
  optimize::Problem problem{.atoms = request.atoms, .objective = plugin, .prefers_single = request.single};
  std::optional<Index> const stated = stated_dimension(request);
  std::optional<optimize::Function> const function = request.test_function();
  Index dimension = plugin_dimension;
  Bounds usual = plugin_bounds;
  if (function) {
    dimension = stated.value_or(30);
    usual = optimize::usual_bounds(*function, dimension);
  } else if (request.atoms) {
    usual = optimize::cluster_bounds(*request.atoms);
    dimension = usual.dimension();
    if (stated.value_or(dimension) != dimension) {
      throw InputError(fmt::format("{} atoms have {} variables, not {}", *request.atoms, dimension, *stated));
    }
  } else if (!request.formula.empty()) {
    problem.formula =
        job.read([&] { return blaming("--formula", [&] { return Expression::objective(request.formula, stated); }); });
    dimension = problem.formula->dimension();
  } else if (!request.fit.empty()) {
    problem.model = job.read([&] { return load_model(job, request); });
    dimension = problem.model->residual().dimension();
  }
  char const letter = letter_of(problem);
  problem.bounds = complete_bounds(request.bounds, dimension, usual);
  problem.bounds.integers = integer_variables(request.integers, letter, dimension);
  if (!request.constraints.empty()) {
    problem.violation = blaming("--constraint", [&] {
      return Expression::violation(request.constraints, dimension, letter, request.constraint_tolerance);
    });
  }
  if (request.single && !problem.single()) job.note("fits, plugins and equalities always work in double precision");
  if (function) {
    problem.landscape =
        job.setup([&] { return optimize::make_landscape(*function, problem.bounds, request.instance.value_or(0)); });
  }
  return problem;
}

Summary identity_of(OptimizeRequest const& request, optimize::Problem const& problem) {
  optimize::OptimizeOptions const& search = request.search;
  optimize::BeesOptions const& bees = search.bees;
  auto const text = [](auto const& option) { return option ? fmt::to_string(*option) : "unset"; };
  Summary identity;
  identity.set("objective", briefly(request.function + request.formula + request.fit))
      .set("--instance", request.instance.value_or(0))
      .set("--sigma", request.sigma)
      .set("--plugin-arg", briefly(request.plugin_argument))
      .set("variables", problem.bounds.dimension())
      .set("lower bounds", in_runs(problem.bounds.lower))
      .set("upper bounds", in_runs(problem.bounds.upper))
      .set("--integer", listed(problem.bounds.integers))
      .set("--constraint", listed(request.constraints))
      .set("--x0", listed(search.start))
      .set("--maximize", search.maximize)
      .set("--method", name_of(search.method))
      .set("--precision", request.single ? "single" : "double")
      .set("--population", text(search.population))
      .set("--islands", search.islands)
      .set("--migration-interval", search.migration_interval)
      .set("--iterations", text(search.iterations))
      .set("--evaluations", text(search.evaluations))
      .set("--target", text(search.target))
      .set("--polish", search.polish)
      .set("--relax", search.relax)
      .set("--seed", fmt::to_string(search.seed))
      .set("options of the bees",
           fmt::format("{} {} {} {} {} {} {} {}", text(bees.sites), text(bees.elite_sites), text(bees.elite_recruits),
                       bees.recruits, bees.patch, bees.shrink, bees.stale_limit, bees.step))
      .set("back end", backend_name());
  if (request.constraint_tolerance) identity.set("--constraint-tolerance", text(request.constraint_tolerance));
  return identity;
}

}  // namespace quadriga::app
