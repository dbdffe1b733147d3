#include "apps/graph/measure.hpp"

#include <algorithm>
#include <deque>

#include "quadriga/core/graph/algorithms/statistics.hpp"
#include "quadriga/io/files/file_names.hpp"
#include "quadriga/io/graph/read_vertices.hpp"
#include "quadriga/io/graph/write_results.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::app {
namespace {

class CombinedMeasures : public Measure {
 public:
  explicit CombinedMeasures(std::vector<Measure*> parts) : parts_(std::move(parts)) {}

  [[nodiscard]] CommandHelp help() const override {
    std::string name;
    for (Measure const* const part : parts_) name += (name.empty() ? "" : ",") + part->help().name;
    return {name, "Several measures from one reading of the graph. An option goes to all that have it",
            name + " edges.csv -o table.csv"};
  }

  void define_own(Options& options) override {
    Options all;
    for (Measure* const part : parts_) part->define_own(all);
    for (Options::Option const& option : all.list()) {
      if (std::ranges::count(options.list(), option.name, &Options::Option::name) > 0) continue;
      auto const set_all = [list = all.list(), name = option.name](std::string const& text) {
        for (Options::Option const& same : list) {
          if (same.name == name) same.set(text);
        }
      };
      if (option.kind == Options::Kind::flag) {
        options.flag(option.name, flags_[option.name].first, option.help);
        flags_[option.name].second = set_all;
      } else {
        options.custom(option.name, option.type, set_all, option.help, option.default_text);
      }
    }
  }

  [[nodiscard]] std::vector<std::string> own_inputs() const override {
    std::vector<std::string> files;
    for (Measure const* const part : parts_) std::ranges::copy(part->own_inputs(), std::back_inserter(files));
    return files;
  }

  [[nodiscard]] Picture picture() const override {
    return std::ranges::all_of(parts_, [](Measure const* part) { return part->picture() == Picture::none; })
               ? Picture::none
               : Picture::curves;
  }

  void measure(Measurement& /*run*/) override { throw std::logic_error("the parts measure for themselves"); }

  [[nodiscard]] std::vector<Measure*> parts() override {
    for (auto const& [name, flag] : flags_) flag.second(flag.first ? "true" : "false");
    return parts_;
  }

 private:
  std::vector<Measure*> parts_;
  std::map<std::string, std::pair<bool, Options::Setter>> flags_;  ///< They reach the parts when those are asked for.
};

/// `group` is empty, or ends in a slash.
void write_measurement(io::ResultFile& file, Measurement const& run, std::string const& group) {
  for (io::VertexColumn const& column : run.columns)
    io::write_column(file, run.context, run.graph, {group + column.name, column.values});
  for (auto const& [name, vertices] : run.lists)
    io::write_vertex_list(file, run.context, run.graph, group + name, vertices);
  for (auto const& [name, value] : run.integers) file.set_integer(name, value, group.empty() ? "." : group);
}

void hand_over(GraphCaller& caller, Measurement const& run) {
  for (io::VertexColumn const& column : run.columns) caller.take_column(run.graph, column);
  for (auto const& [name, vertices] : run.lists) caller.take_list(run.graph, name, vertices);
}

}  // namespace

void Measurement::verify(std::function<bool()> const& check) {
  job.verify([&] {
    bool const passed = context.comm().all(check());
    summary.set("verified", passed);
    return verified = verified && passed;
  });
}

RunControl Measurement::control(std::string const& units, std::function<void(Summary&)> const& problem) {
  if (!is_alone) return {job.progress(units)};
  checkpoints = std::make_unique<Checkpoints>(job, [this, problem] {
    Summary all = describe_graph(job, graph);
    problem(all);
    return all;
  });
  return checkpoints->control(units);
}

