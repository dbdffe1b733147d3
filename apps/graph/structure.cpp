// The commands that describe how a graph hangs together: components, triangles, lcc, cdlp and kcore.
#include "apps/graph/graph_command.hpp"
#include "quadriga/core/graph/algorithms/cdlp.hpp"
#include "quadriga/core/graph/algorithms/components.hpp"
#include "quadriga/core/graph/algorithms/kcore.hpp"
#include "quadriga/core/graph/algorithms/statistics.hpp"
#include "quadriga/core/graph/algorithms/triangles.hpp"
#include "quadriga/io/graph/write_results.hpp"

namespace quadriga::app {
namespace {

class ComponentsCommand : public GraphCommand {
 public:
  [[nodiscard]] CommandHelp help() const override {
    return {"components", "Weakly connected components, each named by its smallest id",
            "components edges.csv -o components.h5"};
  }

  void define(Options& options) override { define_input(options); }

  void run(Job& job) override {
    Context const& context = job.context();
    graph::Graph const graph = load(job);
    auto components = job.setup([&] { return graph::Components(context, graph); });
    graph::ComponentsResult const* result = nullptr;
    job.compute([&] { result = &components.run(); });
    job.summary().set("components", result->count).set("largest", result->largest);
    job.verify([&] { return graph::verify_components(context, graph, *result); });
    job.write([&](io::ResultFile& file) { io::write_labels(file, context, graph, "component", result->component); });
  }
};

class TrianglesCommand : public GraphCommand {
 public:
  [[nodiscard]] CommandHelp help() const override {
    return {"triangles", "Counts the triangles, in all and at each vertex",
            "triangles gen:kronecker:16 -o triangles.h5"};
  }

  void define(Options& options) override { define_input(options); }

  void run(Job& job) override {
    Context const& context = job.context();
    graph::Graph const graph = load(job);
    auto triangles = job.setup([&] { return graph::Triangles(context, graph); });
    graph::TrianglesResult const* result = nullptr;
    job.compute([&] { result = &triangles.run(); });
    job.summary().set("triangles", result->total);
    job.verify([&] { return graph::verify_triangles(context, graph, *result); });
    job.write([&](io::ResultFile& file) { io::write_values(file, context, graph, "triangles", result->at_vertex); });
  }
};

class LccCommand : public GraphCommand {
 public:
  [[nodiscard]] CommandHelp help() const override {
    return {"lcc", "The local clustering coefficient of each vertex", "lcc edges.csv --undirected -o lcc.h5"};
  }

  void define(Options& options) override { define_input(options); }

  void run(Job& job) override {
    Context const& context = job.context();
    graph::Graph const graph = load(job);
    auto clustering = job.setup([&] { return graph::Clustering(context, graph); });
    Vector<double> result;
    job.compute([&] { result = clustering.run(); });
    job.summary().set("mean_lcc", graph::mean_over_vertices(context, graph, result));
    job.verify([&] { return graph::verify_clustering(context, graph, result); });
    job.write([&](io::ResultFile& file) { io::write_values(file, context, graph, "lcc", result); });
  }
};

class CdlpCommand : public GraphCommand {
 public:
  [[nodiscard]] CommandHelp help() const override {
    return {"cdlp", "Communities, by label propagation", "cdlp edges.csv --iterations 10 -o labels.h5"};
  }

  void define(Options& options) override {
    define_input(options);
    options.integer("--iterations", iterations_, {0}, "How often every vertex takes its neighbours' commonest label");
  }

  void run(Job& job) override {
    Context const& context = job.context();
    graph::Graph const graph = load(job);
    auto propagation = job.setup([&] { return graph::LabelPropagation(context, graph); });
    Progress const progress = job.progress("iterations");
    Vector<graph::Vertex> labels;
    job.compute([&] { labels = propagation.run(iterations_, progress); });
    job.summary().set("iterations", iterations_).set("communities", graph::count_labels(context, labels));
    job.verify([&] { return graph::verify_labels(context, graph, iterations_, labels); });
    job.write([&](io::ResultFile& file) { io::write_labels(file, context, graph, "label", labels); });
  }

 private:
  Index iterations_ = graph::LabelPropagation::default_iterations;
};

class KCoreCommand : public GraphCommand {
 public:
  [[nodiscard]] CommandHelp help() const override {
    return {"kcore", "The core number of each vertex", "kcore gen:kronecker:16 -o cores.h5"};
  }

  void define(Options& options) override { define_input(options); }

  void run(Job& job) override {
    Context const& context = job.context();
    graph::Graph const graph = load(job);
    auto cores = job.setup([&] { return graph::KCore(context, graph); });
    Progress const progress = job.progress("vertices");
    graph::KCoreResult const* result = nullptr;
    job.compute([&] { result = &cores.run(progress); });
    job.summary().set("max_core", result->max_core);
    job.verify([&] { return graph::verify_kcore(context, graph, *result); });
    job.write([&](io::ResultFile& file) { io::write_values(file, context, graph, "core", result->core); });
  }
};

}  // namespace

std::unique_ptr<Command> components_command() { return std::make_unique<ComponentsCommand>(); }
std::unique_ptr<Command> triangles_command() { return std::make_unique<TrianglesCommand>(); }
std::unique_ptr<Command> lcc_command() { return std::make_unique<LccCommand>(); }
std::unique_ptr<Command> cdlp_command() { return std::make_unique<CdlpCommand>(); }
std::unique_ptr<Command> kcore_command() { return std::make_unique<KCoreCommand>(); }

}  // namespace quadriga::app
