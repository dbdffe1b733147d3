#include "quadriga/core/graph/algorithms/sssp.hpp"

#include "apps/graph/graph_command.hpp"
#include "quadriga/io/graph/write_results.hpp"

namespace quadriga::app {
namespace {

class SsspCommand : public SourceCommand {
 public:
  [[nodiscard]] CommandHelp help() const override {
    return {"sssp", "Shortest paths from one vertex, by the weights", "sssp roads.gr --source 1 -o distances.h5"};
  }

  void define(Options& options) override {
    define_input(options);
    define_source(options);
    define_launch(options, launch_);
  }

  void run(Job& job) override {
    Context const& context = job.context();
    graph::require_launch(launch_);
    graph::Graph const graph = load(job, io::WeightUse::lengths);
    graph::Vertex const source = find_source(job, graph);
    auto search = job.setup([&] { return graph::Sssp(context, graph, launch_); });
    graph::SsspResult const* result = nullptr;
    job.compute([&] { result = &search.run(source); });
    job.summary().set("weighted", graph.weights.has_value());
    job.summary().set("reached", result->reached).set("max_distance", result->max_distance);
    job.summary().set("steps", result->steps).set("visited_arcs", result->visited_arcs);
    job.verify([&] { return graph::verify_sssp(context, graph, source, *result); });
    job.write([&](io::ResultFile& file) {
      io::write_values(file, context, graph, "distance", result->distance);
      file.set_integer("source", source_id());
    });
  }

 private:
  graph::LaunchOptions launch_;
};

}  // namespace

std::unique_ptr<Command> sssp_command() { return std::make_unique<SsspCommand>(); }

}  // namespace quadriga::app
