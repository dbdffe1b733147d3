#pragma once

#include <memory>

#include "apps/common/job.hpp"
#include "apps/common/program.hpp"
#include "quadriga/core/graph/traversal/launch.hpp"
#include "quadriga/io/graph/format.hpp"

namespace quadriga::graph {
struct Graph;
enum class Duplicates;
}  // namespace quadriga::graph

namespace quadriga::app {

/// What every command on a graph shares: the input and its options.
class GraphCommand : public Command {
 public:
  [[nodiscard]] std::vector<std::string> inputs() const override;

 protected:
  void define_input(Options& options);

  /// Reads and builds the graph, and puts its size in the summary. Without a use, weights are dropped.
  [[nodiscard]] graph::Graph load(Job& job, std::optional<io::WeightUse> weights = {}) const;

  [[nodiscard]] std::string const& input() const { return input_; }

 private:
  std::string input_;
  std::optional<io::GraphFormat> format_;
  io::EdgeColumnNames columns_;
  std::optional<graph::Duplicates> duplicates_;
  bool directed_ = false, undirected_ = false, bipartite_ = false;
};

/// A command that searches from one vertex.
class SourceCommand : public GraphCommand {
 protected:
  void define_source(Options& options);

  /// The vertex that was asked for. Its id goes in the summary.
  [[nodiscard]] std::int32_t find_source(Job& job, graph::Graph const& graph);

  /// Once it is found.
  [[nodiscard]] Index source_id() const { return source_id_.value_or(-1); }

 private:
  std::optional<Index> source_id_;
};

/// What a checkpoint says of the graph and the seed. Collective.
[[nodiscard]] Summary describe_graph(Job& job, graph::Graph const& graph);

/// --advance, --grid-size and --block-size.
void define_launch(Options& options, graph::LaunchOptions& launch);

[[nodiscard]] char const* name_of(graph::Balance balance);

std::unique_ptr<Command> bfs_command();
std::unique_ptr<Command> graph500_command();
std::unique_ptr<Command> sssp_command();
std::unique_ptr<Command> pagerank_command();
std::unique_ptr<Command> components_command();
std::unique_ptr<Command> triangles_command();
std::unique_ptr<Command> lcc_command();
std::unique_ptr<Command> cdlp_command();
std::unique_ptr<Command> kcore_command();
std::unique_ptr<Command> betweenness_command();
std::unique_ptr<Command> convert_command();
std::unique_ptr<Command> sample_command();
std::unique_ptr<Command> partition_command();

}  // namespace quadriga::app
