#include "apps/common/checkpoints.hpp"
#include "apps/graph/graph_command.hpp"
#include "quadriga/core/comm/fingerprint.hpp"
#include "quadriga/io/graph/read_graph.hpp"
#include "quadriga/io/graph/write_results.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::app {
namespace {

/// -1 keeps every arc, as it does in DGL and PyTorch Geometric.
std::vector<Index> to_fanouts(std::string const& text) {
  std::vector<Index> fanouts;
  for (std::string const& item : split(text, ',')) {
    fanouts.push_back(to_integer(item) == -1 ? graph::max_vertices : to_integer(item, {1}));
  }
  if (fanouts.empty()) throw InputError("expected a fanout for each layer, as in 10,10");
  return fanouts;
}

class SampleCommand : public GraphCommand {
 public:
  [[nodiscard]] CommandHelp help() const override {
    return {"sample", "Samples mini-batches for a graph neural network, by LABOR or neighbour sampling",
            "sample gen:kronecker:16 --fanout 10,10 --batch-size 1024 --shuffle -o batches.h5"};
  }

  void define(Options& options) override {
    define_input(options);
    options.choice("--method", options_.method,
                   {{"labor", graph::SampleMethod::labor}, {"neighbor", graph::SampleMethod::neighbor}},
                   "Layer-neighbour sampling, in which seeds share sources, or plain neighbour sampling");
    options.custom(
        "--fanout", "K,K,...", [this](std::string const& text) { options_.fanouts = to_fanouts(text); },
        "In-arcs that a vertex keeps on average in each layer, from the seeds outward; -1 keeps all", "10,10");
    options.text("--seeds", "FILE|all", seeds_,
                 "The vertices to sample for: ids or a mask, as text or an HDF5 dataset");
    options.text("--seeds-column", "NAME|N", seeds_column_, "The column of that table that has the ids or the mask");
    options.integer("--batch-size", batch_options_.size, {1}, "Seeds in a batch; by default there is one batch");
    options.flag("--shuffle", batch_options_.shuffle, "Batch the seeds in a random order");
    auto const set_importance = [this](std::string const& text) {
      options_.importance =
          io::lower_case(text) == "converge" ? graph::until_converged : to_integer(text, {0, 1000000});
    };
    options.custom("--importance", "N|converge", set_importance,
                   "Iterations of importance sampling: 0 is LABOR-0, and converge is LABOR-*", "0");
    options.flag("--weighted", options_.weighted, "Choose arcs by their weights");
    options.flag("--layer-dependency", options_.layer_dependency, "Use the same random numbers in every layer");
  }

  [[nodiscard]] std::vector<std::string> inputs() const override {
    std::vector<std::string> files = GraphCommand::inputs();
    if (seeds_ != "all") files.push_back(seeds_);
    return files;
  }

  [[nodiscard]] bool has_checkpoints() const override { return true; }

  void run(Job& job) override {
    Context const& context = job.context();
    options_.seed = batch_options_.seed = job.options().seed;
    graph::Graph const graph = load(job, options_.weighted ? std::optional(io::WeightUse::flows) : std::nullopt);
    std::optional<Vector<Index>> listed;
    io::Notes notes;
    if (seeds_ != "all")
      listed = job.read([&] { return io::read_vertices(context, seeds_, graph.ids, seeds_column_, &notes); });
    for (std::string const& note : notes) job.note(note);
    auto const batches = job.setup([&] { return graph::make_batches(context, graph, listed, batch_options_); });
    if (listed && batches.total == 0) job.note(seeds_ + " gives no seeds, so the sample is empty");
    auto const in = job.setup([&] { return graph::in_arcs(context, graph); });
    auto sampler = job.setup([&] { return graph::Sampler(context, graph, in, options_); });

    Checkpoints checkpoints(job, [&] { return describe(job, graph, listed); });
    RunControl const control = checkpoints.control("batches");
    graph::Sample const* sample = nullptr;
    job.compute([&] { sample = &sampler.run(batches, control); });
    if (checkpoints.stopped()) return job.report_progress(sample->batches(), batches.count());

    std::vector<Summary> layers;
    for (graph::LayerSize const& size : sample->layers) {
      layers.emplace_back().set("vertices", size.sources).set("edges", size.arcs).set("scanned", size.scanned);
    }
    job.summary().set("method", method_name());
    if (options_.importance == graph::until_converged) {
      job.summary().set("importance", "converge");
    } else {
      job.summary().set("importance", options_.importance);
    }
    job.summary().set("weighted", graph.weights.has_value());
    job.summary().set("seeds", batches.total).set("batches", batches.count()).set("layers", layers);
    job.verify([&] { return graph::verify_sample(context, graph, in, batches, options_, *sample); });
    job.write([&](io::ResultFile& file) { io::write_sample(file, context, graph, batches, *sample); });
  }

 private:
  [[nodiscard]] char const* method_name() const {
    return options_.method == graph::SampleMethod::labor ? "labor" : "neighbor";
  }

  Summary describe(Job& job, graph::Graph const& graph, std::optional<Vector<Index>> const& listed) const {
    Fingerprint seeds(job.context());
    if (listed) seeds.add(*listed);
    Summary problem = describe_graph(job, graph);
    problem.set("--method", method_name());
    problem.set("--fanout", options_.fanouts).set("--importance", options_.importance);
    problem.set("--weighted", options_.weighted).set("--layer-dependency", options_.layer_dependency);
    problem.set("--seeds", listed ? "a list with the hash " + seeds.text() : "all");
    problem.set("--shuffle", batch_options_.shuffle).set("--batch-size", batch_options_.size.value_or(0));
    return problem;
  }

  std::string seeds_ = "all", seeds_column_;
  graph::SampleOptions options_;
  graph::BatchOptions batch_options_;
};

}  // namespace

std::unique_ptr<Command> sample_command() { return std::make_unique<SampleCommand>(); }

}  // namespace quadriga::app
