#pragma once

#include <array>

#include "apps/common/program.hpp"

namespace quadriga::app {

std::unique_ptr<Command> betweenness_command();
std::unique_ptr<Command> bfs_command();
std::unique_ptr<Command> cdlp_command();
std::unique_ptr<Command> closeness_command();
std::unique_ptr<Command> communities_command();
std::unique_ptr<Command> components_command();
std::unique_ptr<Command> convert_command();
std::unique_ptr<Command> degree_command();
std::unique_ptr<Command> eigenvector_command();
std::unique_ptr<Command> graph500_command();
std::unique_ptr<Command> katz_command();
std::unique_ptr<Command> kcore_command();
std::unique_ptr<Command> lcc_command();
std::unique_ptr<Command> pagerank_command();
std::unique_ptr<Command> partition_command();
std::unique_ptr<Command> sample_command();
std::unique_ptr<Command> sssp_command();
std::unique_ptr<Command> triangles_command();
std::unique_ptr<Command> walk_command();

/// All of them, in the order of --help.
inline constexpr std::array graph_commands{
    communities_command, pagerank_command,    degree_command,     eigenvector_command, katz_command,
    closeness_command,   betweenness_command, components_command, bfs_command,         sssp_command,
    triangles_command,   lcc_command,         cdlp_command,       kcore_command,       partition_command,
    convert_command,     sample_command,      walk_command,       graph500_command};

/// One command that reads the graph once for all of these, which must outlive it. Throws InputError unless each gives a
/// value for every vertex.
std::unique_ptr<Command> combine_measures(std::vector<Command*> const& parts);

}  // namespace quadriga::app
