#include "apps/common/checkpoints.hpp"
#include "apps/graph/graph_command.hpp"
#include "quadriga/core/comm/fingerprint.hpp"
#include "quadriga/io/graph/read_vertices.hpp"
#include "quadriga/io/graph/sample_writer.hpp"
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

/// Its time counts as writing.
class TimedWriter : public io::SampleWriter {
 public:
  TimedWriter(Job& job, io::ResultFile& file, graph::Graph const& graph, graph::Batches const& batches, Index layers)
      : SampleWriter(file, job.context(), graph, batches, layers), job_(&job) {}

  void take(graph::Sample const& sample) override {
    job_->writing([&] { SampleWriter::take(sample); });
  }

 private:
  Job* job_;
};

class SampleCommand : public GraphCommand {
 public:
  [[nodiscard]] CommandHelp help() const override {
    return {"sample", "Samples mini-batches for a graph neural network, by LABOR or neighbour sampling",
            "sample gen:kronecker:16 --fanout 10,10 --batch-size 1024 --shuffle -o batches.h5"};
  }

  void define(Options& options) override {
    input().define(options);
    options.choice("--method", options_.method,
                   {{"labor", graph::SampleMethod::labor}, {"neighbor", graph::SampleMethod::neighbor}},
                   "Layer-neighbour sampling, in which seeds share sources, or plain neighbour sampling");
    options.custom(
        "--fanout", "K,K,...", [this](std::string const& text) { options_.fanouts = to_fanouts(text); },
        "In-arcs that a vertex keeps on average in each layer, from the seeds outward; -1 keeps all", "10,10");
    options.text("--seeds", "FILE|all", seeds_, "The vertices to sample for: a list or a mask, in text, NumPy or HDF5");
    options.text("--seeds-column", "NAME|N", seeds_column_, "The column of that table that has the ids or the mask");
    options.text("--edge-seeds", "FILE", edge_seeds_, "Edges to sample for instead, for link prediction");
    options.integer("--negatives", negatives_, {0}, "Pairs that are no edges, for each of those; by default 1");
    options.flag("--keep-seed-edges", options_.keep_seed_edges, "Let a batch sample the edges that it is to predict");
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
    if (!edge_seeds_.empty()) files.push_back(edge_seeds_);
    return files;
  }

  [[nodiscard]] bool has_checkpoints() const override { return true; }

  void run(Job& job) override {
    Context const& context = job.context();
    if (edge_seeds_.empty() ? negatives_.has_value() : seeds_ != "all") {
      throw InputError(edge_seeds_.empty() ? "--negatives needs --edge-seeds"
                                           : "--seeds and --edge-seeds exclude each other");
    }
    options_.seed = batch_options_.seed = job.options().seed;
    graph::Graph const graph = load(job, options_.weighted ? std::optional(io::WeightUse::flows) : std::nullopt);
    std::optional<Vector<Index>> const listed = read_seeds(job, graph);
    auto const batches = job.setup([&] {
      return edge_seeds_.empty()
                 ? graph::make_batches(context, graph, listed, batch_options_)
                 : graph::make_edge_batches(context, graph, *listed, negatives_.value_or(1), batch_options_);
    });
    if (listed && batches.total == 0) job.note(seeds_ + " gives no seeds, so the sample is empty");
    if (caller() != nullptr) {
      summarise(job, graph, batches);
      job.verify([&] {
        graph::InArcs const in = graph::in_arcs(context, graph);
        graph::Sampler sampler(context, graph, in, options_);
        return verify(context, graph, in, sampler, batches, listed);
      });
      return caller()->take_epoch(graph, batches, options_);
    }
    auto const in = job.setup([&] { return graph::in_arcs(context, graph); });
    auto sampler = job.setup([&] { return graph::Sampler(context, graph, in, options_); });

    Checkpoints checkpoints(job, [&] { return describe(job, graph, listed); });
    RunControl const control = checkpoints.control("batches");
    graph::EpochSize const* epoch = nullptr;
    std::unique_ptr<io::ResultFile> file;
    job.compute([&] {
      std::optional<TimedWriter> writer;
      if (!job.options().output.empty()) {
        file.reset();
        file = job.writing([&] { return job.create(io::Location::parse(job.options().output)); });
        writer.emplace(job, *file, graph, batches, std::ssize(options_.fanouts));
      }
      epoch = &sampler.run(batches, writer ? &*writer : nullptr, control);
    });
    if (checkpoints.stopped()) return job.report_progress(epoch->done, batches.count());

    std::vector<Summary> layers;
    for (graph::LayerSize const& size : epoch->layers) {
      layers.emplace_back()
          .set("vertices", size.sources)
          .set("edges", size.arcs)
          .set("scanned", size.scanned)
          .set("nodes", size.nodes);
    }
    summarise(job, graph, batches);
    job.summary().set("layers", layers);
    job.verify([&] { return verify(context, graph, in, sampler, batches, listed); });
    if (file) job.writing([&] { job.commit(*file); });
  }

 private:
  void summarise(Job& job, graph::Graph const& graph, graph::Batches const& batches) const {
    job.summary().set("method", method_name());
    if (options_.importance == graph::until_converged) {
      job.summary().set("importance", "converge");
    } else {
      job.summary().set("importance", options_.importance);
    }
    job.summary().set("weighted", graph.weights.has_value());
    job.summary().set("seeds", batches.total).set("batches", batches.count());
    if (batches.edges)
      job.summary().set("seed_edges", batches.edges->parts.total()).set("negatives", batches.edges->negatives);
  }

  bool verify(Context const& context, graph::Graph const& graph, graph::InArcs const& in, graph::Sampler& sampler,
              graph::Batches const& batches, std::optional<Vector<Index>> const& listed) const {
    graph::SampleVerifier verifier(context, graph, in, batches, options_);
    sampler.run(batches, &verifier);
    return verifier.passed() && (!batches.edges || graph::verify_edge_batches(context, graph, *listed, batches));
  }

  /// The vertices, or the ends of the edges.
  std::optional<Vector<Index>> read_seeds(Job& job, graph::Graph const& graph) {
    if (seeds_ == "all" && edge_seeds_.empty()) return std::nullopt;
    io::Notes notes;
    auto listed = job.read([&] {
      return edge_seeds_.empty()
                 ? io::read_vertices(job.context(), seeds_, graph.ids, seeds_column_, &notes, held_vertices(seeds_))
                 : io::read_vertex_pairs(job.context(), edge_seeds_, graph.ids, input().report(), &notes,
                                         caller() != nullptr ? caller()->edges(edge_seeds_) : nullptr);
    });
    for (std::string const& note : notes) job.note(note);
    return listed;
  }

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
    if (!edge_seeds_.empty())
      problem.set("--negatives", negatives_.value_or(1)).set("--keep-seed-edges", options_.keep_seed_edges);
    return problem;
  }

  std::string seeds_ = "all", seeds_column_, edge_seeds_;
  std::optional<Index> negatives_;
  graph::SampleOptions options_;
  graph::BatchOptions batch_options_;
};

}  // namespace

std::unique_ptr<Command> sample_command() { return std::make_unique<SampleCommand>(); }

}  // namespace quadriga::app
