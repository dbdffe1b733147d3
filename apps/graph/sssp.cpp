#include "quadriga/core/graph/algorithms/sssp.hpp"

#include "apps/graph/measure.hpp"

namespace quadriga::app {
namespace {

class SsspCommand : public Measure {
 public:
  [[nodiscard]] CommandHelp help() const override {
    return {"sssp", "Shortest paths from one vertex, by the weights",
            "sssp roads.gr --source 1 --target 99 -o distances.h5"};
  }

  void define_own(Options& options) override {
    define_source(options, source_);
    options.text("--target", "ID", target_, "A vertex whose path is put in the summary");
    define_launch(options, launch_);
  }

  [[nodiscard]] Weights weights() const override { return io::WeightUse::lengths; }

  void measure(Measurement& run) override {
    graph::Vertex const source = run.find_vertex("source", source_),
                        target = target_.empty() ? -1 : run.find_vertex("target", target_);
    auto search = run.job.setup([&] { return graph::Sssp(run.context, run.graph, launch_); });
    graph::SsspResult const* result = nullptr;
    std::optional<Vector<graph::Vertex>> parents;
    auto const find_parents = [&] {
      parents = graph::shortest_path_parents(run.context, run.graph, source, result->distance);
    };
    run.job.compute([&] {
      result = &search.run(source);
      if (target >= 0 || caller() != nullptr || !run.job.options().output.empty()) find_parents();
    });
    run.summary.set("reached", result->reached).set("max_distance", result->max_distance);
    run.summary.set("steps", result->steps).set("visited_arcs", result->visited_arcs);
    if (target >= 0) report_path(run, *result, graph::path_to(run.context, run.graph, *parents, target));
    run.verify([&] {
      if (!parents) find_parents();
      return graph::verify_sssp(run.context, run.graph, source, *result) &&
             graph::verify_parents(run.context, run.graph, source, result->distance, *parents);
    });
    run.columns.push_back({"distance", result->distance});
    if (parents) run.columns.push_back({"parent", io::VertexLabels{*parents}});
  }

 private:
  static void report_path(Measurement& run, graph::SsspResult const& result, std::vector<graph::Vertex> const& path) {
    bool const has_end = !path.empty() && run.graph.out.owns(path.back());
    double const own =
        has_end ? read_element(run.context.exec(), result.distance, path.back() - run.graph.out.first) : HUGE_VAL;
    run.summary.set("distance", run.context.comm().all_reduce(own, Reduce::min));
    VertexLabels(run.context, run.graph, path).set_all(run.summary, "path");
    run.lists["path"] = path;
    if (path.empty()) run.job.note("no path leads from the source to the target");
  }

  std::string source_, target_;
  graph::LaunchOptions launch_;
};

}  // namespace

std::unique_ptr<Command> sssp_command() { return std::make_unique<SsspCommand>(); }

}  // namespace quadriga::app
