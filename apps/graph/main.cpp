#include "apps/graph/commands.hpp"

int main(int argc, char** argv) {
  using namespace quadriga::app;
  Program program{"quadriga-graph", "Traverses, analyses, converts, samples and partitions large graphs", {}};
  for (auto* const make : graph_commands) program.commands.push_back(make());
  std::unique_ptr<Command> combined;
  program.combine = [&](std::vector<Command*> const& parts) { return (combined = combine_measures(parts)).get(); };
  return run(program, argc, argv);
}