graph::Vertex Measurement::find_vertex(std::string const& key, std::string const& label) {
  graph::Vertex const vertex = job.setup([&] {
    if (auto const found = io::find_vertex(context, graph.ids, label)) return *found;
    if (io::lower_case(label) == "max-degree") return graph::max_degree_vertex(context, graph);
    bool const is_id = graph.ids.names() == nullptr && io::parse_integer(label);
    throw InputError("--" + key + ": " +
                     (is_id || graph.ids.names() != nullptr
                          ? "vertex " + (is_id ? label : io::quote(label)) + " is not in " + input.name()
                          : "expected a vertex id or max-degree, but found " + io::quote(label)));
  });
  VertexLabels const found(context, graph, {vertex});
  found.set(summary, key, 0);
  labels[key] = found.text(0);
  integers[key] = graph.ids.names() != nullptr ? vertex : to_integer(labels[key]);
  return vertex;
}

void Measurement::add_scores(std::string const& name, Vector<double> const& scores) {
  std::vector<graph::Scored> const best = graph::top_scores(context, graph, scores, 10);
  std::vector<graph::Vertex> vertices(best.size());
  std::ranges::transform(best, vertices.begin(), &graph::Scored::vertex);
  VertexLabels const found(context, graph, vertices);
  std::vector<Summary> top(best.size());
  for (std::size_t i = 0; i < best.size(); ++i) {
    found.set(top[i], "vertex", i);
    top[i].set("score", best[i].score);
  }
  summary.set("top", top);
  columns.push_back({name, scores});
}

void Measure::define(Options& options) {
  input().define(options);
  define_own(options);
}

std::vector<std::string> Measure::inputs() const {
  std::vector<std::string> files = GraphCommand::inputs();
  std::ranges::copy(own_inputs(), std::back_inserter(files));
  return files;
}

void Measure::run(Job& job) {
  std::vector<Measure*> const measures = parts();
  std::vector<Weights> uses(measures.size());
  std::ranges::transform(measures, uses.begin(), &Measure::weights);
  std::vector<graph::Graph> const graphs = input().load(job, uses);
  bool const is_alone = measures.size() == 1;
  bool verified = true;
  std::vector<Summary> summaries(measures.size());
  std::deque<Measurement> runs;
  std::vector<io::VertexColumn> table;
  for (std::size_t i = 0; i < measures.size(); ++i) {
    runs.push_back(
        {job, job.context(), input(), graphs[i], is_alone ? job.summary() : summaries[i], is_alone, verified});
    if (uses[i]) runs.back().summary.set("weighted", graphs[i].weights.has_value());
    measures[i]->measure(runs.back());
    if (runs.back().stopped()) return;
    if (!is_alone) job.summary().set(measures[i]->help().name, summaries[i]);
    table.push_back({measures[i]->help().name, runs.back().columns.at(0).values});
  }
  if (caller() != nullptr) return hand_over(*caller(), runs.front());
  if (std::string const& output = job.options().output;
      !io::promised_format(io::Location::parse(output).file).empty()) {
    job.writing([&] { io::write_vertex_table(job.context(), graphs[0], job.destination(output), table); });
  } else {
    job.write([&](io::ResultFile& file) {
      io::write_vertices(file, job.context(), graphs[0]);
      for (std::size_t i = 0; i < runs.size(); ++i)
        write_measurement(file, runs[i], is_alone ? "" : table[i].name + "/");
    });
  }
  auto const drawn = std::ranges::find_if(runs, [](Measurement const& one) { return bool(one.chart); });
  if (drawn != runs.end()) job.plot(drawn->chart);
}

void define_source(Options& options, std::string& source) {
  source = "max-degree";
  options.text("--source", "ID|max-degree", source, "The vertex to start from, by its id or name");
}

std::unique_ptr<Command> combine_measures(std::vector<Command*> const& parts) {
  std::vector<Measure*> measures;
  for (Command* const part : parts) {
    auto* const measure = dynamic_cast<Measure*>(part);
    if (measure == nullptr)
      throw InputError(part->help().name + " gives no value for each vertex, so it cannot be joined to other commands");
    if (std::ranges::count(measures, measure) > 0) throw InputError(part->help().name + " is named twice");
    measures.push_back(measure);
  }
  return std::make_unique<CombinedMeasures>(measures);
}

}  // namespace quadriga::app
