#include "apps/graph/graph_command.hpp"

int main(int argc, char** argv) {
  using namespace quadriga::app;
  Program program{"quadriga-graph", "Traverses, analyses, converts, samples and partitions large graphs", {}};
  for (auto* const make :
       {bfs_command, sssp_command, pagerank_command, components_command, triangles_command, lcc_command, cdlp_command,
        kcore_command, betweenness_command, convert_command, sample_command, partition_command, graph500_command}) {
    program.commands.push_back(make());
  }
  return run(program, argc, argv);
}
