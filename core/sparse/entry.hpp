#pragma once

#include "quadriga/core/runtime/index.hpp"

namespace quadriga::sparse {

/// One entry of a matrix, or one arc of a graph from `row` to `column`, by global indices.
struct Entry {
  Index row;
  Index column;
  double value;
};

}  // namespace quadriga::sparse
