// The commands pagerank and betweenness.
#include "apps/common/checkpoints.hpp"
#include "apps/graph/graph_command.hpp"
#include "quadriga/core/graph/algorithms/betweenness.hpp"
#include "quadriga/core/graph/algorithms/pagerank.hpp"
#include "quadriga/core/graph/algorithms/statistics.hpp"
#include "quadriga/core/graph/storage/roots.hpp"
#include "quadriga/io/graph/write_results.hpp"

namespace quadriga::app {
namespace {

void report_top(Job& job, graph::Graph const& graph, Vector<double> const& scores) {
  std::vector<Summary> top;
  for (auto const& [id, score] : graph::top_scores(job.context(), graph, scores, 10)) {
    top.emplace_back().set("vertex", id).set("score", score);
  }
  job.summary().set("top", top);
}

class PageRankCommand : public GraphCommand {
 public:
  [[nodiscard]] CommandHelp help() const override {
    return {"pagerank", "PageRank: where a random walk that now and then jumps spends its time",
            "pagerank gen:kronecker:16 --tolerance 1e-8 -o scores.h5"};
  }

  void define(Options& options) override {
    define_input(options);
    options.real("--damping", options_.damping, {0, 1}, "The chance that the walk follows an arc and does not jump");
    options.real("--tolerance", options_.tolerance, {0},
                 "Stop once an iteration changes the scores by less, in the 1-norm");
    options.integer("--iterations", options_.iterations, {0}, "Run exactly this many instead");
    options.flag("--weighted", options_.weighted, "Follow arcs in proportion to their weights");
  }

  void run(Job& job) override {
    Context const& context = job.context();
    graph::Graph const graph = load(job, options_.weighted ? std::optional(io::WeightUse::flows) : std::nullopt);
    auto ranker = job.setup([&] { return graph::PageRank(context, graph, options_); });
    Progress const progress = job.progress("iterations");
    graph::PageRankResult const* result = nullptr;
    job.compute([&] { result = &ranker.run(progress); });
    job.summary().set("weighted", graph.weights.has_value());
    job.summary().set("iterations", result->iterations).set("change", result->change);
    report_top(job, graph, result->score);
    if (!result->converged)
      job.miss("iteration_limit", "rounding keeps the change above the tolerance; raise --tolerance");
    job.verify([&] { return graph::verify_pagerank(context, graph, options_, *result); });
    job.write([&](io::ResultFile& file) { io::write_values(file, context, graph, "score", result->score); });
  }

 private:
  graph::PageRankOptions options_;
};

class BetweennessCommand : public GraphCommand {
 public:
  [[nodiscard]] CommandHelp help() const override {
    return {"betweenness", "Betweenness centrality: the shortest paths through each vertex, by the number of arcs",
            "betweenness gen:kronecker:16 --sources 64 -o centrality.h5"};
  }

  void define(Options& options) override {
    define_input(options);
    options.integer("--sources", options_.sources, {1},
                    "Estimate it from this many random sources; by default it is exact");
  }

  [[nodiscard]] bool has_checkpoints() const override { return true; }

  void run(Job& job) override {
    Context const& context = job.context();
    graph::Graph const graph = load(job);
    options_.seed = job.options().seed;
    auto const sources = job.setup([&] { return graph::betweenness_sources(context, graph, options_); });
    auto betweenness = job.setup([&] { return graph::Betweenness(context, graph, sources); });
    Index const count = std::ssize(sources);

    Checkpoints checkpoints(job, [&] { return std::move(describe_graph(job, graph).set("--sources", count)); });
    RunControl const control = checkpoints.control("sources");
    graph::BetweennessResult const* result = nullptr;
    job.compute([&] { result = &betweenness.run(control); });
    job.summary().set("sources", count);
    if (options_.sources == 1)
      job.note("one source gives no estimate of its own centrality, and scores 0; give 2 or more");
    if (checkpoints.stopped()) return job.report_progress(result->done, count);

    Vector<double> const centrality = result->centrality;
    report_top(job, graph, centrality);
    job.verify([&] { return graph::verify_betweenness(context, graph, sources, centrality); });
    job.write([&](io::ResultFile& file) {
      io::write_values(file, context, graph, "centrality", centrality);
      if (options_.sources) io::write_vertex_list(file, context, graph, "sources", sources);
    });
  }

 private:
  graph::BetweennessOptions options_;
};

}  // namespace

std::unique_ptr<Command> pagerank_command() { return std::make_unique<PageRankCommand>(); }
std::unique_ptr<Command> betweenness_command() { return std::make_unique<BetweennessCommand>(); }

}  // namespace quadriga::app
