#include "apps/optimize/problem.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "quadriga/core/optimize/objectives/cluster.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/runtime/session.hpp"
#include "quadriga/io/optimize/table_file.hpp"
#include "quadriga/io/text/cells.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::app {
namespace {

using optimize::Bounds;
using optimize::Expression;

std::vector<std::string> parameter_names(OptimizeRequest const& request) {
  std::vector<std::string> names(request.parameters.size());
  std::ranges::transform(request.parameters, names.begin(), &Parameter::name);
  return names;
}

/// The names that help to find the header. --sigma may be one that is no plain word, or a formula.
std::vector<std::string> expected_columns(OptimizeRequest const& request) {
  std::vector<std::string> names = blaming("--fit", [&] { return Expression::possible_columns(request.fit); });
  for (Parameter const& parameter : request.parameters) std::erase(names, parameter.name);
  if (!request.sigma.empty() && !io::parse_real(request.sigma)) names.push_back(request.sigma);
  return names;
}

optimize::Model load_model(Job& job, OptimizeRequest const& request) {
  Communicator const& comm = comm_of(job.context());
  io::TableFile file = request.held_data != nullptr
                           ? io::TableFile(comm, request.data, *request.held_data)
                           : io::TableFile(comm, io::Location::parse(request.data), expected_columns(request));
  Expression residual = blaming("--fit", [&] {
    return request.parameters.empty() ? Expression::residual(request.fit, file.names(), stated_dimension(request))
                                      : Expression::named_residual(request.fit, file.names(), parameter_names(request));
  });
  std::vector<std::string> names = residual.columns();
  if (!request.sigma.empty() && optimize::names_column(file.names(), request.sigma)) {
    names.push_back(request.sigma);
  } else if (!request.sigma.empty()) {
    Expression const sigma = blaming("--sigma", [&] { return Expression::of_columns(request.sigma, file.names()); });
    names.insert(names.end(), sigma.columns().begin(), sigma.columns().end());
  }
  using Missing = io::TableFile::Missing;
  optimize::Table const table =
      file.read(names, request.skips_missing.value_or(false) ? Missing::skip : Missing::refuse);
  optimize::Loss const loss{request.loss.value_or(optimize::Loss::Kind::linear), request.loss_scale.value_or(1)};
  for (std::string const& note : file.notes()) job.note(note);
  double const bytes = 8.0 * double(table.rows()) * double(names.size() + 1);
  require_memory(job.context(), {.device = bytes, .host = 2 * bytes}, request.data);
  return blaming(request.data, [&] { return optimize::Model(std::move(residual), table, request.sigma, loss); });
}

/// Each has as many variables as the one with the most. One that uses n needs to be told.
std::vector<Expression> parse_objectives(OptimizeRequest const& request) {
  auto const parse_all = [&](std::optional<Index> dimension) {
    std::vector<Expression> parsed;
    for (std::string const& text : request.objectives)
      parsed.push_back(blaming("--objective", [&] { return Expression::objective(text, dimension); }));
    return parsed;
  };
  return parse_all(std::ranges::max(parse_all(stated_dimension(request)), {}, &Expression::dimension).dimension());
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

std::vector<Index> integer_variables(OptimizeRequest const& request, char letter, Index dimension) {
  std::vector<Index> numbers;
  for (std::string const& given : request.integers) {
    auto const named = std::ranges::find(request.parameters, io::detail::trimmed(given), &Parameter::name);
    if (named != request.parameters.end()) {
      numbers.push_back(named - request.parameters.begin());
      continue;
    }
    std::string name = io::lower_case(given);
    std::erase(name, ' ');
    for (Index d = 0; d < dimension && name == "all"; ++d) numbers.push_back(d);
    if (name == "all") continue;
    std::optional<Index> const number = io::parse_integer(name.starts_with(letter) ? name.substr(1) : name);
    if (!number || *number < 1 || *number > dimension) {
      throw InputError(fmt::format("--integer: {} is not one of {} to {}", io::quote(given), variable_name(request, 0),
                                   variable_name(request, dimension - 1)));
    }
    numbers.push_back(*number - 1);
  }
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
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

std::string briefly(std::string const& text) {
  if (text.size() <= 200) return text;
  std::uint64_t hash = 0xcbf29ce484222325;
  for (unsigned char const byte : text) hash = (hash ^ byte) * 0x100000001b3;
  return fmt::format("{} characters with the hash {:016x}", text.size(), hash);
}

std::string variable_name(OptimizeRequest const& request, Index d) {
  if (!request.parameters.empty()) return request.parameters[d].name;
  return fmt::format("{}{}", request.fit.empty() ? 'x' : 'b', d + 1);
}

std::string objective_text(OptimizeRequest const& request) {
  return fmt::format("{}{}{}{}{}", request.function, request.formula, request.fit, request.command,
                     fmt::join(request.objectives, ", "));
}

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
    if (stated.value_or(dimension) != dimension)
      throw InputError(fmt::format("--parameters names {}, but other options are for {}", dimension, *stated));
    usual = {std::vector(dimension, -optimize::no_bound), std::vector(dimension, optimize::no_bound)};
  } else if (!request.objectives.empty()) {
    problem.objectives = job.read([&] { return parse_objectives(request); });
    dimension = problem.objectives.front().dimension();
  }
  char const letter = problem.model ? 'b' : 'x';
  problem.bounds = complete_bounds(request.bounds, dimension, usual);
  apply_bounds(request.parameters, problem.bounds);
  problem.bounds.integers = integer_variables(request, letter, dimension);
  if (!request.constraints.empty()) {
    problem.violation = blaming("--constraint", [&] {
      return Expression::violation(request.constraints, dimension, letter, request.constraint_tolerance,
                                   parameter_names(request));
    });
  }
  if (request.single && (!problem.single() || !(request.command + request.log).empty()))
    job.note("fits, commands, plugins, logs, equalities and several objectives always work in double precision");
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
  identity.set("objective", briefly(objective_text(request)))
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
  if (!request.parameters.empty()) identity.set("--parameters", listed(parameter_names(request)));
  if (request.loss) identity.set("--loss", fmt::format("{} {}", int(*request.loss), request.loss_scale.value_or(1)));
  if (request.objective_count) identity.set("--objectives", *request.objective_count);
  return identity;
}

}  // namespace quadriga::app
