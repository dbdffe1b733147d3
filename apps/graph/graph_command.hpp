#pragma once

#include "apps/graph/commands.hpp"
#include "apps/graph/graph_caller.hpp"
#include "quadriga/core/graph/traversal/launch.hpp"

namespace quadriga::app {

/// A command on a graph.
class GraphCommand : public Command {
 public:
  [[nodiscard]] std::vector<std::string> inputs() const override { return input_.files(); }

  /// Before define(). The command then has no options for its input.
  void serve(GraphCaller& caller) { caller_ = &caller; }

 protected:
  [[nodiscard]] GraphInput& input() { return caller_ != nullptr ? caller_->input() : input_; }

  /// Null in a program.
  [[nodiscard]] GraphCaller* caller() const { return caller_; }

  /// The list that a caller holds under this name, if there is one.
  [[nodiscard]] io::HeldVertices const* held_vertices(std::string const& name) const {
    return caller_ != nullptr ? caller_->vertices(name) : nullptr;
  }

  /// Without a use, weights are dropped.
  [[nodiscard]] graph::Graph load(Job& job, Weights weights = {}) { return input().load(job, {weights}).front(); }

 private:
  GraphInput input_;
  GraphCaller* caller_ = nullptr;
};

/// Vertices as the user knows them, for a summary.
class VertexLabels {
 public:
  /// Every rank gives the same. Collective.
  VertexLabels(Context const& context, graph::Graph const& graph, std::vector<graph::Vertex> const& vertices);

  [[nodiscard]] std::string const& text(std::size_t i) const { return texts_[i]; }
  void set(Summary& summary, std::string const& key, std::size_t i) const;
  void set_all(Summary& summary, std::string const& key) const;

 private:
  bool are_names_;
  std::vector<std::string> texts_;
};

/// What a checkpoint says of the graph and the seed. Collective.
[[nodiscard]] Summary describe_graph(Job& job, graph::Graph const& graph);

/// --advance, --grid-size and --block-size.
void define_launch(Options& options, graph::LaunchOptions& launch);

[[nodiscard]] char const* name_of(graph::Balance balance);

}  // namespace quadriga::app
