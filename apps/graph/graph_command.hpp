#pragma once

#include <memory>

#include "apps/common/job.hpp"
#include "apps/common/program.hpp"
#include "quadriga/io/graph/format.hpp"

namespace quadriga::graph {
struct Graph;
}

namespace quadriga::app {

/// What every command on a graph shares: the input and its options.
class GraphCommand : public Command {
 public:
  [[nodiscard]] std::vector<std::string> inputs() const override { return {input_}; }

 protected:
  enum class Weights { drop, keep };

  void define_input(Options& options);

  /// Reads and builds the graph, and puts its size in the summary.
  [[nodiscard]] graph::Graph load(Job& job, Weights weights = Weights::drop) const;

  [[nodiscard]] std::string const& input() const { return input_; }

 private:
  std::string input_;
  std::optional<io::GraphFormat> format_;
  bool directed_ = false, undirected_ = false;
};

std::unique_ptr<Command> bfs_command();
std::unique_ptr<Command> convert_command();
std::unique_ptr<Command> sample_command();
std::unique_ptr<Command> partition_command();

}  // namespace quadriga::app
