// The commands that score the vertices: degree, pagerank, eigenvector, katz, closeness and betweenness.
#include "apps/graph/measure.hpp"
#include "quadriga/core/graph/algorithms/betweenness.hpp"
#include "quadriga/core/graph/algorithms/closeness.hpp"
#include "quadriga/core/graph/algorithms/pagerank.hpp"
#include "quadriga/core/graph/algorithms/spectral.hpp"
#include "quadriga/core/graph/algorithms/statistics.hpp"
#include "quadriga/io/graph/read_vertices.hpp"

namespace quadriga::app {
namespace {

Weights if_weighted(bool weighted, io::WeightUse use) { return weighted ? Weights(use) : std::nullopt; }

Choices<graph::Mode> modes() { return {{"all", graph::Mode::all}, {"in", graph::Mode::in}, {"out", graph::Mode::out}}; }

void define_mode(Options& options, graph::Mode& mode) {
  options.choice("--mode", mode, modes(), "Which arcs of a directed graph are followed from a vertex");
}

class DegreeCommand : public Measure {
 public:
  [[nodiscard]] CommandHelp help() const override {
    return {"degree", "The degree of each vertex, or the sum of its weights",
            "degree edges.csv --mode in -o degrees.csv"};
  }

  void define_own(Options& options) override {
    define_mode(options, mode_);
    options.flag("--weighted", weighted_, "Add up the weights");
  }

  [[nodiscard]] Weights weights() const override { return if_weighted(weighted_, io::WeightUse::flows); }
  void measure(Measurement& run) override { weighted_ ? measure_as<double>(run) : measure_as<Index>(run); }

 private:
  template <class T>
  void measure_as(Measurement& run) const {
    Vector<T> degrees;
    run.job.compute([&] { degrees = graph::degrees<T>(run.context, run.graph, mode_); });
    auto const own = to_host(run.context.exec(), degrees);
    run.summary.set("max_degree",
                    run.context.comm().all_reduce(
                        own.empty() ? std::numeric_limits<T>::lowest() : std::ranges::max(own), Reduce::max));
    run.verify([&] { return graph::verify_degrees(run.context, run.graph, mode_, degrees); });
    run.columns.push_back({"degree", degrees});
  }

  graph::Mode mode_ = graph::Mode::all;
  bool weighted_ = false;
};

class PageRankCommand : public Measure {
 public:
  [[nodiscard]] CommandHelp help() const override {
    return {"pagerank", "PageRank: where a random walk that now and then jumps spends its time",
            "pagerank gen:kronecker:16 --tolerance 1e-8 -o scores.h5"};
  }

  void define_own(Options& options) override {
    options.real("--damping", options_.damping, {0, 1}, "The chance that the walk follows an arc and does not jump");
    options.real("--tolerance", options_.tolerance, {0},
                 "Stop once an iteration changes the scores by less, in the 1-norm");
    options.integer("--iterations", options_.iterations, {0}, "Run exactly this many instead");
    options.flag("--weighted", options_.weighted, "Follow arcs in proportion to their weights");
    options.text("--personalize", "FILE", personalize_, "The vertices that jumps lead to, with optional weights");
  }

  [[nodiscard]] std::vector<std::string> own_inputs() const override {
    return std::vector(personalize_.empty() ? 0 : 1, personalize_);
  }
  [[nodiscard]] Weights weights() const override { return if_weighted(options_.weighted, io::WeightUse::flows); }

  void measure(Measurement& run) override {
    graph::PageRankOptions options = options_;
    io::Notes notes;
    if (!personalize_.empty())
      options.personalization = run.job.read([&] {
        return io::read_vertex_weights(run.context, personalize_, run.graph, &notes, held_vertices(personalize_));
      });
    for (std::string const& note : notes) run.job.note(note);
    auto ranker = run.job.setup([&] { return graph::PageRank(run.context, run.graph, options); });
    Progress const progress = run.job.progress("iterations");
    graph::PageRankResult const* result = nullptr;
    run.job.compute([&] { result = &ranker.run(progress); });
    run.summary.set("weighted", run.graph.weights.has_value());
    run.summary.set("iterations", result->iterations).set("change", result->change);
    run.add_scores("score", result->score);
    if (!result->converged)
      run.job.miss("iteration_limit", "rounding keeps the change above the tolerance; raise --tolerance");
    run.verify([&] { return graph::verify_pagerank(run.context, run.graph, options, *result); });
  }

 private:
  graph::PageRankOptions options_;
  std::string personalize_;
};

/// Eigenvector or Katz centrality.
class SpectralCommand : public Measure {
 public:
  explicit SpectralCommand(bool is_katz) : is_katz_(is_katz) {}

  [[nodiscard]] CommandHelp help() const override {
    if (is_katz_)
      return {"katz", "Katz centrality: the walks that end at each vertex, the longer counting less",
              "katz edges.csv -o katz.csv"};
    return {"eigenvector", "Eigenvector centrality: each score is in proportion to the sum of the in-neighbours'",
            "eigenvector edges.csv --undirected -o scores.csv"};
  }

