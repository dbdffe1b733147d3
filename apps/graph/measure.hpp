// Commands that give a value for each vertex. Several can run on one reading of the graph, and write one table.
#pragma once

#include "apps/common/checkpoints.hpp"
#include "apps/graph/graph_command.hpp"
#include "quadriga/io/graph/vertex_table.hpp"

namespace quadriga::app {

/// What a measure runs with, and what it leaves to be written.
struct Measurement {
  Job& job;
  Context const& context;
  GraphInput const& input;
  graph::Graph const& graph;
  Summary& summary;
  bool is_alone;
  bool& verified;  ///< With the measures before it.

  std::vector<io::VertexColumn> columns = {};      ///< A table has only the first, and HDF5 all.
  std::map<std::string, Index> integers = {};      ///< Attributes in HDF5.
  std::map<std::string, std::string> labels = {};  ///< Of the vertices that options name.
  std::map<std::string, std::vector<graph::Vertex>> lists = {};
  std::function<io::Chart()> chart = {};
  std::unique_ptr<Checkpoints> checkpoints = {};

  void verify(std::function<bool()> const& check);

  /// With checkpoints, if it runs alone. `problem` is what they must share beside the graph.
  [[nodiscard]] RunControl control(std::string const& units, std::function<void(Summary&)> const& problem);
  [[nodiscard]] bool stopped() const { return checkpoints && checkpoints->stopped(); }

  /// The vertex that an option names. It goes in the summary and the result under `key`.
  [[nodiscard]] graph::Vertex find_vertex(std::string const& key, std::string const& label);

  /// Adds the scores as a column, and the ten highest to the summary.
  void add_scores(std::string const& name, Vector<double> const& scores);
};

class Measure : public GraphCommand {
 public:
  void define(Options& options) final;
  [[nodiscard]] std::vector<std::string> inputs() const final;
  [[nodiscard]] std::vector<std::string> formats() const final { return {".csv", ".tsv"}; }
  void run(Job& job) final;

  virtual void define_own(Options& /*options*/) {}
  [[nodiscard]] virtual std::vector<std::string> own_inputs() const { return {}; }
  [[nodiscard]] virtual Weights weights() const { return {}; }
  virtual void measure(Measurement& run) = 0;

  /// Itself, unless it stands for several.
  [[nodiscard]] virtual std::vector<Measure*> parts() { return {this}; }
};

/// --source.
void define_source(Options& options, std::string& source);

}  // namespace quadriga::app
