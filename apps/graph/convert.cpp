#include "apps/graph/graph_command.hpp"
#include "quadriga/io/graph/write_results.hpp"

namespace quadriga::app {
namespace {

class ConvertCommand : public GraphCommand {
 public:
  [[nodiscard]] CommandHelp help() const override {
    return {"convert", "Writes the graph as a sparse matrix in HDF5, in COO or CSR form",
            "convert edges.csv --to csr --index-bits 32 -o graph.h5"};
  }

  void define(Options& options) override {
    input().define(options);
    options.choice("--to", layout_, {{"coo", graph::Layout::coo}, {"csr", graph::Layout::csr}}, "The form to write");
    options.choice("--index-bits", index_bits_, {{"32", 32}, {"64", 64}}, "The stored width of the indices");
  }

  void run(Job& job) override {
    graph::Graph const graph = load(job, io::WeightUse::stored);
    job.summary().set("arcs", graph.arcs.total()).set("weighted", graph.weights.has_value());
    job.summary().set("to", layout_ == graph::Layout::coo ? "coo" : "csr").set("index_bits", index_bits_);
    if (index_bits_ == 32) {
      convert<std::int32_t>(job, graph);
    } else {
      convert<Index>(job, graph);
    }
  }

 private:
  template <class Row>
  void convert(Job& job, graph::Graph const& graph) const {
    auto conversion = job.setup([&] { return graph::Conversion<Row>(job.context(), graph, layout_); });
    job.compute([&] { conversion.run(); });
    job.verify([&] { return conversion.verify(); });
    if (caller() != nullptr) caller()->take_matrix(graph, layout_ == graph::Layout::coo, conversion.rows());
    job.write([&](io::ResultFile& file) { io::write_graph(file, job.context(), graph, conversion); });
  }

  graph::Layout layout_ = graph::Layout::coo;
  int index_bits_ = 32;
};

}  // namespace

std::unique_ptr<Command> convert_command() { return std::make_unique<ConvertCommand>(); }

}  // namespace quadriga::app
