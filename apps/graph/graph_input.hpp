#pragma once

#include <map>

#include "apps/common/job.hpp"
#include "apps/common/options.hpp"
#include "quadriga/io/graph/held.hpp"

namespace quadriga::app {

/// What a command uses weights for, if it does.
using Weights = std::optional<io::WeightUse>;

/// The input of a command, and its options.
class GraphInput {
 public:
  void define(Options& options);

  [[nodiscard]] std::string const& name() const { return name_; }
  [[nodiscard]] std::vector<std::string> files() const;

  /// Reads the file once, and builds a graph for each use. Those that merge repeats alike share their arcs. It puts the
  /// size in the summary.
  [[nodiscard]] std::vector<graph::Graph> load(Job& job, std::vector<Weights> const& uses);

  /// Reads the file with its weights, or takes `held` in its place, for any number of commands. They define no options
  /// for it, and load() builds each graph only once.
  void keep(Job& job, io::HeldEdges const* held = nullptr);

  /// Only reads it, for a caller that wants to know how it is understood.
  [[nodiscard]] graph::EdgeList survey(Job& job);

  /// Once it is loaded.
  [[nodiscard]] io::GraphReport const& report() const { return report_; }

 private:
  void read(Job& job, bool weights, io::HeldEdges const* held = nullptr);
  void describe(Job& job, graph::Graph const& graph);

  std::string name_;
  io::GraphReadOptions options_;
  std::optional<graph::Duplicates> duplicates_;
  bool directed_ = false, undirected_ = false;
  io::GraphReport report_;
  graph::EdgeList edges_;
  std::map<graph::Duplicates, graph::Graph> built_;
  bool is_kept_ = false;
  bool has_one_graph_ = false;  ///< No edge is repeated, so that all rules give the same.
  std::optional<bool> has_mutual_arcs_;
};

}  // namespace quadriga::app
