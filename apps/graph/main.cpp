#include "apps/graph/graph_command.hpp"

int main(int argc, char** argv) {
  using namespace quadriga::app;
  Program program{"quadriga-graph", "Traverses, converts, samples and partitions large graphs", {}};
  for (auto* const make : {bfs_command, convert_command, sample_command, partition_command}) {
    program.commands.push_back(make());
  }
  return run(program, argc, argv);
}
