#include "apps/graph/graph_command.hpp"
#include "quadriga/io/graph/write_results.hpp"

namespace quadriga::app {
namespace {

class WalkCommand : public GraphCommand {
 public:
  [[nodiscard]] CommandHelp help() const override {
    return {"walk", "Random walks from every vertex, as DeepWalk and node2vec take them",
            "walk gen:kronecker:12 --length 40 --walks 5 --p 2 --q 0.5 -o walks.h5"};
  }

  void define(Options& options) override {
    input().define(options);
    options.integer("--length", options_.length, {0, 1 << 24}, "The steps of a walk, which has one more vertex");
    options.integer("--walks", options_.walks, {1}, "Walks from each vertex");
    options.real("--p", options_.p, {1e-100, 1e100}, "Divides the weight of a step back");
    options.real("--q", options_.q, {1e-100, 1e100},
                 "Divides the weight of a step away from the last vertex's neighbours");
    options.flag("--weighted", options_.weighted, "Follow arcs in proportion to their weights");
  }

  void run(Job& job) override {
    Context const& context = job.context();
    options_.seed = job.options().seed;
    graph::Graph const graph = load(job, options_.weighted ? Weights(io::WeightUse::flows) : std::nullopt);
    auto walker = job.setup([&] { return graph::Walker(context, graph, options_); });
    Index const count = walker.count(), width = options_.length + 1;
    Progress const progress = job.progress("walks");
    auto const for_each_part = [&](auto const& take) {
      for (Index first = 0; first < count; first += walker.at_a_time()) {
        take(walker.run(first, std::min(walker.at_a_time(), count - first)));
        if (progress) progress(first, count);
      }
    };
    std::unique_ptr<io::ResultFile> file;
    job.writing([&] {
      if (job.options().output.empty()) return;
      file = job.create(io::Location::parse(job.options().output));
      io::write_vertices(*file, context, graph);
      file->create<Index>("walks", {count, width});
    });
    job.compute([&] {
      for_each_part([&](graph::Walks const& walks) {
        context.exec().fence();
        if (caller() != nullptr) job.writing([&] { caller()->take_walks(graph, walks, count, width); });
        if (file) job.writing([&] { io::write_walks(*file, context, graph, walks, width); });
      });
    });
    job.summary().set("weighted", graph.weights.has_value()).set("walks", count).set("length", options_.length);
    job.verify([&] {
      bool right = true;
      for_each_part(
          [&](graph::Walks const& walks) { right = right && graph::verify_walks(context, graph, options_, walks); });
      return right;
    });
    if (file) job.writing([&] { job.commit(*file); });
  }

 private:
  graph::WalkOptions options_;
};

}  // namespace

std::unique_ptr<Command> walk_command() { return std::make_unique<WalkCommand>(); }

}  // namespace quadriga::app