  void define_own(Options& options) override {
    if (is_katz_)
      options.real("--alpha", alpha_, {0},
                   "What each step multiplies a walk's weight by; by default 0.1, or 0.9 over the largest eigenvalue "
                   "if that is less");
    options.real("--tolerance", options_.tolerance, {0}, "Stop once the scores meet their equation this closely");
    options.flag("--weighted", weighted_, "Multiply by the weights");
  }

  [[nodiscard]] Weights weights() const override { return if_weighted(weighted_, io::WeightUse::flows); }

  void measure(Measurement& run) override {
    Progress const progress = run.job.progress("iterations");
    graph::SpectralResult result;
    run.job.compute([&] {
      result = is_katz_ ? graph::katz_centrality(run.context, run.graph, alpha_, options_, progress)
                        : graph::eigenvector_centrality(run.context, run.graph, options_, progress);
    });
    is_katz_ ? run.summary.set("alpha", result.alpha) : run.summary.set("eigenvalue", result.eigenvalue);
    run.summary.set("iterations", result.iterations);
    run.add_scores("centrality", result.centrality);
    if (!is_katz_ && result.eigenvalue == 0) {
      run.job.note(
          "the graph has no cycle, so only the vertices without out-arcs have an eigenvector centrality; pagerank and "
          "katz say more");
    }
    if (!result.converged) run.job.miss("iteration_limit", "the scores do not converge; raise --tolerance");
    run.verify([&] {
      return (is_katz_ ? graph::verify_katz : graph::verify_eigenvector)(run.context, run.graph, options_, result);
    });
  }

 private:
  bool is_katz_, weighted_ = false;
  graph::SpectralOptions options_;
  std::optional<double> alpha_;
};

class ClosenessCommand : public Measure {
 public:
  [[nodiscard]] CommandHelp help() const override {
    return {"closeness", "Closeness centrality: one over a vertex's mean distance to those that it reaches",
            "closeness edges.csv --weighted -o closeness.csv"};
  }

  void define_own(Options& options) override {
    define_mode(options, mode_);
    options.flag("--weighted", weighted_, "Take the weights as lengths");
  }

  [[nodiscard]] Weights weights() const override { return if_weighted(weighted_, io::WeightUse::lengths); }
  [[nodiscard]] bool has_checkpoints() const override { return true; }

  void measure(Measurement& run) override {
    auto closeness = run.job.setup([&] { return graph::Closeness(run.context, run.graph, mode_); });
    RunControl const control =
        run.control("vertices", [this](Summary& problem) { problem.set("--mode", word_for(modes(), mode_)); });
    graph::ClosenessResult const* result = nullptr;
    run.job.compute([&] { result = &closeness.run(control); });
    if (run.stopped()) return run.job.report_progress(result->done, run.graph.ids.count());
    run.add_scores("centrality", result->centrality);
    run.verify([&] { return graph::verify_closeness(run.context, run.graph, mode_, result->centrality); });
  }

 private:
  graph::Mode mode_ = graph::Mode::all;
  bool weighted_ = false;
};

class BetweennessCommand : public Measure {
 public:
  [[nodiscard]] CommandHelp help() const override {
    return {"betweenness", "Betweenness centrality: the shortest paths through each vertex",
            "betweenness gen:kronecker:16 --sources 64 -o centrality.h5"};
  }

  void define_own(Options& options) override {
    options.integer("--sources", options_.sources, {1},
                    "Estimate it from this many random sources; by default it is exact");
    options.flag("--weighted", options_.weighted, "Take the weights as lengths");
  }

  [[nodiscard]] Weights weights() const override { return if_weighted(options_.weighted, io::WeightUse::lengths); }
  [[nodiscard]] bool has_checkpoints() const override { return true; }

  void measure(Measurement& run) override {
    options_.seed = run.job.options().seed;
    auto const sources = run.job.setup([&] { return graph::betweenness_sources(run.context, run.graph, options_); });
    auto betweenness =
        run.job.setup([&] { return graph::Betweenness(run.context, run.graph, sources, options_.weighted); });
    Index const count = std::ssize(sources);
    RunControl const control = run.control("sources", [count](Summary& problem) { problem.set("--sources", count); });
    graph::BetweennessResult const* result = nullptr;
    run.job.compute([&] { result = &betweenness.run(control); });
    run.summary.set("sources", count);
    if (options_.sources == 1)
      run.job.note("one source gives no estimate of its own centrality, and scores 0; give 2 or more");
    if (run.stopped()) return run.job.report_progress(result->done, count);
    run.add_scores("centrality", result->centrality);
    run.verify([&] {
      return graph::verify_betweenness(run.context, run.graph, sources, result->centrality, options_.weighted);
    });
    if (options_.sources) run.lists["sources"] = sources;
  }

 private:
  graph::BetweennessOptions options_;
};

}  // namespace

std::unique_ptr<Command> degree_command() { return std::make_unique<DegreeCommand>(); }
std::unique_ptr<Command> pagerank_command() { return std::make_unique<PageRankCommand>(); }
std::unique_ptr<Command> eigenvector_command() { return std::make_unique<SpectralCommand>(false); }
std::unique_ptr<Command> katz_command() { return std::make_unique<SpectralCommand>(true); }
std::unique_ptr<Command> closeness_command() { return std::make_unique<ClosenessCommand>(); }
std::unique_ptr<Command> betweenness_command() { return std::make_unique<BetweennessCommand>(); }

}  // namespace quadriga::app
