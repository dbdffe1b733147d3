// The commands bfs and graph500.
#include "quadriga/core/graph/algorithms/bfs.hpp"

#include <algorithm>

#include "apps/graph/measure.hpp"
#include "quadriga/core/graph/algorithms/graph500.hpp"
#include "quadriga/core/graph/storage/roots.hpp"
#include "quadriga/io/graph/write_results.hpp"

namespace quadriga::app {
namespace {

using graph::Balance;
using graph::Direction;

/// The options that both commands take.
struct SearchOptions {
  graph::LaunchOptions launch;
  std::optional<Direction> direction;
  bool trace = false;

  void define(Options& options) {
    define_launch(options, launch);
    options.choice("--direction", direction,
                   {{"auto", std::nullopt}, {"push", Direction::push}, {"pull", Direction::pull}},
                   "Which way a level is searched; auto pulls where the frontier is dense");
    options.flag("--trace", trace, "Print each level's frontier, edges, direction and launch");
  }

  [[nodiscard]] graph::Bfs prepare(Job& job, graph::Graph const& graph, Summary& summary) const {
    summary.set("advance", launch.balance ? name_of(*launch.balance) : "auto");
    return job.setup([&] { return graph::Bfs(job.context(), graph, launch, direction); });
  }
};

char const* direction_name(graph::Level const& level) { return level.direction == Direction::push ? "push" : "pull"; }

void trace_levels(Job& job, std::vector<graph::Level> const& levels) {
  for (std::size_t depth = 0; depth < levels.size(); ++depth) {
    graph::Level const& level = levels[depth];
    job.say("level " + std::to_string(depth) + ": frontier " + std::to_string(level.frontier) + ", edges " +
            std::to_string(level.arcs) + ", " + direction_name(level) + ", grid size " +
            std::to_string(level.launch.grid_size) + ", block size " + std::to_string(level.launch.block_size) +
            (level.direction == Direction::push ? std::string(", advance ") + name_of(level.launch.balance) : ""));
  }
}

void report_levels(Summary& summary, std::shared_ptr<std::vector<graph::Level> const> const& kept) {
  std::vector<graph::Level> const& levels = *kept;
  auto const entry_of = [kept](Index depth) {
    graph::Level const& level = (*kept)[depth];
    Summary entry;
    entry.set("frontier", level.frontier).set("edges", level.arcs).set("direction", direction_name(level));
    entry.set("grid_size", level.launch.grid_size).set("block_size", level.launch.block_size);
    return entry;
  };
  Summary pushes;
  for (Balance const balance : {Balance::thread, Balance::block, Balance::merge_path}) {
    pushes.set(name_of(balance), Index{std::count_if(levels.begin(), levels.end(), [&](graph::Level const& level) {
                 return level.direction == Direction::push && level.launch.balance == balance;
               })});
  }
  summary.set("pushes", pushes).set("levels", std::ssize(levels), entry_of);
}

io::Chart frontier_chart(std::string const& input, std::string const& source, std::vector<graph::Level> const& levels) {
  io::Series pushed{"pushed", {}, {}, io::Series::Style::bars}, pulled{"pulled", {}, {}, io::Series::Style::bars};
  for (std::size_t depth = 0; depth < levels.size(); ++depth) {
    io::Series& series = levels[depth].direction == Direction::push ? pushed : pulled;
    series.x.push_back(static_cast<double>(depth));
    series.y.push_back(static_cast<double>(levels[depth].frontier));
  }
  io::Chart chart{std::filesystem::path(input).filename().string() + ": search from vertex " + source,
                  {"Level"},
                  {"Vertices in the frontier", true},
                  {pushed, pulled}};
  std::erase_if(chart.series, [](io::Series const& series) { return series.y.empty(); });
  return chart;
}

class BfsCommand : public Measure {
 public:
  [[nodiscard]] CommandHelp help() const override {
    return {"bfs", "Breadth-first search: the depth and a parent of every vertex",
            "bfs gen:kronecker:16 --source max-degree --trace -o depths.h5"};
  }

