// Edges and vertices that a caller holds in memory, in place of a file. Each rank has any part of the list.
#pragma once

#include "quadriga/core/graph/storage/build.hpp"
#include "quadriga/io/graph/format.hpp"

namespace quadriga::io {

struct HeldEdges {
  Vector<Index> sources, targets;  ///< They are only read, and not kept.
  std::optional<Vector<double>> weights = {};
  std::optional<Index> order = {};  ///< Of the matrix whose entries they are.
  /// With these, the sources are places in the first list and the targets in the second. Both are this rank's own.
  std::optional<std::pair<graph::NameList, graph::NameList>> names = {};
};

struct HeldVertices {
  std::vector<Index> ids;
  std::optional<graph::NameList> names = {};  ///< In place of the ids.
  bool is_boolean = false;                    ///< The ids are the zeros and ones of a mask.
  std::vector<double> weights = {};           ///< One for each, or none.
};

}  // namespace quadriga::io
