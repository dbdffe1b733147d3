#pragma once

#include <string>
#include <vector>

#include "quadriga/io/graph/held.hpp"

namespace quadriga::io {

/// Reads a graph file, FILE.h5:/group, gen:kronecker:SCALE or gen:grid:N, and puts each rank's part on its device.
/// Collective. Throws InputError on every rank, with file, line and cause, if the input is malformed.
/// With `held`, it takes those edges, and `input` only names them.
[[nodiscard]] graph::EdgeList read_graph(Context const& context, std::string const& input,
                                         GraphReadOptions const& options = {}, GraphReport* report = nullptr,
                                         HeldEdges const* held = nullptr);

/// How read_graph() has the weights of a repeated edge merged. Not collective.
[[nodiscard]] graph::Duplicates duplicates_for(std::string const& input, WeightUse use);

/// The files that read_graph() would read: `input`, and the list of vertices beside an LDBC file. Not collective.
[[nodiscard]] std::vector<std::string> graph_files(std::string const& input, std::optional<GraphFormat> format = {});

}  // namespace quadriga::io