  void define_own(Options& options) override {
    define_source(options, source_);
    options_.define(options);
  }

  [[nodiscard]] Picture picture() const override { return Picture::curves; }

  void measure(Measurement& run) override {
    graph::Vertex const source = run.find_vertex("source", source_);
    graph::Bfs search = options_.prepare(run.job, run.graph, run.summary);
    Progress const progress = run.job.progress("vertices");
    graph::BfsResult const* result = nullptr;
    run.job.compute([&] { result = &search.run(source, progress); });

    run.summary.set("reached", result->reached);
    if (options_.trace) trace_levels(run.job, result->levels);
    run.verify([&] { return graph::verify_bfs(run.context, run.graph, source, *result); });
    auto const levels = std::make_shared<std::vector<graph::Level> const>(search.take_levels());
    report_levels(run.summary, levels);
    run.columns = {{"depth", result->depth}, {"parent", io::VertexLabels{result->parent}}};
    run.chart = [name = run.input.name(), label = run.labels.at("source"), levels] {
      return frontier_chart(name, label, *levels);
    };
  }

 private:
  std::string source_;
  SearchOptions options_;
};

class Graph500Command : public GraphCommand {
 public:
  [[nodiscard]] CommandHelp help() const override {
    return {"graph500", "The Graph500 benchmark: validated searches from random roots, in traversed edges a second",
            "graph500 gen:kronecker:20 --roots 64"};
  }

  void define(Options& options) override {
    input().define(options);
    options.integer("--roots", roots_, {1}, "The number of searches, each from another vertex that has an arc");
    options_.define(options);
  }

  [[nodiscard]] bool has_checkpoints() const override { return true; }

  void run(Job& job) override {
    Context const& context = job.context();
    graph::require_launch(options_.launch);
    graph::Graph const graph = load(job);
    auto const roots = job.setup([&] {
      return graph::random_roots(context, graph, roots_, graph::Among::vertices_with_arcs, job.options().seed);
    });
    if (roots.empty()) throw InputError(input().name() + ": has no edges, so there is no root to search from");
    graph::Bfs search = options_.prepare(job, graph, job.summary());
    auto const& levels = job.setup([&] { return search.run(roots.front()).levels; });  // This loads the kernels.
    if (options_.trace) trace_levels(job, levels);

    Checkpoints checkpoints(job, [&] { return std::move(describe_graph(job, graph).set("roots", std::ssize(roots))); });
    graph::Graph500Result const result =
        graph::graph500(context, graph, search, roots, job.options().repeat, checkpoints.control("roots"));
    job.computed(result.total_seconds);
    if (checkpoints.stopped()) return job.report_progress(std::ssize(result.edges), std::ssize(roots));

    job.summary().set("roots", std::ssize(roots)).set("harmonic_mean_teps", result.harmonic_mean_teps);
    job.summary().set("min_teps", result.min_teps).set("max_teps", result.max_teps);
    job.summary().set("median_seconds", result.median_seconds).set("verified", result.valid);
    if (!result.valid) job.miss("verification_failed", "a search failed its validation");
    auto const write_searches = [&](auto& writer) {
      writer.write_whole("seconds", {std::ssize(result.seconds)}, result.seconds);
      writer.write_whole("edges", {std::ssize(result.edges)}, result.edges);
    };
    if (caller() != nullptr) {
      caller()->take_list(graph, "root", roots);
      write_searches(job.caller()->datasets());
    }
    job.write([&](io::ResultFile& file) {
      if (graph.ids.names() != nullptr) io::write_vertices(file, context, graph);
      io::write_vertex_list(file, context, graph, "root", roots);
      write_searches(file);
    });
  }

 private:
  SearchOptions options_;
  Index roots_ = graph::Graph500Options().roots;
};

}  // namespace

std::unique_ptr<Command> bfs_command() { return std::make_unique<BfsCommand>(); }
std::unique_ptr<Command> graph500_command() { return std::make_unique<Graph500Command>(); }

}  // namespace quadriga::app
